/* A graph of points and links: its connected components and shortest paths. */
#ifndef SW_NETWORK_H
#define SW_NETWORK_H

#include "base/base.h"

/* Links are undirected pairs of indices. */
typedef struct {
    const int32_t *links;
    int32_t point_count, link_count;
} sw_network;

/* Links each point to those of its `wanted` nearest that are not itself. Only a point's
 * farthest pair can come twice. `links` must have room for `count * wanted` pairs. They ascend by
 * their first points. */
sw_status sw_link_neighbours(const float *points, int32_t count, int wanted, int32_t *links,
                             size_t *link_count);

/* The vector from each link's first point to its second, and the length of that. */
void sw_measure_links(const sw_network *network, const float *points, float *spans, float *lengths);

/* Labels each point with the lowest index in its connected component. */
void sw_label_groups(const sw_network *network, int32_t *labels);

/* On entry `distances` holds each source's initial distance, and infinity elsewhere; on return, the
 * shortest distances. `previous` gets each point's predecessor on its path, or -1. No length is
 * negative. */
sw_status sw_shortest_paths(const sw_network *network, const float *lengths, double *distances,
                            int32_t *previous);

#endif
