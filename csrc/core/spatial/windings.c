#include "spatial/windings.h"

enum { MOST_TRIANGLES = 100000, MOST_CELLS_A_TRIANGLE = 32 };

/* Seen along the axis, the line is inside the triangle if it is on the same side of all three
 * edges. Each side is computed identically by an edge's two triangles, so the test is watertight.
 * A line that meets an edge exactly counts as nudged along u, or failing that along v. */
SW_INLINED void cross_triangle(const sw_triangle *triangle, const double point[3], int axis,
                               sw_windings *windings) {
    int u = (axis + 1) % 3, v = (axis + 2) % 3;
    double side[3], depth = 0;
    for (size_t i = 0; i < 3; i++) {
        const float *a = triangle->corners + 3 * ((i + 1) % 3);
        const float *b = triangle->corners + 3 * ((i + 2) % 3);
        side[i] = (a[u] - point[u]) * (b[v] - point[v]) - (a[v] - point[v]) * (b[u] - point[u]);
        depth += side[i] * (triangle->corners[3 * i + (size_t)axis] - point[axis]);
        if (side[i] == 0) {
            side[i] = a[v] != b[v] ? a[v] - b[v] : b[u] - a[u];
        }
    }
    int facing = ((side[0] > 0) & (side[1] > 0) & (side[2] > 0)) -
                 ((side[0] < 0) & (side[1] < 0) & (side[2] < 0));
    int ahead = (depth * facing > 0) * facing;
    windings->forward += ahead;
    windings->backward += ahead - facing;
}

sw_windings sw_bvh_windings(const sw_bvh *bvh, sw_vec point, int axis) {
    double at[3] = {point.x, point.y, point.z};
    sw_bounds line;
    sw_store(line.low, 0, point);
    sw_store(line.high, 0, point);
    line.low[axis] = -INFINITY;
    line.high[axis] = INFINITY;
    sw_windings windings = {0, 0};
    sw_bvh_walk path;
    sw_bvh_start_walk(&path, line);
    for (const sw_bvh_box *leaf = sw_bvh_next_leaf(bvh, &path); leaf;
         leaf = sw_bvh_next_leaf(bvh, &path)) {
        for (int32_t i = leaf->first; i < leaf->first + leaf->count; i++) {
            cross_triangle(&bvh->triangles[i], at, axis, &windings);
        }
    }
    return windings;
}

/* Monotonic, so a point in a triangle's bounds is in one of that triangle's cells. */
static int32_t cell_along(const sw_columns *columns, int axis, float at) {
    double place = (at - columns->low[axis]) * columns->cells_per_unit[axis];
    return place >= columns->side ? columns->side - 1 : place > 0 ? (int32_t)place : 0;
}

/* Counts the triangle in each of its cells; and lists it there, once there is a list. */
static int32_t enter_triangle(sw_columns *columns, const sw_bvh *bvh, int32_t triangle) {
    sw_bounds bounds = sw_bounds_of(&bvh->triangles[triangle], 1);
    int32_t left = cell_along(columns, 0, bounds.low[1]),
            right = cell_along(columns, 0, bounds.high[1]);
    int32_t bottom = cell_along(columns, 1, bounds.low[2]),
            top = cell_along(columns, 1, bounds.high[2]);
    for (int32_t row = bottom; row <= top; row++) {
        for (int32_t cell = row * columns->side + left; cell <= row * columns->side + right;
             cell++) {
            if (columns->triangles) {
                columns->triangles[columns->firsts[cell + 1]++] = triangle;
            } else {
                columns->firsts[cell + 2]++;
            }
        }
    }
    return (right - left + 1) * (top - bottom + 1);
}

sw_status sw_columns_build(sw_columns *columns, const sw_bvh *bvh) {
    *columns = (sw_columns){0};
    if (bvh->triangle_count > MOST_TRIANGLES) {
        return SW_OK;
    }
    columns->side = (int32_t)(1.5 * sqrt(bvh->triangle_count));
    const sw_bounds *all = &bvh->boxes[0].bounds;
    for (int axis = 0; axis < 2; axis++) {
        double width = (double)all->high[axis + 1] - all->low[axis + 1];
        columns->low[axis] = all->low[axis + 1];
        columns->cells_per_unit[axis] = width > 0 ? columns->side / width : 0;
    }
    int32_t cells = columns->side * columns->side, entries = 0;
    columns->firsts = sw_allocate_zeroed((size_t)cells + 2, sizeof(int32_t));
    if (!columns->firsts) {
        return SW_OUT_OF_MEMORY;
    }
    for (int32_t i = 0; i < bvh->triangle_count; i++) {
        entries += enter_triangle(columns, bvh, i);
        if (entries > MOST_CELLS_A_TRIANGLE * bvh->triangle_count) {
            sw_columns_release(columns);
            return SW_OK;
        }
    }
    for (int32_t i = 2; i < cells + 2; i++) {
        columns->firsts[i] += columns->firsts[i - 1];
    }
    columns->triangles = sw_allocate((size_t)entries, sizeof(int32_t));
    for (int32_t i = 0; columns->triangles && i < bvh->triangle_count; i++) {
        enter_triangle(columns, bvh, i);
    }
    return columns->triangles ? SW_OK : SW_OUT_OF_MEMORY;
}

void sw_columns_release(sw_columns *columns) {
    free(columns->firsts);
    free(columns->triangles);
    *columns = (sw_columns){0};
}

sw_windings sw_column_windings(const sw_columns *columns, const sw_bvh *bvh, sw_vec point) {
    if (columns->side == 0) {
        return sw_bvh_windings(bvh, point, 0);
    }
    double at[3] = {point.x, point.y, point.z};
    float y = (float)point.y, z = (float)point.z;
    const sw_bounds *all = &bvh->boxes[0].bounds;
    sw_windings windings = {0, 0};
    if (y < all->low[1] || y > all->high[1] || z < all->low[2] || z > all->high[2]) {
        return windings;
    }
    int32_t cell = cell_along(columns, 1, z) * columns->side + cell_along(columns, 0, y);
    for (int32_t i = columns->firsts[cell]; i < columns->firsts[cell + 1]; i++) {
        cross_triangle(&bvh->triangles[columns->triangles[i]], at, 0, &windings);
    }
    return windings;
}
