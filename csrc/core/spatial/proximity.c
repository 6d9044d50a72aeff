#include "spatial/proximity.h"

#define EDGE_SLACK 1e-4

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
    struct visit {
        int32_t box;
        float gap;
    } stack[SW_BVH_MAX_DEPTH + 1];
    stack[0] = (struct visit){0, squared_gap(&bvh->boxes[0].bounds, at)};
    for (int top = 1; top > 0;) {
        struct visit visit = stack[--top];
        const sw_bvh_box *box = &bvh->boxes[visit.box];
        if (visit.gap >= best) {
            continue;
        }
        for (int32_t i = box->first; i < box->first + box->count; i++) {
            closest.triangle =
                try_triangle(&bvh->triangles[i], point, &best, &closest.at) ? i : closest.triangle;
        }
        if (box->count == 0) {
            struct visit first = {box->first, squared_gap(&bvh->boxes[box->first].bounds, at)};
            struct visit second = {box->first + 1,
                                   squared_gap(&bvh->boxes[box->first + 1].bounds, at)};
            stack[top++] = first.gap < second.gap ? second : first;
            stack[top++] = first.gap < second.gap ? first : second;
        }
    }
    return closest;
}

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

/* The first test of `crosses_triangle` for a whole fan, with each normal worked out once. */
static bool stays_clear_of_planes(const sw_bvh *bvh, const sw_bvh_box *leaf, sw_vec from,
                                  const sw_vec *ends, int count) {
    for (int32_t i = leaf->first; i < leaf->first + leaf->count; i++) {
        sw_vec normal = sw_area_normal(&bvh->triangles[i]);
        double height = sw_dot(normal, sw_sub(sw_corner(&bvh->triangles[i], 0), from));
        bool may_cross = false;
        for (int end = 0; end < count; end++) {
            double rise = sw_dot(normal, sw_sub(ends[end], from));
            may_cross |= (height * rise >= 0) & (fabs(height) <= fabs(rise));
        }
        if (may_cross) {
            return false;
        }
    }
    return true;
}

bool sw_segment_crosses(const sw_bvh *bvh, sw_vec from, sw_vec to) {
    return sw_fan_crosses(bvh, from, &to, 1);
}

uint32_t sw_fan_crosses(const sw_bvh *bvh, sw_vec from, const sw_vec *ends, int count) {
    sw_bounds own[SW_MOST_IN_FAN], all = bounds_of_segment(from, from);
    for (int i = 0; i < count; i++) {
        own[i] = bounds_of_segment(from, ends[i]);
        for (int axis = 0; axis < 3; axis++) {
            all.low[axis] = sw_minf(all.low[axis], own[i].low[axis]);
            all.high[axis] = sw_maxf(all.high[axis], own[i].high[axis]);
        }
    }
    uint32_t crossing = 0, every = (uint32_t)((UINT64_C(1) << count) - 1);
    sw_bvh_walk path;
    sw_bvh_start_walk(&path, all);
    for (const sw_bvh_box *leaf = sw_bvh_next_leaf(bvh, &path); leaf && crossing != every;
         leaf = sw_bvh_next_leaf(bvh, &path)) {
        if (count > 1 && stays_clear_of_planes(bvh, leaf, from, ends, count)) {
            continue;
        }
        for (int i = 0; i < count; i++) {
            if (!(crossing >> i & 1) && sw_overlap(&leaf->bounds, &own[i])) {
                crossing |= (uint32_t)crosses_leaf(bvh, leaf, from, ends[i]) << i;
            }
        }
    }
    return crossing;
}
