/* The new nodes that could still win or reach an attractor in a box.
 *
 * Under the plain rule a cost is a squared distance; with a fork angle it is distance + path_cost.
 */
#ifndef SW_KERNEL_CANDIDATES_H
#define SW_KERNEL_CANDIDATES_H

#include "base/bits.h"
#include "colonize/colony.h"
#include "simd/points.h"

#include <string.h>

/* Far above float32's rounding, so that a filter never drops a candidate that would tie or win. */
#define ROUNDING_MARGIN 4e-6f

enum { CANDIDATE_FIELDS = 5, FEWEST_TO_CULL = 3, SHORT_LIST = LANES };

/* A list of nodes in ascending order, followed by one vector of infinitely distant ones. */
typedef struct {
    float *x, *y, *z, *path_cost;
    int32_t *node;
    size_t count;
} candidate_list;

static inline candidate_list candidates_at(const sw_sweeper *sweeper, size_t offset, size_t count) {
    float *x = (float *)sweeper->candidates + offset;
    size_t stride = sweeper->candidate_capacity;
    return (candidate_list){
        x, x + stride, x + 2 * stride, x + 3 * stride, (int32_t *)(x + 4 * stride), count};
}

static inline bool reserve_candidates(sw_sweeper *sweeper, size_t needed) {
    size_t old = sweeper->candidate_capacity;
    if (needed <= old) {
        return true;
    }
    float *grown = sw_reserve(sweeper->candidates, &sweeper->candidate_capacity, needed,
                              CANDIDATE_FIELDS * sizeof(float));
    if (!grown) {
        return false;
    }
    for (size_t field = CANDIDATE_FIELDS - 1; field > 0; field--) {
        memmove(grown + field * sweeper->candidate_capacity, grown + field * old,
                old * sizeof(float));
    }
    sweeper->candidates = grown;
    return true;
}

static inline void end_list(candidate_list list) {
    v_store(list.x + list.count, v_all(INFINITY));
    v_store(list.y + list.count, v_all(0));
    v_store(list.z + list.count, v_all(0));
    v_store(list.path_cost + list.count, v_all(0));
}

/* The candidate that is cheapest at `centre`. */
static inline size_t find_cheapest(candidate_list list, vpoint centre, bool forked) {
    vfloat best = v_all(INFINITY);
    vint best_start = i_all(0);
    for (size_t i = 0; i < list.count; i += LANES) {
        vfloat cost = p_squared(p_sub(p_load(list.x, list.y, list.z, i), centre));
        cost = forked ? v_add(v_sqrt(cost), v_load(list.path_cost + i)) : cost;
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
 * Forked: with unit vectors n from c, |x-v| >= |c-v| - n_v.(x-c) by convexity, and
 * |x-u| <= |c-u| - n_u.(x-c) + r^2 / 2|c-u|. So v loses if its cost at c, less h.|n_v - n_u|,
 * is above u's cost at c plus that last term. This needs u in reach of the whole box. */
typedef struct {
    vpoint centre, half;
    vpoint direction; /* plain: u - c; forked: n_u */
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
    if (list.count < FEWEST_TO_CULL || (forked && radius_squared > grower->reach_squared)) {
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
    float distance = sqrtf(squared), radius = sqrtf(radius_squared);
    float farthest = (distance + radius) * (1 + ROUNDING_MARGIN);
    if (distance < 0.25f * radius || distance == 0 || farthest * farthest > grower->reach_squared) {
        return false;
    }
    float threshold = distance + list.path_cost[cheapest] + radius_squared / (2 * distance);
    out->direction = p_scale(p_all(x, y, z), v_all(1 / distance));
    out->threshold = v_all(threshold + ROUNDING_MARGIN * (threshold + radius));
    return true;
}

static inline vmask is_beaten(const cull_test *test, vpoint at, vfloat path_cost, bool forked) {
    vpoint offset = p_sub(at, test->centre);
    vfloat cost = p_squared(offset), slack;
    if (forked) {
        vfloat distance = v_sqrt(cost);
        vpoint direction = p_scale(offset, v_div(v_all(1), distance));
        slack = p_dot(test->half, p_abs(p_sub(direction, test->direction)));
        cost = v_add(distance, path_cost);
    } else {
        slack = p_dot(test->half, p_abs(p_sub(offset, test->direction)));
        slack = v_add(slack, slack);
    }
    return v_less(v_add(test->threshold, slack), v_mul(cost, v_all(1 - ROUNDING_MARGIN)));
}

/* Copies to `out` the candidates that matter in `box`, and returns how many. */
SW_INLINED size_t filter_candidates(const sw_grower *grower, const sw_box *box, candidate_list list,
                                    candidate_list out, bool forked) {
    cull_test test;
    bool can_cull = prepare_cull_test(&test, grower, box, list, forked);
    vpoint low = p_all(box->low[0], box->low[1], box->low[2]);
    vpoint high = p_all(box->high[0], box->high[1], box->high[2]);
    vfloat worst = v_all(box->worst_cost);
    vfloat reach = v_all(grower->reach_squared), kill = v_all(grower->kill_squared);
    /* Testing a whole block before copying any of it keeps loads from waiting on stores. */
    for (size_t first = 0; first < list.count; first += 64) {
        size_t end = list.count - first < 64 ? list.count : first + 64;
        uint64_t kept = 0;
        for (size_t i = first; i < end; i += LANES) {
            vpoint at = p_load(list.x, list.y, list.z, i);
            vfloat path_cost = forked ? v_load(list.path_cost + i) : v_all(0);
            /* Rounding is monotonic, so this bounds the attractors' own distances exactly. */
            vfloat gap = p_squared(p_sub(p_min(p_max(at, low), high), at));
            vmask keep =
                forked ? m_and(v_at_most(gap, reach), v_less(v_add(v_sqrt(gap), path_cost), worst))
                       : v_less(gap, worst);
            if (can_cull) {
                keep = m_unless(keep, is_beaten(&test, at, path_cost, forked));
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
