/* Closed tubes round polylines. Each ring's frame is the last one's, turned as little as possible,
 * so a tube does not twist. */
#ifndef SW_TUBES_H
#define SW_TUBES_H

#include "base.h"

/* Tube i runs through the points from offsets[i] up to offsets[i + 1]: two or more. */
typedef struct {
    const float *positions, *radii;
    const int32_t *offsets;
    const int32_t *sides; /* by tube: three or more */
    int32_t count;
} sw_tubes;

/* A tube of p points and s sides writes p s vertices, ring by ring, and 2 p s - 4 triangles. */
void sw_mesh_tubes(const sw_tubes *tubes, float *vertices, float *normals, int32_t *triangles);

#endif
