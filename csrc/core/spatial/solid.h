/* What is inside a mesh that may be open, in overlapping pieces, or wound the wrong way. */
#ifndef SW_SOLID_H
#define SW_SOLID_H

#include "spatial/bvh.h"

/* Rewinds the hierarchy's triangles so that every piece faces out of the solid. A piece stays a
 * cavity only if it was wound opposite to the rest and lies wholly inside it. */
sw_status sw_orient_solid(sw_bvh *bvh, const sw_membership *members);

/* Inside if at least four of six axis-aligned rays say so, so holes on two sides do no harm. */
bool sw_is_inside(const sw_bvh *bvh, sw_vec point);

/* A distance that is tiny relative to the mesh, but well above rounding error. */
static inline double sw_skin_depth(const sw_bvh *bvh) {
    return 1e-6 * sw_length(sw_extent(&bvh->boxes[0].bounds));
}

#endif
