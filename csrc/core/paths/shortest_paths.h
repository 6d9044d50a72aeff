/* Dijkstra's algorithm, incremental: new sources can lower the distances found earlier.
 * Among points on a grid many paths tie. The heap's order decides, and so is part of the result. */
#ifndef SW_SHORTEST_PATHS_H
#define SW_SHORTEST_PATHS_H

#include "paths/edges.h"

typedef struct {
    double distance;
    int32_t point;
} sw_heap_entry;

typedef struct {
    sw_edges edges;
    double *distances, limit;
    int32_t *previous; /* each point's predecessor, or -1 */
    sw_heap_entry *heap;
    size_t queued;
} sw_path_search;

/* Every distance starts infinite; those beyond `limit` stay so. No length is negative.
 * Release the search afterwards, whatever the status. */
sw_status sw_search_build(sw_path_search *search, const sw_network *network, const float *lengths,
                          double limit);
void sw_search_release(sw_path_search *search);

/* Each point may be added once before each sw_search_spread. */
void sw_search_add_source(sw_path_search *search, int32_t point, double distance);
void sw_search_spread(sw_path_search *search);

#endif
