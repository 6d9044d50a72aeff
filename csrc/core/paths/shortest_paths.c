#include "paths/shortest_paths.h"

#include "base/bits.h"

#include <string.h>

sw_status sw_search_build(sw_path_search *search, const sw_network *network, const float *lengths,
                          double limit) {
    size_t count = (size_t)network->point_count;
    *search = (sw_path_search){
        .distances = sw_allocate_large(count, sizeof(double)),
        .limit = limit,
        .previous = sw_allocate_large(count, sizeof(int32_t)),
        .heap = sw_allocate(count + 2 * (size_t)network->link_count, sizeof(sw_heap_entry)),
    };
    if (!search->distances || !search->previous || !search->heap) {
        return SW_OUT_OF_MEMORY;
    }
    for (size_t i = 0; i < count; i++) {
        search->distances[i] = INFINITY;
        search->previous[i] = -1;
    }
    return sw_edges_build(&search->edges, network, lengths, false);
}

void sw_search_release(sw_path_search *search) {
    sw_edges_release(&search->edges);
    free(search->distances);
    free(search->previous);
    free(search->heap);
}

void sw_search_add_source(sw_path_search *search, int32_t point, double distance) {
    sw_prefetch_edges(&search->edges, point);
    search->distances[point] = distance;
    size_t place = search->queued++;
    for (; place > 0 && distance < search->heap[(place - 1) / 2].distance;
         place = (place - 1) / 2) {
        search->heap[place] = search->heap[(place - 1) / 2];
    }
    search->heap[place] = (sw_heap_entry){distance, point};
}

static sw_heap_entry pop_nearest(sw_path_search *search) {
    sw_heap_entry *heap = search->heap, first = heap[0], last = heap[--search->queued];
    size_t place = 0;
    for (size_t child = 1; child < search->queued; place = child, child = 2 * child + 1) {
        child += heap[child + 1].distance < heap[child].distance; /* `last` is still there */
        if (last.distance <= heap[child].distance) {
            break;
        }
        heap[place] = heap[child];
    }
    heap[place] = last;
    return first;
}

static void relax_from(sw_path_search *search, sw_heap_entry from) {
    int32_t end = search->edges.firsts[from.point + 1];
    for (int32_t first = search->edges.firsts[from.point]; first < end; first += 64) {
        const sw_edge *own = search->edges.all + first;
        uint64_t bits = sw_promising_edges(own, end - first, from.distance, search->distances);
        for (; bits; bits &= bits - 1) {
            sw_edge edge = own[sw_lowest_bit(bits)];
            double distance = from.distance + edge.cost;
            if (distance <= search->limit && distance < search->distances[edge.point]) {
                search->previous[edge.point] = from.point;
                sw_search_add_source(search, edge.point, distance);
            }
        }
    }
}

void sw_search_spread(sw_path_search *search) {
    while (search->queued > 0) {
        sw_heap_entry nearest = pop_nearest(search);
        if (nearest.distance == search->distances[nearest.point]) {
            relax_from(search, nearest);
        }
    }
}

sw_status sw_shortest_paths(const sw_network *network, const float *lengths, double *distances,
                            int32_t *previous) {
    sw_path_search search;
    sw_status status = sw_search_build(&search, network, lengths, INFINITY);
    if (status == SW_OK) {
        for (int32_t i = 0; i < network->point_count; i++) {
            if (distances[i] < INFINITY) {
                sw_search_add_source(&search, i, distances[i]);
            }
        }
        sw_search_spread(&search);
        memcpy(distances, search.distances, (size_t)network->point_count * sizeof *distances);
        memcpy(previous, search.previous, (size_t)network->point_count * sizeof *previous);
    }
    sw_search_release(&search);
    return status;
}
