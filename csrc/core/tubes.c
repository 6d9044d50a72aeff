#include "tubes.h"

#define FULL_TURN 6.283185307179586

static int32_t *add_triangle(int32_t *out, int32_t a, int32_t b, int32_t c) {
    out[0] = a;
    out[1] = b;
    out[2] = c;
    return out + 3;
}

static int32_t *add_faces(int32_t *out, int32_t first, int32_t rings, int32_t sides) {
    int32_t last = first + (rings - 1) * sides;
    for (int32_t ring = first; ring < last; ring += sides) {
        for (int32_t side = 0; side < sides; side++) {
            int32_t a = ring + side, b = ring + (side + 1) % sides;
            out = add_triangle(out, a, b, b + sides);
            out = add_triangle(out, a, b + sides, a + sides);
        }
    }
    for (int32_t side = 1; side < sides - 1; side++) {
        out = add_triangle(out, first, first + side + 1, first + side);
        out = add_triangle(out, last, last + side, last + side + 1);
    }
    return out;
}

static void add_rings(const float *positions, const float *radii, size_t rings, size_t sides,
                      float *vertices, float *normals) {
    sw_vec arriving = {0, 0, 1}, across = {1, 0, 0};
    for (size_t ring = 0; ring < rings; ring++) {
        sw_vec centre = sw_load(positions, ring), leaving = arriving;
        if (ring + 1 < rings) {
            leaving = sw_unit_or(sw_sub(sw_load(positions, ring + 1), centre), arriving);
        }
        sw_vec along = ring ? sw_unit_or(sw_add(arriving, leaving), leaving) : leaving;
        across = sw_perpendicular(across, along);
        sw_vec other = sw_cross(along, across);
        for (size_t side = 0; side < sides; side++) {
            double angle = FULL_TURN * (double)side / (double)sides;
            sw_vec normal = sw_advance(sw_scale(across, cos(angle)), other, sin(angle));
            sw_store(normals, ring * sides + side, normal);
            sw_store(vertices, ring * sides + side, sw_advance(centre, normal, radii[ring]));
        }
        arriving = leaving;
    }
}

void sw_mesh_tubes(const sw_tubes *tubes, float *vertices, float *normals, int32_t *triangles) {
    size_t made = 0;
    for (int32_t i = 0; i < tubes->count; i++) {
        size_t start = (size_t)tubes->offsets[i], sides = (size_t)tubes->sides[i];
        size_t rings = (size_t)tubes->offsets[i + 1] - start;
        add_rings(tubes->positions + 3 * start, tubes->radii + start, rings, sides,
                  vertices + 3 * made, normals + 3 * made);
        triangles = add_faces(triangles, (int32_t)made, (int32_t)rings, (int32_t)sides);
        made += rings * sides;
    }
}
