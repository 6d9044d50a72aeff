#include "spatial/crossing.h"

#include "base/bits.h"
#include "simd/baseline.h"

#define EDGE_SLACK 1e-4

static bool crosses_triangle(const sw_triangle *triangle, sw_vec from, sw_vec along) {
    sw_vec normal = sw_area_normal(triangle), a = sw_sub(sw_corner(triangle, 0), from);
    double rise = sw_dot(normal, along), height = sw_dot(normal, a);
    if (rise == 0 || height * rise < 0 || fabs(height) > fabs(rise)) {
        return false;
    }
    /* Divided by `rise`, these are the barycentric coordinates of the intersection. */
    sw_vec b = sw_sub(sw_corner(triangle, 1), from), c = sw_sub(sw_corner(triangle, 2), from);
    double u = sw_dot(sw_cross(b, c), along) / rise, v = sw_dot(sw_cross(c, a), along) / rise;
    return u >= -EDGE_SLACK && v >= -EDGE_SLACK && u + v <= 1 + EDGE_SLACK;
}

static sw_bounds bounds_of_segment(sw_vec from, sw_vec to) {
    sw_triangle ends;
    sw_store(ends.corners, 0, from);
    sw_store(ends.corners, 1, to);
    sw_store(ends.corners, 2, to);
    return sw_bounds_of(&ends, 1);
}

static bool crosses_leaf(const sw_bvh *bvh, const sw_bvh_box *leaf, sw_vec from, sw_vec to) {
    for (int32_t i = leaf->first; i < leaf->first + leaf->count; i++) {
        if (crosses_triangle(&bvh->triangles[i], from, sw_sub(to, from))) {
            return true;
        }
    }
    return false;
}

/* Segments from one point. */
typedef struct {
    sw_vec from;
    float x[SW_MOST_IN_FAN], y[SW_MOST_IN_FAN], z[SW_MOST_IN_FAN];
    float inverse_length[SW_MOST_IN_FAN];
    float longest;
} fan;

/* Clear are those that stay on one side of the disc while they are within its radius. */
SW_INLINED uint32_t clear_of_disc(const fan *rays, const sw_disc *disc, int count) {
    float to[3];
    sw_store(to, 0, sw_sub(sw_load(disc->centre, 0), rays->from));
    const float *axis = disc->axis;
    float rounding = 1e-5f * (rays->longest + fabsf(to[0]) + fabsf(to[1]) + fabsf(to[2]));
    vfloat radius = v_all(disc->radius + rounding);
    float half_height = disc->half_height + rounding;
    float depth = to[0] * axis[0] + to[1] * axis[1] + to[2] * axis[2];
    uint32_t clear = 0;
    for (size_t i = 0; i < (size_t)count; i += LANES) {
        vpoint ray = p_load(rays->x, rays->y, rays->z, i);
        vfloat scale = v_load(rays->inverse_length + i);
        vfloat along = v_mul(p_dot(ray, p_all(to[0], to[1], to[2])), scale);
        vfloat enters = v_max(v_mul(v_sub(along, radius), scale), v_all(0));
        vfloat leaves = v_min(v_mul(v_add(along, radius), scale), v_all(1));
        vfloat rise = p_dot(ray, p_all(axis[0], axis[1], axis[2]));
        vfloat first = v_mul(rise, enters), last = v_mul(rise, leaves);
        vmask is_above = v_less(v_all(depth + half_height), v_min(first, last));
        vmask is_below = v_less(v_max(first, last), v_all(depth - half_height));
        clear |= (uint32_t)m_bits(m_or(v_less(leaves, enters), m_or(is_above, is_below))) << i;
    }
    return clear;
}

SW_INLINED uint32_t crossing_of(const sw_bvh *bvh, sw_vec from, const sw_vec *ends, int count) {
    sw_bounds own[SW_MOST_IN_FAN], all = bounds_of_segment(from, from);
    for (int i = 0; i < count; i++) {
        own[i] = bounds_of_segment(from, ends[i]);
        for (int axis = 0; axis < 3; axis++) {
            all.low[axis] = sw_minf(all.low[axis], own[i].low[axis]);
            all.high[axis] = sw_maxf(all.high[axis], own[i].high[axis]);
        }
    }
    if (!sw_overlap(&bvh->boxes[0].bounds, &all)) {
        return 0;
    }
    fan rays = {.from = from};
    for (int i = 0; i < count; i++) {
        sw_vec along = sw_sub(ends[i], from);
        float length = (float)sw_length(along);
        rays.x[i] = (float)along.x;
        rays.y[i] = (float)along.y;
        rays.z[i] = (float)along.z;
        rays.inverse_length[i] = 1 / sw_maxf(length, 1e-18f);
        rays.longest = sw_maxf(rays.longest, length);
    }
    struct visit {
        int32_t box;
        uint32_t suspects;
    } stack[SW_BVH_MAX_DEPTH + 2];
    stack[0] = (struct visit){0, (1U << count) - 1};
    uint32_t crossing = 0;
    for (int top = 1; top > 0;) {
        struct visit visit = stack[--top];
        const sw_bvh_box *box = &bvh->boxes[visit.box];
        uint32_t suspects = visit.suspects & ~crossing;
        if (sw_has_disc(box)) {
            suspects &= ~clear_of_disc(&rays, &bvh->discs[visit.box], count);
        }
        for (int32_t child = box->first; suspects && box->count <= 0 && child < box->first + 2;
             child++) {
            stack[top] = (struct visit){child, suspects};
            top += sw_overlap(&bvh->boxes[child].bounds, &all);
        }
        for (; box->count > 0 && suspects; suspects &= suspects - 1) {
            int i = sw_lowest_bit(suspects);
            if (sw_overlap(&box->bounds, &own[i])) {
                crossing |= (uint32_t)crosses_leaf(bvh, box, from, ends[i]) << i;
            }
        }
    }
    return crossing;
}

bool sw_segment_crosses(const sw_bvh *bvh, sw_vec from, sw_vec to) {
    return crossing_of(bvh, from, &to, 1);
}

uint32_t sw_fan_crosses(const sw_bvh *bvh, sw_vec from, const sw_vec *ends, int count) {
    return crossing_of(bvh, from, ends, count);
}
