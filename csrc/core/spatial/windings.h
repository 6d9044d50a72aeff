/* Counts where lines along an axis cross a mesh. */
#ifndef SW_WINDINGS_H
#define SW_WINDINGS_H

#include "spatial/bvh.h"

/* How many more times a ray from the point leaves through the surface than it enters. */
typedef struct {
    int forward, backward;
} sw_windings;

sw_windings sw_bvh_windings(const sw_bvh *bvh, sw_vec point, int axis);

/* A grid across the x axis, with the triangles that each of its columns may meet. */
typedef struct {
    int32_t *firsts, *triangles;
    int32_t side; /* 0 if there is no grid */
    double low[2], cells_per_unit[2];
} sw_columns;

/* Makes none for a mesh that is too large to repay it, or whose triangles are long and slanted.
 * Release the columns afterwards, whatever the status. */
sw_status sw_columns_build(sw_columns *columns, const sw_bvh *bvh);
void sw_columns_release(sw_columns *columns);

/* As sw_bvh_windings along x, and several times faster if there is a grid. */
sw_windings sw_column_windings(const sw_columns *columns, const sw_bvh *bvh, sw_vec point);

#endif
