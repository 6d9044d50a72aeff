#include "sampling/spacing.h"

#include "spatial/attractor_tree.h"

enum { NEIGHBOURS = 4, SAMPLES = 512 };

static void insert_sorted(float nearest[NEIGHBOURS], float squared) {
    for (int i = 0; i < NEIGHBOURS && squared > 0; i++) {
        float larger = sw_maxf(nearest[i], squared);
        nearest[i] = sw_minf(nearest[i], squared);
        squared = larger;
    }
}

/* The squared distance to the box; infinite if it can hold only copies of the point. */
static float gap_to(const sw_box *box, const float *point) {
    float squared = 0, size = 0;
    for (int axis = 0; axis < 3; axis++) {
        float gap =
            sw_maxf(sw_maxf(box->low[axis] - point[axis], point[axis] - box->high[axis]), 0);
        squared += gap * gap;
        size += box->high[axis] - box->low[axis];
    }
    return squared == 0 && size == 0 ? INFINITY : squared;
}

/* The squared distance to the last of the nearest few neighbours, or 0 if there is none. */
static float neighbour_distance(const sw_attractor_tree *tree, const float *point) {
    float nearest[NEIGHBOURS] = {INFINITY, INFINITY, INFINITY, INFINITY};
    int32_t stack[SW_TREE_MAX_DEPTH + 1] = {0};
    for (int top = 1; top > 0;) {
        const sw_box *box = &tree->boxes[stack[--top]];
        if (gap_to(box, point) >= nearest[NEIGHBOURS - 1]) {
            continue;
        }
        if (box->child >= 0) {
            const sw_box *children = &tree->boxes[box->child];
            bool second_is_nearer = gap_to(&children[1], point) < gap_to(&children[0], point);
            stack[top++] = box->child + !second_is_nearer;
            stack[top++] = box->child + second_is_nearer;
            continue;
        }
        const sw_bucket *bucket = &tree->buckets[~box->child];
        for (int slot = 0; slot < tree->counts[~box->child]; slot++) {
            float x = bucket->x[slot] - point[0], y = bucket->y[slot] - point[1];
            float z = bucket->z[slot] - point[2], squared = x * x + y * y + z * z;
            if (squared < nearest[NEIGHBOURS - 1]) {
                insert_sorted(nearest, squared);
            }
        }
    }
    for (int i = NEIGHBOURS - 1; i >= 0; i--) {
        if (nearest[i] < INFINITY) {
            return nearest[i];
        }
    }
    return 0;
}

static int ascending(const void *a, const void *b) {
    float first = *(const float *)a, second = *(const float *)b;
    return (first > second) - (first < second);
}

sw_status sw_point_spacing(const float *points, int32_t count, double *spacing) {
    sw_attractor_tree tree;
    sw_status status = sw_tree_build(&tree, points, count, NULL, 0);
    *spacing = 0;
    if (status == SW_OK && count > 0) {
        float distances[SAMPLES];
        size_t samples = count < SAMPLES ? (size_t)count : SAMPLES;
        for (size_t i = 0; i < samples; i++) {
            distances[i] = neighbour_distance(&tree, points + 3 * (i * (size_t)count / samples));
        }
        qsort(distances, samples, sizeof(float), ascending);
        *spacing = sqrt((double)distances[samples / 2]);
    }
    sw_tree_release(&tree);
    return status;
}
