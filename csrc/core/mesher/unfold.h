/* Moves vertices a little, just where a face points against the normal of one of its vertices, as
 * happens in a tight crotch or on the inside of a sharp bend. */
#ifndef SW_UNFOLD_H
#define SW_UNFOLD_H

#include "base/base.h"

/* The mesh must be closed. Normals are weighted by angle, as Blender's are. */
sw_status sw_unfold(float *vertices, int32_t vertex_count, const int32_t *triangles,
                    int32_t triangle_count, float *normals);

#endif
