/* A bounding volume hierarchy over triangles, and the queries on it. */
#ifndef SW_BVH_H
#define SW_BVH_H

#include "mesh.h"

typedef struct {
    sw_bounds bounds;
    int32_t first, count; /* of triangles; or, if count is 0, the boxes first and first + 1 */
} sw_bvh_box;

typedef struct {
    sw_bvh_box *boxes; /* the first holds everything */
    sw_triangle *triangles;
    int32_t *sources; /* each triangle's index in the mesh */
    int32_t triangle_count;
} sw_bvh;

/* The mesh must have a triangle. Release the hierarchy afterwards, whatever the status. */
sw_status sw_bvh_build(sw_bvh *bvh, const sw_mesh *mesh);
void sw_bvh_release(sw_bvh *bvh);

/* How many more times a ray from the point leaves through the surface than it enters. */
typedef struct {
    int forward, backward;
} sw_windings;

sw_windings sw_bvh_windings(const sw_bvh *bvh, sw_vec point, int axis);

/* False only if no triangle passes through the cell. */
bool sw_bvh_may_touch(const sw_bvh *bvh, const sw_bounds *cell);

#endif
