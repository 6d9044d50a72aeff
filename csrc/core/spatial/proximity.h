/* Closest-point and segment intersection queries on a BVH. */
#ifndef SW_PROXIMITY_H
#define SW_PROXIMITY_H

#include "spatial/bvh.h"

typedef struct {
    sw_vec at;
    int32_t triangle; /* in the hierarchy's order; -1 if none is within the limit */
} sw_closest_point;

/* The nearest point of the surface. `hint` is a triangle that may be near, or -1. */
sw_closest_point sw_find_closest_point(const sw_bvh *bvh, sw_vec point, double limit, int32_t hint);

/* Conservative at edges, so that no segment passes between two adjacent triangles. */
bool sw_segment_crosses(const sw_bvh *bvh, sw_vec from, sw_vec to);

enum { SW_MOST_IN_FAN = 32 };

/* The same for up to SW_MOST_IN_FAN segments from one point, in one walk. Returns a bit for each.
 */
uint32_t sw_fan_crosses(const sw_bvh *bvh, sw_vec from, const sw_vec *ends, int count);

#endif
