/* A bounding volume hierarchy over triangles, and the queries on it. */
#ifndef SW_BVH_H
#define SW_BVH_H

#include "spatial/disc.h"
#include "spatial/pieces.h"

enum { SW_BVH_MAX_DEPTH = 80 };

typedef struct {
    sw_bounds bounds;
    int32_t first, count; /* of triangles; or, if count is under 1, the boxes first and first + 1 */
} sw_bvh_box;

/* Leaves have one, and so do inner boxes of one or two dozen triangles, whose count is -1. */
static inline bool sw_has_disc(const sw_bvh_box *box) { return box->count != 0; }

typedef struct {
    sw_bvh_box *boxes; /* the first holds everything */
    sw_disc *discs;    /* by box */
    sw_triangle *triangles;
    int32_t *sources; /* each triangle's index in the mesh */
    int32_t triangle_count;
} sw_bvh;

/* The mesh must have a triangle. Release the hierarchy afterwards, whatever the status.
 * The build starts on one thread, so another finds each triangle's membership meanwhile. */
sw_status sw_bvh_build(sw_bvh *bvh, const sw_mesh *mesh, sw_membership *members);
void sw_bvh_release(sw_bvh *bvh);

/* A walk over the leaves that overlap a region. */
typedef struct {
    sw_bounds region;
    int top;
    int32_t stack[SW_BVH_MAX_DEPTH + 1];
} sw_bvh_walk;

static inline void sw_bvh_start_walk(sw_bvh_walk *path, sw_bounds region) {
    path->region = region;
    path->top = 1;
    path->stack[0] = 0;
}

static inline bool sw_overlap(const sw_bounds *a, const sw_bounds *b) {
    bool apart = false;
    for (int axis = 0; axis < 3; axis++) {
        apart |= (a->low[axis] > b->high[axis]) | (b->low[axis] > a->high[axis]);
    }
    return !apart;
}

static inline const sw_bvh_box *sw_bvh_next_leaf(const sw_bvh *bvh, sw_bvh_walk *path) {
    while (path->top > 0) {
        const sw_bvh_box *box = &bvh->boxes[path->stack[--path->top]];
        if (!sw_overlap(&box->bounds, &path->region)) {
            continue;
        }
        if (box->count > 0) {
            return box;
        }
        SW_ASSERT(path->top + 2 <= SW_BVH_MAX_DEPTH + 1);
        path->stack[path->top++] = box->first;
        path->stack[path->top++] = box->first + 1;
    }
    return NULL;
}

/* False only if no triangle passes through the cell. */
bool sw_bvh_may_touch(const sw_bvh *bvh, const sw_bounds *cell);

#endif
