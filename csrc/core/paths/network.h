/* A graph of points and links: its connected components and shortest paths. */
#ifndef SW_NETWORK_H
#define SW_NETWORK_H

#include "base/base.h"

/* Links are undirected pairs of indices. */
typedef struct {
    const int32_t *links;
    int32_t point_count, link_count;
} sw_network;

/* Labels each point with the lowest index in its connected component. */
void sw_label_groups(const sw_network *network, int32_t *labels);

/* On entry `distances` holds each source's initial distance, and infinity elsewhere; on return, the
 * shortest distances. `previous` gets each point's predecessor on its path, or -1. No length is
 * negative. */
sw_status sw_shortest_paths(const sw_network *network, const float *lengths, double *distances,
                            int32_t *previous);

#endif
