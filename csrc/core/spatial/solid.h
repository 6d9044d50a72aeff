/* What is inside a mesh that may be open, in overlapping pieces, or wound the wrong way. */
#ifndef SW_SOLID_H
#define SW_SOLID_H

#include "spatial/bvh.h"

/* Rewinds the hierarchy's triangles so that every piece faces out of the solid. A piece stays a
 * cavity only if it was wound against the rest and lies wholly inside it. */
sw_status sw_orient_solid(sw_bvh *bvh, const sw_mesh *mesh);

/* Six rays vote, and four carry it, so holes on two sides do no harm. */
bool sw_is_inside(const sw_bvh *bvh, sw_vec point);

/* A distance that is tiny against the mesh, and still clear of rounding. */
static inline double sw_skin_depth(const sw_bvh *bvh) {
    return 1e-6 * sw_length(sw_extent(&bvh->boxes[0].bounds));
}

#endif
