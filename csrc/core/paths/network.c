#include "paths/network.h"

#include "paths/shortest_paths.h"

static int32_t label_of(int32_t *labels, int32_t point) {
    while (labels[point] != point) {
        point = labels[point] = labels[labels[point]];
    }
    return point;
}

void sw_label_groups(const sw_network *network, int32_t *labels) {
    for (int32_t i = 0; i < network->point_count; i++) {
        labels[i] = i;
    }
    for (size_t i = 0; i < (size_t)network->link_count; i++) {
        int32_t a = label_of(labels, network->links[2 * i]);
        int32_t b = label_of(labels, network->links[2 * i + 1]);
        labels[a > b ? a : b] = a > b ? b : a;
    }
    for (int32_t i = 0; i < network->point_count; i++) {
        labels[i] = labels[labels[i]];
    }
}

sw_status sw_shortest_paths(const sw_network *network, const float *lengths, double *distances,
                            int32_t *previous) {
    sw_path_search search;
    sw_status status = sw_search_build(&search, network, lengths, NULL);
    for (int32_t i = 0; status == SW_OK && i < network->point_count; i++) {
        previous[i] = -1;
        if (distances[i] < INFINITY) {
            sw_search_start_at(&search, i, distances[i]);
        }
    }
    sw_search_spread(&search, (sw_field){distances, previous, NULL, INFINITY, true});
    sw_search_release(&search);
    return status;
}
