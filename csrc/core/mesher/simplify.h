/* Collapses edges of a closed mesh onto one of their ends, while the surface stays near the planes
 * of its first faces (Garland and Heckbert 1997). Vertices never move, so their values hold. */
#ifndef SW_SIMPLIFY_H
#define SW_SIMPLIFY_H

#include "base/base.h"

typedef struct {
    const float *vertices;
    const float *longest; /* by vertex: how long its edges may become */
    int32_t vertex_count;
    double tolerance; /* the root-mean-square distance to those planes */
} sw_simplify_input;

/* Replaces the triangles in place, and lowers their count. It leaves them as they are unless they
 * are a closed manifold. */
sw_status sw_simplify(const sw_simplify_input *input, int32_t *triangles, int32_t *triangle_count);

#endif
