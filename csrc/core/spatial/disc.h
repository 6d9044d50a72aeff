/* A flat cylinder round a few neighbouring triangles. On a slope it is far tighter than a box. */
#ifndef SW_DISC_H
#define SW_DISC_H

#include "spatial/mesh.h"

typedef struct {
    float centre[3], axis[3];
    float radius, half_height;
} sw_disc;

/* With a margin for rounding, and for the slack of a crossing at a triangle's edge. */
sw_disc sw_disc_round(const sw_triangle *triangles, int32_t count);

#endif
