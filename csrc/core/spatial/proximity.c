#include "spatial/proximity.h"

#include "base/bits.h"
#include "simd/baseline.h"

static sw_vec nearest_on_edge(sw_vec point, sw_vec a, sw_vec b) {
    sw_vec along = sw_sub(b, a);
    double reach = sw_dot(sw_sub(point, a), along), squared = sw_dot(along, along);
    return reach <= 0 ? a : reach >= squared ? b : sw_advance(a, along, reach / squared);
}

static double squared_between(sw_vec a, sw_vec b) { return sw_dot(sw_sub(a, b), sw_sub(a, b)); }

/* Lowers `best`, a squared distance, and sets `closest` if the triangle is nearer than that. */
static bool try_triangle(const sw_triangle *triangle, sw_vec point, double *best, sw_vec *closest) {
    sw_vec normal = sw_area_normal(triangle);
    double squared = sw_dot(normal, normal);
    double height = sw_dot(sw_sub(point, sw_corner(triangle, 0)), normal);
    if (squared > 0 && height * height >= *best * squared) {
        return false;
    }
    bool is_over_face = squared > 0, is_nearer = false;
    for (size_t i = 0; i < 3; i++) {
        sw_vec a = sw_corner(triangle, i), b = sw_corner(triangle, (i + 1) % 3);
        if (sw_dot(sw_cross(sw_sub(b, a), sw_sub(point, a)), normal) <= 0) {
            sw_vec on_edge = nearest_on_edge(point, a, b);
            is_over_face = false;
            if (squared_between(on_edge, point) < *best) {
                *best = squared_between(on_edge, point);
                *closest = on_edge;
                is_nearer = true;
            }
        }
    }
    if (is_over_face) {
        *best = height * height / squared;
        *closest = sw_advance(point, normal, -height / squared);
    }
    return is_over_face || is_nearer;
}

static inline vpoint corners_from(const sw_triangle *const *triangles, int corner, vpoint origin) {
    float xyz[3][LANES];
    for (int lane = 0; lane < LANES; lane++) {
        for (int axis = 0; axis < 3; axis++) {
            xyz[axis][lane] = triangles[lane]->corners[3 * corner + axis];
        }
    }
    return p_sub(p_load(xyz[0], xyz[1], xyz[2], 0), origin);
}

static inline vfloat squared_to_edge(vpoint start, vpoint along) {
    vfloat back = v_div(p_dot(start, along), p_squared(along));
    return p_squared(p_sub(start, p_scale(along, v_max(v_min(back, v_all(0)), v_all(-1)))));
}

/* A bit for each triangle that may be the nearest, by float32 with a margin for its rounding. */
static uint64_t contenders(const sw_triangle *first, int32_t count, sw_vec from, double best) {
    float at[3];
    sw_store(at, 0, from);
    float rounding = (float)(1e5 * squared_between(from, sw_load(at, 0)));
    const sw_triangle *triangles[LANES];
    for (int lane = 0; lane < LANES; lane++) {
        triangles[lane] = first + (lane < count ? lane : 0);
    }
    vpoint point = p_all(at[0], at[1], at[2]), a = corners_from(triangles, 0, point);
    vpoint b = corners_from(triangles, 1, point), c = corners_from(triangles, 2, point);
    vpoint ab = p_sub(b, a), bc = p_sub(c, b), ca = p_sub(a, c), normal = p_cross(ab, bc);
    vfloat squared =
        v_min(squared_to_edge(a, ab), v_min(squared_to_edge(b, bc), squared_to_edge(c, ca)));
    vfloat inward = v_min(p_dot(p_cross(a, ab), normal),
                          v_min(p_dot(p_cross(b, bc), normal), p_dot(p_cross(c, ca), normal)));
    vfloat size = v_add(v_add(p_squared(a), p_squared(b)), p_squared(c));
    vfloat margin = v_add(v_mul(size, v_all(2e-5f)), v_all(rounding));
    float enough = sw_minf(v_smallest(v_add(squared, margin)), (float)best);
    vmask is_out = m_and(v_less(inward, v_all(0)), v_less(v_all(enough), v_sub(squared, margin)));
    return ~m_bits(is_out) & ((1U << (count < LANES ? count : LANES)) - 1);
}

static void try_leaf(const sw_bvh *bvh, const sw_bvh_box *leaf, sw_vec point, double *best,
                     sw_closest_point *closest) {
    for (int32_t first = leaf->first, end = first + leaf->count; first < end; first += LANES) {
        uint64_t bits = contenders(bvh->triangles + first, end - first, point, *best);
        for (; bits; bits &= bits - 1) {
            int32_t i = first + sw_lowest_bit(bits);
            closest->triangle =
                try_triangle(&bvh->triangles[i], point, best, &closest->at) ? i : closest->triangle;
        }
    }
}

static float squared_gap(const sw_bounds *bounds, const float point[3]) {
    float squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        float gap =
            sw_minf(sw_maxf(point[axis], bounds->low[axis]), bounds->high[axis]) - point[axis];
        squared += gap * gap;
    }
    return squared;
}

sw_closest_point sw_find_closest_point(const sw_bvh *bvh, sw_vec point, double limit,
                                       int32_t hint) {
    sw_closest_point closest = {point, -1};
    double best = limit * limit;
    if (hint >= 0 && try_triangle(&bvh->triangles[hint], point, &best, &closest.at)) {
        closest.triangle = hint;
    }
    float at[3];
    sw_store(at, 0, point);
    int32_t boxes[SW_BVH_MAX_DEPTH + 1];
    float gaps[SW_BVH_MAX_DEPTH + 1];
    boxes[0] = 0;
    gaps[0] = squared_gap(&bvh->boxes[0].bounds, at);
    for (int top = 1; top > 0;) {
        float gap = gaps[--top];
        int32_t index = boxes[top];
        while (gap < best) {
            const sw_bvh_box *box = &bvh->boxes[index];
            if (box->count > 0) {
                try_leaf(bvh, box, point, &best, &closest);
                break;
            }
            float first = squared_gap(&bvh->boxes[box->first].bounds, at);
            float second = squared_gap(&bvh->boxes[box->first + 1].bounds, at);
            if (first < second) {
                boxes[top] = box->first + 1;
                gaps[top] = second;
                gap = first;
                index = box->first;
            } else {
                boxes[top] = box->first;
                gaps[top] = first;
                gap = second;
                index = box->first + 1;
            }
            top += gaps[top] < best;
        }
    }
    return closest;
}
