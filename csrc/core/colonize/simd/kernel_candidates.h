/* The new nodes that could still win or reach an attractor in a box.
 *
 * Under the plain rule a cost is a squared distance; with a fork angle it is distance + path_cost.
 */
#ifndef SW_KERNEL_CANDIDATES_H
#define SW_KERNEL_CANDIDATES_H

#include "base/bits.h"
#include "base/hints.h"
#include "colonize/colony.h"
#include "simd/points.h"

#include <string.h>

/* Far above float32's rounding, so that a filter never drops a candidate that would tie or win. */
#define ROUNDING_MARGIN 4e-6f

enum { CANDIDATE_FIELDS = 6, FEWEST_TO_CULL = 3, SHORT_LIST = LANES };

/* A list of nodes in ascending order, followed by one vector of infinitely distant ones. */
typedef struct {
    float *x, *y, *z, *path_cost;
    int32_t *node;
    float *distance; /* from the centre of the box in hand; all lists share it */
    size_t count;
} candidate_list;

static inline candidate_list candidates_at(const sw_sweeper *sweeper, size_t offset, size_t count) {
    float *x = sweeper->candidates + offset;
    size_t stride = sweeper->candidate_capacity;
    int32_t *node = (int32_t *)(x + 4 * stride);
    float *distance = sweeper->candidates + 5 * stride;
    return (candidate_list){x, x + stride, x + 2 * stride, x + 3 * stride, node, distance, count};
}

/* Where the list after this one may begin. Lists start on whole vectors, as a load that spans two
 * cache lines takes twice as long. */
static inline size_t offset_after(size_t offset, size_t count) {
    return offset + (count + 2 * (size_t)LANES - 1) / LANES * LANES;
}

static bool grow_candidates(sw_sweeper *sweeper, size_t needed) {
    size_t old = sweeper->candidate_capacity, capacity = offset_after(0, needed + needed / 2);
    void *memory = sw_allocate(CANDIDATE_FIELDS * capacity + SW_CACHE_LINE, sizeof(float));
    if (!memory) {
        return false;
    }
    float *grown = sw_next_cache_line(memory);
    for (size_t field = 0; old > 0 && field < CANDIDATE_FIELDS; field++) {
        memcpy(grown + field * capacity, sweeper->candidates + field * old, old * sizeof(float));
    }
    free(sweeper->candidate_memory);
    sweeper->candidate_memory = memory;
    sweeper->candidates = grown;
    sweeper->candidate_capacity = capacity;
    return true;
}

static inline bool reserve_candidates(sw_sweeper *sweeper, size_t needed) {
    return needed <= sweeper->candidate_capacity || grow_candidates(sweeper, needed);
}

static inline void end_list(candidate_list list) {
    v_store(list.x + list.count, v_all(INFINITY));
    v_store(list.y + list.count, v_all(0));
    v_store(list.z + list.count, v_all(0));
    v_store(list.path_cost + list.count, v_all(0));
}

/* The candidate that is cheapest at `centre`. With a fork angle, it fills in the distances. */
static inline size_t find_cheapest(candidate_list list, vpoint centre, bool forked) {
    vfloat best = v_all(INFINITY);
    vint best_start = i_all(0);
    for (size_t i = 0; i < list.count; i += LANES) {
        vfloat cost = p_squared(p_sub(p_load(list.x, list.y, list.z, i), centre));
        if (forked) {
            vfloat distance = v_sqrt(cost);
            v_store(list.distance + i, distance);
            cost = v_add(distance, v_load(list.path_cost + i));
        }
        best_start = i_pick(v_less(cost, best), i_all((int32_t)i), best_start);
        best = v_min(cost, best);
    }
    int32_t starts[LANES];
    i_store(starts, best_start);
    int lane = sw_lowest_bit(m_bits(v_at_most(best, v_all(v_smallest(best)))));
    return (size_t)starts[lane] + (size_t)lane;
}

/* What is needed to tell whether the cheapest u beats a candidate v at every x in a box with centre
 * c, half sizes h and half diagonal r.
 *
 * Plain: |x-v|^2 - |x-u|^2 is linear in x, so it is at least |c-v|^2 - |c-u|^2 - 2 h.|v-u|.
 * Forked: with the unit vector n from c to v, |x-v| >= |c-v| - n.(x-c) by convexity. With
 * s^2 = |c-u|^2 + r^2 and m = (u-c) / s, |x-u| <= (|x-u|^2 + s^2) / 2s <= s - m.(x-c). So v loses
 * if its cost at c, less h.|n-m|, is above s plus u's path cost. This needs u in reach of the whole
 * box. */
typedef struct {
    vpoint centre, half;
    vpoint direction; /* plain: u - c; forked: m */
    vfloat threshold;
} cull_test;

SW_INLINED bool prepare_cull_test(cull_test *out, const sw_grower *grower, const sw_box *box,
                                  candidate_list list, bool forked) {
    float centre[3], half[3], radius_squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        centre[axis] = 0.5f * (box->low[axis] + box->high[axis]);
        half[axis] = sw_maxf(box->high[axis] - centre[axis], centre[axis] - box->low[axis]);
        radius_squared += half[axis] * half[axis];
    }
    /* In a box that is wider than a node can win across, hardly any node beats another. */
    float widest = forked ? grower->reach_squared : box->worst_cost;
    if (list.count < FEWEST_TO_CULL || radius_squared > widest) {
        return false;
    }
    out->centre = p_all(centre[0], centre[1], centre[2]);
    out->half = p_all(half[0], half[1], half[2]);
    size_t cheapest = find_cheapest(list, out->centre, forked);
    float x = list.x[cheapest] - centre[0], y = list.y[cheapest] - centre[1];
    float z = list.z[cheapest] - centre[2], squared = x * x + y * y + z * z;
    if (!forked) {
        out->direction = p_all(x, y, z);
        out->threshold = v_all(squared + ROUNDING_MARGIN * (squared + 2 * radius_squared));
        return true;
    }
    float radius = sqrtf(radius_squared), slant = sqrtf(squared + radius_squared);
    float farthest = (sqrtf(squared) + radius) * (1 + ROUNDING_MARGIN);
    if (slant == 0 || farthest * farthest > grower->reach_squared) {
        return false;
    }
    float threshold = slant + list.path_cost[cheapest];
    out->direction = p_scale(p_all(x, y, z), v_all(1 / slant));
    out->threshold = v_all(threshold + ROUNDING_MARGIN * (threshold + radius));
    return true;
}

SW_INLINED vmask is_beaten(const cull_test *test, candidate_list list, size_t i, bool forked) {
    vpoint offset = p_sub(p_load(list.x, list.y, list.z, i), test->centre);
    vfloat shrink = v_all(1 - ROUNDING_MARGIN);
    if (!forked) {
        vfloat slack = p_dot(test->half, p_abs(p_sub(offset, test->direction)));
        return v_less(v_add(test->threshold, v_add(slack, slack)),
                      v_mul(p_squared(offset), shrink));
    }
    /* Both sides are multiplied by the distance, to save a division. */
    vfloat distance = v_load(list.distance + i);
    vfloat slack = p_dot(test->half, p_abs(p_sub(offset, p_scale(test->direction, distance))));
    vfloat cost = v_mul(v_add(distance, v_load(list.path_cost + i)), shrink);
    return v_less(slack, v_mul(v_sub(cost, test->threshold), distance));
}

/* Copies to `out` the candidates that matter in `box`, and returns how many. */
SW_INLINED size_t filter_candidates(const sw_grower *grower, const sw_box *box, candidate_list list,
                                    candidate_list out, bool forked) {
    cull_test test;
    bool can_cull = prepare_cull_test(&test, grower, box, list, forked);
    vpoint low = p_all(box->low[0], box->low[1], box->low[2]);
    vpoint high = p_all(box->high[0], box->high[1], box->high[2]);
    vfloat worst = v_all(box->worst_cost * (forked ? 1 + ROUNDING_MARGIN : 1));
    vfloat reach = v_all(grower->reach_squared), kill = v_all(grower->kill_squared);
    /* Testing a whole block before copying any of it keeps loads from waiting on stores. */
    for (size_t first = 0; first < list.count; first += 64) {
        size_t end = list.count - first < 64 ? list.count : first + 64;
        uint64_t kept = 0;
        for (size_t i = first; i < end; i += LANES) {
            vpoint at = p_load(list.x, list.y, list.z, i);
            /* Rounding is monotonic, so this bounds the attractors' own distances exactly. */
            vfloat gap = p_squared(p_sub(p_min(p_max(at, low), high), at));
            vmask keep = v_less(gap, worst);
            if (forked) {
                vfloat room = v_sub(worst, v_load(list.path_cost + i));
                keep = m_and(v_at_most(gap, reach), v_less(gap, v_mul(room, v_abs(room))));
            }
            if (can_cull) {
                keep = m_unless(keep, is_beaten(&test, list, i, forked));
            }
            if (forked) { /* a node that wins nothing may still reach */
                keep = m_or(keep, v_at_most(gap, kill));
            }
            kept |= m_bits(keep) << (i - first);
        }
        for (size_t i = first; kept; i += LANES, kept >>= LANES) {
            uint64_t keep = kept & ((1U << LANES) - 1);
            vpacking packing = packing_for(keep);
            v_store(out.x + out.count, v_pack(v_load(list.x + i), packing));
            v_store(out.y + out.count, v_pack(v_load(list.y + i), packing));
            v_store(out.z + out.count, v_pack(v_load(list.z + i), packing));
            if (forked) {
                v_store(out.path_cost + out.count, v_pack(v_load(list.path_cost + i), packing));
            }
            i_store(out.node + out.count, i_pack(i_load(list.node + i), packing));
            out.count += (size_t)count_bits(keep);
        }
    }
    end_list(out);
    return out.count;
}

#endif
