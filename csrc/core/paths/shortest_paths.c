/* Dijkstra's algorithm. On a regular mesh many paths tie, and the heap's order decides. */
#include "base/bits.h"
#include "paths/edges.h"

typedef struct {
    double distance;
    int32_t point;
} entry;

typedef struct {
    entry *entries;
    size_t count;
} heap;

static void push(heap *queue, entry added) {
    size_t place = queue->count++;
    for (; place > 0 && added.distance < queue->entries[(place - 1) / 2].distance;
         place = (place - 1) / 2) {
        queue->entries[place] = queue->entries[(place - 1) / 2];
    }
    queue->entries[place] = added;
}

static entry pop_nearest(heap *queue) {
    entry *entries = queue->entries, first = entries[0], last = entries[--queue->count];
    size_t place = 0;
    for (size_t child = 1; child < queue->count; place = child, child = 2 * child + 1) {
        child += entries[child + 1].distance < entries[child].distance; /* `last` is still there */
        if (last.distance <= entries[child].distance) {
            break;
        }
        entries[place] = entries[child];
    }
    entries[place] = last;
    return first;
}

static void relax_from(entry from, const sw_edges *edges, heap *queue, double *distances,
                       int32_t *previous) {
    int32_t end = edges->firsts[from.point + 1];
    for (int32_t first = edges->firsts[from.point]; first < end; first += 64) {
        const sw_edge *own = edges->all + first;
        uint64_t bits = sw_improving_edges(own, end - first, from.distance, distances);
        for (; bits; bits &= bits - 1) {
            sw_edge edge = own[sw_lowest_bit(bits)];
            if (from.distance + edge.cost < distances[edge.point]) {
                distances[edge.point] = from.distance + edge.cost;
                previous[edge.point] = from.point;
                sw_prefetch_edges(edges, edge.point);
                push(queue, (entry){distances[edge.point], edge.point});
            }
        }
    }
}

sw_status sw_shortest_paths(const sw_network *network, const float *lengths, double *distances,
                            int32_t *previous) {
    sw_edges edges;
    size_t room = (size_t)network->point_count + 2 * (size_t)network->link_count;
    heap queue = {sw_allocate(room, sizeof(entry)), 0};
    sw_status status = sw_edges_build(&edges, network, lengths, false);
    status = queue.entries ? status : SW_OUT_OF_MEMORY;
    for (int32_t i = 0; status == SW_OK && i < network->point_count; i++) {
        previous[i] = -1;
        if (distances[i] < INFINITY) {
            push(&queue, (entry){distances[i], i});
        }
    }
    while (queue.count > 0) {
        entry nearest = pop_nearest(&queue);
        if (nearest.distance == distances[nearest.point]) {
            relax_from(nearest, &edges, &queue, distances, previous);
        }
    }
    sw_edges_release(&edges);
    free(queue.entries);
    return status;
}
