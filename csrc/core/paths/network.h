/* Points joined by links: which hang together, and the shortest ways among them. */
#ifndef SW_NETWORK_H
#define SW_NETWORK_H

#include "base/base.h"

/* Links are pairs of indices, and go both ways. */
typedef struct {
    const int32_t *links;
    int32_t point_count, link_count;
} sw_network;

/* Labels each point with the lowest index that it is linked to, by any number of links. */
void sw_label_groups(const sw_network *network, int32_t *labels);

/* `distances` starts as each point's head start, infinite for most, and ends
 * as its distance. `previous` gets the point before it on the way, or -1. No length is negative. */
sw_status sw_shortest_paths(const sw_network *network, const float *lengths, double *distances,
                            int32_t *previous);

#endif
