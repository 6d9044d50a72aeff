/* Draws copies of small meshes into a picture, in parallel projection, with a depth buffer. */
#ifndef SW_RASTER_H
#define SW_RASTER_H

#include "base/base.h"

typedef struct {
    const float *corners, *uvs; /* three for each triangle */
    const int32_t *offsets;     /* each form's first triangle, and then their number */
    /* By triangle: which of the square masks cuts it out, or -1. A mask repeats beyond 0 and 1. */
    const int32_t *masked_by;
    const uint8_t *masks;
    int32_t mask_size;
} sw_forms;

/* By pixel, row by row. The nearest triangle is the one of the greatest depth. */
typedef struct {
    int32_t width, height;
    int32_t *hits; /* the copy and the triangle, or -1 twice */
    float *uvs, *depths;
} sw_picture;

/* A matrix is three rows of four. Each copy's places it, and `view` leads from there to x and y in
 * pixels and to depth. Whatever is not finite is left out. */
void sw_rasterize(const sw_forms *forms, const int32_t *kinds, const float *matrices, int32_t count,
                  const float *view, sw_picture picture);

#endif
