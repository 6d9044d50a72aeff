/* The closest point of a mesh. */
#ifndef SW_PROXIMITY_H
#define SW_PROXIMITY_H

#include "spatial/bvh.h"

typedef struct {
    sw_vec at;
    int32_t triangle; /* in the hierarchy's order; -1 if none is within the limit */
} sw_closest_point;

/* The nearest point of the surface. `hint` is a triangle that may be near, or -1. */
sw_closest_point sw_find_closest_point(const sw_bvh *bvh, sw_vec point, double limit, int32_t hint);

#endif
