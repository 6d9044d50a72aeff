/* Closed venation (Runions et al. 2005), as a mode of the grower's last wave. An attractor pulls
 * each node of its relative neighbourhood, and once they have all reached it, they join. */
#ifndef SW_VENATION_H
#define SW_VENATION_H

#include "colonize/node_index.h"

/* Neighbours are at least 60 degrees apart, so only exact ties could make more than twelve. */
enum { SW_MAX_NEIGHBOURS = 15 };

typedef struct {
    int32_t nodes[SW_MAX_NEIGHBOURS];
    int32_t count;
} sw_neighbourhood;

typedef struct {
    int32_t node, attractor;
} sw_tie;

typedef struct {
    sw_pull pull; /* zero between iterations */
    bool is_joined;
} sw_vein;

typedef struct {
    int32_t box;
    size_t offset, count; /* of its nodes in `listed`; none if there are too many to list */
} sw_bucket_update;

struct sw_venation {
    sw_neighbourhood *neighbourhoods; /* by attractor */
    sw_node_index index;
    int32_t *lists; /* the sweep's stack of node lists */
    size_t list_capacity;
    sw_bucket_update *updates;
    int32_t *listed;
    float *scratch;
    size_t listed_capacity, scratch_capacity;
    sw_tie *ties; /* each (node, attractor) pull of this iteration */
    size_t tie_count, tie_capacity;
    int32_t *visited; /* the inner boxes that a sweep entered */
    sw_vein *veins;   /* by node */
    size_t vein_count, vein_capacity;
};

sw_status sw_open_venation(sw_grower *grower);
void sw_close_venation(sw_grower *grower);

/* Updates the neighbourhoods with the new nodes. A box's worst cost is the largest
 * squared distance to a neighbour in it; it is zero only if there are none. */
sw_status sw_update_neighbourhoods(sw_grower *grower);

/* These replace sw_attract and sw_sprout. */
sw_status sw_attract_closed(sw_grower *grower);
sw_status sw_sprout_closed(sw_grower *grower);

#endif
