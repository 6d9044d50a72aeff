#include "paths/shortest_paths.h"

#include "base/bits.h"
#include "base/hints.h"

sw_status sw_search_build(sw_path_search *search, const sw_network *network, const float *lengths,
                          const float *costs) {
    size_t points = (size_t)network->point_count, ends = 2 * (size_t)network->link_count;
    *search = (sw_path_search){sw_allocate_zeroed(points + 2, sizeof(int32_t)),
                               sw_allocate_large(ends, sizeof(sw_edge)),
                               sw_allocate(points + ends, sizeof(sw_queue_entry)), 0};
    if (!search->firsts || !search->edges || !search->queue) {
        return SW_OUT_OF_MEMORY;
    }
    for (size_t end = 0; end < ends; end++) {
        search->firsts[network->links[end] + 2]++;
    }
    for (size_t i = 2; i < points + 2; i++) {
        search->firsts[i] += search->firsts[i - 1];
    }
    for (size_t end = 0; end < ends; end++) {
        search->edges[search->firsts[network->links[end] + 1]++] = (sw_edge){
            network->links[end ^ 1], lengths[end / 2], costs ? costs[end] : lengths[end / 2]};
    }
    return SW_OK;
}

void sw_search_release(sw_path_search *search) {
    free(search->firsts);
    free(search->edges);
    free(search->queue);
}

void sw_search_start_at(sw_path_search *search, int32_t point, double distance) {
    /* Its edges are read when it is popped, and those cache misses are most of the cost. */
    SW_PREFETCH(search->edges + search->firsts[point]);
    SW_PREFETCH(search->edges + (search->firsts[point] + search->firsts[point + 1]) / 2);
    SW_PREFETCH(search->edges + search->firsts[point + 1]);
    size_t place = search->queued++;
    for (; place > 0 && distance < search->queue[(place - 1) / 2].distance;
         place = (place - 1) / 2) {
        search->queue[place] = search->queue[(place - 1) / 2];
    }
    search->queue[place] = (sw_queue_entry){distance, point};
}

static sw_queue_entry pop_nearest(sw_path_search *search) {
    sw_queue_entry *queue = search->queue, first = queue[0], last = queue[--search->queued];
    size_t place = 0;
    for (size_t child = 1; child < search->queued; place = child, child = 2 * child + 1) {
        child += queue[child + 1].distance < queue[child].distance; /* `last` is still there */
        if (last.distance <= queue[child].distance) {
            break;
        }
        queue[place] = queue[child];
    }
    queue[place] = last;
    return first;
}

/* A bit for each of up to 64 edges that lowers a distance. Testing them all before relaxing any
 * avoids branch mispredictions. A NaN must not pass, or the queue would overflow. */
static uint64_t improving_edges(const sw_edge *edges, int32_t count, double start, sw_field field) {
    uint64_t found = 0;
    for (int32_t i = 0; i < count && i < 64; i++) {
        double distance = start + (field.by_length ? edges[i].length : edges[i].cost);
        found |=
            (uint64_t)((distance < field.distances[edges[i].point]) & (distance <= field.limit))
            << i;
    }
    return found;
}

static void relax_edge(sw_path_search *search, sw_field field, sw_queue_entry from, sw_edge edge) {
    double distance = from.distance + (field.by_length ? edge.length : edge.cost);
    if (distance < field.distances[edge.point] && !(field.is_fixed && field.is_fixed[edge.point])) {
        field.distances[edge.point] = distance;
        if (field.previous) {
            field.previous[edge.point] = from.point;
        }
        sw_search_start_at(search, edge.point, distance);
    }
}

void sw_search_spread(sw_path_search *search, sw_field field) {
    while (search->queued > 0) {
        sw_queue_entry nearest = pop_nearest(search);
        if (nearest.distance != field.distances[nearest.point]) {
            continue;
        }
        int32_t end = search->firsts[nearest.point + 1];
        for (int32_t first = search->firsts[nearest.point]; first < end; first += 64) {
            const sw_edge *edges = search->edges + first;
            uint64_t bits = improving_edges(edges, end - first, nearest.distance, field);
            for (; bits; bits &= bits - 1) {
                relax_edge(search, field, nearest, edges[sw_lowest_bit(bits)]);
            }
        }
    }
}
