/* Queries among fixed points: the nearest one, and whether any lies between two positions. */
#ifndef SW_NEIGHBOURS_H
#define SW_NEIGHBOURS_H

#include "spatial/attractor_tree.h"

static inline float sw_squared_between(const float *a, const float *b) {
    float x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
    return x * x + y * y + z * z;
}

/* Rounding is monotonic, so no point in the box has a smaller sw_squared_between. */
static inline float sw_squared_gap(const sw_box *box, const float *point) {
    float nearest[3];
    for (int axis = 0; axis < 3; axis++) {
        nearest[axis] = sw_minf(sw_maxf(point[axis], box->low[axis]), box->high[axis]);
    }
    return sw_squared_between(nearest, point);
}

/* Whether some point is nearer to both `a` and `b` than they are to each other. */
bool sw_tree_has_between(const sw_attractor_tree *tree, const float *a, const float *b);

enum { SW_MOST_NEAREST = 32 };

/* Writes, for each query, the indices of the `wanted` nearest points, the nearest first.
 * There must be that many points, and `wanted` is at most SW_MOST_NEAREST. */
sw_status sw_nearest_points(const float *points, int32_t count, const float *queries,
                            int32_t query_count, int wanted, int32_t *nearest);

#endif
