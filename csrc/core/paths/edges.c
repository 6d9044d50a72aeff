#include "paths/edges.h"

sw_status sw_edges_build(sw_edges *edges, const sw_network *network, const float *costs,
                         bool is_directed) {
    size_t points = (size_t)network->point_count, ends = 2 * (size_t)network->link_count;
    *edges = (sw_edges){sw_allocate_zeroed(points + 2, sizeof(int32_t)),
                        sw_allocate_large(ends, sizeof(sw_edge))};
    if (!edges->firsts || !edges->all) {
        return SW_OUT_OF_MEMORY;
    }
    for (size_t end = 0; end < ends; end++) {
        edges->firsts[network->links[end] + 2]++;
    }
    for (size_t i = 2; i < points + 2; i++) {
        edges->firsts[i] += edges->firsts[i - 1];
    }
    for (size_t end = 0; end < ends; end++) {
        edges->all[edges->firsts[network->links[end] + 1]++] =
            (sw_edge){network->links[end ^ 1], costs[is_directed ? end : end / 2]};
    }
    return SW_OK;
}

void sw_edges_release(sw_edges *edges) {
    free(edges->firsts);
    free(edges->all);
}
