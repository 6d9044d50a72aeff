/* A triangle mesh, and the bounding boxes that geometry queries share. */
#ifndef SW_MESH_H
#define SW_MESH_H

#include "base/base.h"

/* Finite xyz triples, and triples of indices into them. */
typedef struct {
    const float *vertices;
    const int32_t *triangles;
    int32_t vertex_count, triangle_count;
} sw_mesh;

typedef struct {
    float corners[9];
} sw_triangle;

typedef struct {
    float low[3], high[3];
} sw_bounds;

static inline sw_triangle sw_triangle_at(const sw_mesh *mesh, size_t index) {
    sw_triangle triangle;
    for (size_t i = 0; i < 3; i++) {
        size_t vertex = (size_t)mesh->triangles[3 * index + i];
        sw_store(triangle.corners, i, sw_load(mesh->vertices, vertex));
    }
    return triangle;
}

static inline sw_vec sw_corner(const sw_triangle *triangle, size_t index) {
    return sw_load(triangle->corners, index);
}

/* The normal, as long as twice the area. */
static inline sw_vec sw_area_normal(const sw_triangle *triangle) {
    sw_vec a = sw_corner(triangle, 0);
    return sw_cross(sw_sub(sw_corner(triangle, 1), a), sw_sub(sw_corner(triangle, 2), a));
}

static inline sw_vec sw_centroid(const sw_triangle *triangle) {
    sw_vec sum = sw_add(sw_corner(triangle, 0), sw_corner(triangle, 1));
    return sw_scale(sw_add(sum, sw_corner(triangle, 2)), 1.0 / 3);
}

static inline void sw_flip(sw_triangle *triangle) {
    sw_vec first = sw_corner(triangle, 0);
    sw_store(triangle->corners, 0, sw_corner(triangle, 1));
    sw_store(triangle->corners, 1, first);
}

static inline sw_bounds sw_bounds_of(const sw_triangle *triangles, size_t count) {
    sw_bounds bounds = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (size_t i = 0; i < count; i++) {
        for (int value = 0; value < 9; value++) {
            bounds.low[value % 3] = sw_minf(bounds.low[value % 3], triangles[i].corners[value]);
            bounds.high[value % 3] = sw_maxf(bounds.high[value % 3], triangles[i].corners[value]);
        }
    }
    return bounds;
}

static inline sw_vec sw_extent(const sw_bounds *bounds) {
    return sw_sub(sw_load(bounds->high, 0), sw_load(bounds->low, 0));
}

static inline sw_vec sw_middle(const sw_bounds *bounds) {
    return sw_advance(sw_load(bounds->low, 0), sw_extent(bounds), 0.5);
}

static inline int sw_longest_axis(const sw_bounds *bounds) {
    sw_vec size = sw_extent(bounds);
    return size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
}

#endif
