#include "sprays/sprays.h"

#include "base/quaternion.h"

/* A share of the longest spray. With it, the leaves of a tiny spray are not scaled much. */
#define SIZE_MARGIN 0.12

static sw_vec segment_of(const sw_spray_input *input, int32_t node) {
    return sw_sub(sw_load(input->positions, (size_t)node),
                  sw_load(input->positions, (size_t)input->parents[node]));
}

int32_t sw_find_sprays(const sw_spray_input *input, float *reaches, int32_t *owners) {
    const int32_t *parents = input->parents;
    for (int32_t i = 0; i < input->count; i++) {
        reaches[i] = input->is_fixed[i] ? INFINITY : 0;
    }
    for (int32_t i = input->count; i-- > 0;) {
        if (parents[i] >= 0) {
            reaches[i] += (float)sw_length(segment_of(input, i));
            reaches[parents[i]] = sw_maxf(reaches[parents[i]], reaches[i]);
        }
    }
    int32_t count = 0;
    for (int32_t i = 0; i < input->count; i++) {
        /* A root ends no segment, so it cannot carry an instance. */
        bool is_short = parents[i] >= 0 && parents[parents[i]] >= 0 && reaches[i] < input->length;
        owners[i] = !is_short ? -1 : owners[parents[i]] >= 0 ? owners[parents[i]] : count++;
    }
    return count;
}

/* Sums over a spray's wood, by length. */
typedef struct {
    sw_vec base, moment;
    double xx, yy, zz, xy, xz, yz;
    double length, dead, tips;
} sums;

static void add_node(sums *own, const sw_spray_input *input, int32_t node) {
    sw_vec at = sw_sub(sw_load(input->positions, (size_t)node), own->base);
    double length = sw_length(segment_of(input, node)) + 1e-9 * input->length;
    sw_vec weighted = sw_scale(at, length);
    own->moment = sw_add(own->moment, weighted);
    own->xx += weighted.x * at.x;
    own->yy += weighted.y * at.y;
    own->zz += weighted.z * at.z;
    own->xy += weighted.x * at.y;
    own->xz += weighted.x * at.z;
    own->yz += weighted.y * at.z;
    own->length += length;
    own->dead += input->dead[node] > 0 ? length : 0;
}

static double spread_along(const sums *own, sw_vec way) {
    double sum = own->xx * way.x * way.x + own->yy * way.y * way.y + own->zz * way.z * way.z +
                 2 * (own->xy * way.x * way.y + own->xz * way.x * way.z + own->yz * way.y * way.z);
    return sum > 0 ? sqrt(sum / own->length) : 0;
}

/* Near the natural logarithm, without the C library's, whose last bit differs between platforms. */
static double logarithm(double ratio) { return 16 * (sqrt(sqrt(sqrt(sqrt(ratio)))) - 1); }

static void describe(const sw_spray_input *input, const sums *own, sw_spray_measures sprays,
                     size_t spray) {
    const sw_vec up = {0, 0, 1};
    int32_t first = sprays.firsts[spray];
    sw_vec start = sw_unit_or(segment_of(input, first), up), y = sw_unit_or(own->moment, start);
    /* An upright or hanging spray has no level of its own, so the way that it starts decides. */
    sw_vec z = sw_perpendicular(sw_advance(up, start, -0.5 * y.z), y), x = sw_cross(y, z);
    double margin = SIZE_MARGIN * input->length;
    double size = sqrt((own->xx + own->yy + own->zz) / own->length) + margin;
    double features[SW_SPRAY_FEATURES] = {
        2.5 * logarithm(size / input->length),
        1.2 * logarithm((own->length + margin) / size),
        2 * spread_along(own, x) / size,
        2 * spread_along(own, z) / size,
        0.7 * y.z,
        0.8 * sw_dot(start, x),
        0.8 * sw_dot(start, z),
        0.8 * logarithm(input->radii[first] / size),
        1.2 * own->dead / own->length,
        0.4 * logarithm(own->tips + 1),
    };
    for (size_t i = 0; i < SW_SPRAY_FEATURES; i++) {
        sprays.features[SW_SPRAY_FEATURES * spray + i] = (float)features[i];
    }
    sw_store_quaternion(sprays.rotations + 4 * spray, x, y, z);
    sprays.sizes[spray] = (float)size;
    sprays.lengths[spray] = (float)own->length;
}

sw_status sw_measure_sprays(const sw_spray_input *input, const int32_t *owners,
                            sw_spray_measures sprays) {
    sums *totals = sw_allocate_zeroed((size_t)sprays.count, sizeof *totals);
    uint8_t *has_child = sw_allocate_zeroed((size_t)input->count, 1);
    sw_status status = totals && has_child ? SW_OK : SW_OUT_OF_MEMORY;
    for (int32_t i = 0; !status && i < input->count; i++) {
        int32_t spray = owners[i], parent = input->parents[i];
        if (spray < 0) {
            continue;
        }
        if (owners[parent] < 0) {
            sprays.firsts[spray] = i;
            totals[spray].base = sw_load(input->positions, (size_t)parent);
        }
        /* A living node is one more living tip, unless it only lengthens its parent's shoot. */
        if (!(input->dead[i] > 0)) {
            totals[spray].tips += owners[parent] < 0 || has_child[parent];
            has_child[parent] = true;
        }
        add_node(&totals[spray], input, i);
    }
    for (size_t i = 0; !status && i < (size_t)sprays.count; i++) {
        describe(input, &totals[i], sprays, i);
    }
    free(totals);
    free(has_child);
    return status;
}
