/* Dijkstra's algorithm, incremental: new sources can lower the distances found earlier. */
#ifndef SW_SHORTEST_PATHS_H
#define SW_SHORTEST_PATHS_H

#include "paths/network.h"

typedef struct {
    int32_t point;
    float length, cost;
} sw_edge;

typedef struct {
    double distance;
    int32_t point;
} sw_queue_entry;

typedef struct {
    int32_t *firsts; /* point i has the edges from firsts[i] up to firsts[i + 1] */
    sw_edge *edges;
    sw_queue_entry *queue; /* a binary heap */
    size_t queued;
} sw_path_search;

/* `costs` has two entries per link, forward and back, or is NULL if they are the lengths. Neither
 * is negative. Release the search afterwards, whatever the status. */
sw_status sw_search_build(sw_path_search *search, const sw_network *network, const float *lengths,
                          const float *costs);
void sw_search_release(sw_path_search *search);

/* Queues a point whose distance has just been set. Each may be queued once per sw_search_spread. */
void sw_search_start_at(sw_path_search *search, int32_t point, double distance);

typedef struct {
    double *distances;
    int32_t *previous;    /* may be NULL */
    const bool *is_fixed; /* may be NULL */
    double limit;
    bool by_length; /* and not by cost */
} sw_field;

/* Relaxes edges outward from the queued points, up to the limit. */
void sw_search_spread(sw_path_search *search, sw_field field);

#endif
