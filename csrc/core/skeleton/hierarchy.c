#include "skeleton/hierarchy.h"

void sw_sum_beyond(const int32_t *parents, int32_t count, double *values) {
    for (int32_t i = count - 1; i >= 0; i--) {
        if (parents[i] >= 0) {
            values[parents[i]] += values[i];
        }
    }
}

void sw_sum_from_root(const int32_t *parents, int32_t count, size_t width, double *values) {
    for (size_t i = 0; i < (size_t)count; i++) {
        for (size_t column = 0; column < width && parents[i] >= 0; column++) {
            values[i * width + column] += values[(size_t)parents[i] * width + column];
        }
    }
}

void sw_max_beyond(const int32_t *parents, int32_t count, double *values) {
    for (int32_t i = count - 1; i >= 0; i--) {
        if (parents[i] >= 0) {
            values[parents[i]] = values[i] > values[parents[i]] ? values[i] : values[parents[i]];
        }
    }
}

void sw_segment_lengths(const int32_t *parents, int32_t count, const float *positions,
                        double *lengths) {
    for (size_t i = 0; i < (size_t)count; i++) {
        size_t from = parents[i] < 0 ? i : (size_t)parents[i];
        lengths[i] = sw_length(sw_sub(sw_load(positions, i), sw_load(positions, from)));
    }
}

void sw_main_children(const int32_t *parents, int32_t count, const double *weights,
                      const double *tie_weights, int32_t *main_children) {
    for (int32_t i = 0; i < count; i++) {
        main_children[i] = -1;
        if (parents[i] < 0) {
            continue;
        }
        int32_t best = main_children[parents[i]];
        if (best < 0 || weights[i] > weights[best] ||
            (weights[i] == weights[best] && tie_weights[i] > tie_weights[best])) {
            main_children[parents[i]] = i;
        }
    }
}

sw_limb_counts sw_split_limbs(const int32_t *parents, int32_t count, const int32_t *main_children,
                              int32_t *nodes, int32_t *offsets) {
    sw_limb_counts made = {0, 0};
    for (int32_t first = 0; first < count; first++) {
        int32_t parent = parents[first];
        if (parent < 0 ? main_children[first] < 0 : main_children[parent] == first) {
            continue;
        }
        offsets[made.limbs++] = made.points;
        if (parent >= 0) {
            nodes[made.points++] = parent;
        }
        for (int32_t node = first; node >= 0; node = main_children[node]) {
            nodes[made.points++] = node;
        }
    }
    offsets[made.limbs] = made.points;
    return made;
}
