/* A network's links, listed by the point that they leave. */
#ifndef SW_EDGES_H
#define SW_EDGES_H

#include "base/hints.h"
#include "paths/network.h"

typedef struct {
    int32_t point;
    float cost;
} sw_edge;

typedef struct {
    int32_t *firsts; /* point i has the edges from firsts[i] up to firsts[i + 1] */
    sw_edge *all;
} sw_edges;

/* `costs` has one entry for each link; or two, forward and back, if `is_directed`. None is
 * negative. Release the edges afterwards, whatever the status. */
sw_status sw_edges_build(sw_edges *edges, const sw_network *network, const float *costs,
                         bool is_directed);
void sw_edges_release(sw_edges *edges);

/* For a point that is being queued: cache misses on edges are much of a search's cost. */
static inline void sw_prefetch_edges(const sw_edges *edges, int32_t point) {
    SW_PREFETCH(edges->all + edges->firsts[point]);
    SW_PREFETCH(edges->all + edges->firsts[point + 1]);
}

/* A bit for each of up to 64 edges that lowers or equals a distance. Testing them all before
 * relaxing any avoids branch mispredictions. A NaN does not pass. */
static inline uint64_t sw_promising_edges(const sw_edge *edges, int32_t count, double start,
                                          const double *distances) {
    uint64_t found = 0;
    for (int32_t i = count < 64 ? count : 64; i-- > 0;) {
        found = 2 * found + (start + edges[i].cost <= distances[edges[i].point]);
    }
    return found;
}

#endif
