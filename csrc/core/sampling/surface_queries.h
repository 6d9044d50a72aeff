/* Batched, parallel queries against a surface: closest point, inside, and segment crossing. */
#ifndef SW_SURFACE_QUERIES_H
#define SW_SURFACE_QUERIES_H

#include "sampling/sampler.h"

typedef struct {
    float *places, *normals;
    int32_t *triangles; /* of the mesh; -1 if none is within the limit */
} sw_closest_points;

void sw_find_closest_points(const sw_sampler *surface, const float *points, int32_t count,
                            double limit, sw_closest_points results);
void sw_find_inside(const sw_sampler *surface, const float *points, int32_t count,
                    unsigned char *is_inside);
void sw_find_blocked(const sw_sampler *surface, const float *starts, const float *ends,
                     int32_t count, unsigned char *is_blocked);
/* Whether each link neither crosses the surface nor has its middle within `room` of it.
 * It is quickest if links with the same first point are together. */
void sw_find_open_links(const sw_sampler *surface, const float *points, const int32_t *links,
                        int32_t count, double room, unsigned char *is_open);

#endif
