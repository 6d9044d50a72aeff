/* Updates the relative neighbourhoods of one bucket's attractors with an iteration's new nodes. */
#ifndef SW_MEMBERS_H
#define SW_MEMBERS_H

#include "colonize/venation.h"
#include "spatial/neighbours.h"

/* The floats of scratch memory that an update needs for each new node. */
enum { SW_SCRATCH_FIELDS = 6 };

/* `nodes` are ascending, and include all the new ones that could change a neighbourhood. */
void sw_update_from_list(const sw_grower *grower, sw_box *box, const int32_t *nodes, size_t count,
                         float *scratch);

/* The same by a search among all the new nodes, which is quicker than a long list. */
void sw_update_from_tree(const sw_grower *grower, sw_box *box, const sw_attractor_tree *fresh,
                         float *scratch);

/* Whether `nearest` is nearer than `candidate` to every point of the box. The difference of the
 * squared distances is linear, so testing one corner is enough. */
static inline bool sw_is_nearer_throughout(const sw_box *box, const float *nearest,
                                           const float *candidate) {
    float corner[3];
    for (int axis = 0; axis < 3; axis++) {
        corner[axis] = candidate[axis] > nearest[axis] ? box->high[axis] : box->low[axis];
    }
    float slack =
        1e-5f * (sw_squared_between(corner, candidate) + sw_squared_between(box->low, box->high));
    return sw_squared_between(corner, nearest) + slack < sw_squared_between(corner, candidate);
}

#endif
