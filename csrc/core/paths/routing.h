/* Growth along a network of waypoints, whose links are known to be clear.
 *
 * Each target in turn is joined to the plant by the cheapest path. A path costs its links, plus
 * `path_weight` times the cost from the root to the node that it starts at. That is the grower's
 * fork-angle cost, measured along links; so it goes round any obstacle, and cannot stall. */
#ifndef SW_ROUTING_H
#define SW_ROUTING_H

#include "paths/network.h"

typedef struct {
    const float *lengths;
    const double *biases; /* how much cheaper each link is forward, and dearer back */
    double noise;
    uint64_t seed;
    float *costs;
} sw_pricing;

/* Writes each link's two costs. Neither is under a tenth of its length. */
void sw_price_links(sw_pricing pricing, int32_t count);

typedef struct {
    sw_network network;
    const float *lengths, *costs; /* one length per link; two costs, forward and back */
    const double *start_costs;    /* by point: finite where the plant already is */
    const int32_t *targets;       /* points, in the order to reach them */
    int32_t target_count;
    double path_weight; /* the weight of the cost back to the root; under 1 */
    double kill_distance;
    double reach; /* targets that cost more than this from the initial plant are skipped */
} sw_routing;

/* `order` (room for every point) gets the points that grew, parents first, and `parents`, by point,
 * says what each grew from. By target, `reached_by` gets a point of the plant, or -1. */
sw_status sw_route(const sw_routing *routing, int32_t *parents, int32_t *order, int32_t *grown,
                   int32_t *reached_by);

#endif
