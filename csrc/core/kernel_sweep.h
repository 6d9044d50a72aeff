/* The sweep: pushes an iteration's new nodes down the attractors' tree all at once, keeping at
 * each box only the rivals that could still win or reach an attractor inside it.
 *
 * Written once over the operations of a lanes_*.h, which must be included first. Under the plain
 * rule a cost is a squared distance; with a fork angle it is distance + toll. */
#ifndef SW_KERNEL_SWEEP_H
#define SW_KERNEL_SWEEP_H

#include "bits.h"
#include "colony.h"

#include <string.h>

/* Far above float32's rounding, so that a filter never drops a rival that would tie or win. */
#define ROUNDING_MARGIN 4e-6f

enum { RIVAL_FIELDS = 5, FEWEST_FOR_A_CHAMPION = 3 };

/* A list of nodes in ascending order, followed by one vector of infinitely distant ones. */
typedef struct {
    float *x, *y, *z, *toll;
    int32_t *node;
    size_t count;
} rival_list;

typedef struct {
    vfloat x, y, z;
} vpoint;

static inline vpoint p_all(float x, float y, float z) {
    return (vpoint){v_all(x), v_all(y), v_all(z)};
}
static inline vpoint p_load(const float *x, const float *y, const float *z, size_t i) {
    return (vpoint){v_load(x + i), v_load(y + i), v_load(z + i)};
}
static inline vpoint p_sub(vpoint a, vpoint b) {
    return (vpoint){v_sub(a.x, b.x), v_sub(a.y, b.y), v_sub(a.z, b.z)};
}
static inline vpoint p_scale(vpoint p, vfloat factor) {
    return (vpoint){v_mul(p.x, factor), v_mul(p.y, factor), v_mul(p.z, factor)};
}
static inline vpoint p_abs(vpoint p) { return (vpoint){v_abs(p.x), v_abs(p.y), v_abs(p.z)}; }
static inline vpoint p_min(vpoint a, vpoint b) {
    return (vpoint){v_min(a.x, b.x), v_min(a.y, b.y), v_min(a.z, b.z)};
}
static inline vpoint p_max(vpoint a, vpoint b) {
    return (vpoint){v_max(a.x, b.x), v_max(a.y, b.y), v_max(a.z, b.z)};
}
static inline vfloat p_dot(vpoint a, vpoint b) {
    return v_add(v_add(v_mul(a.x, b.x), v_mul(a.y, b.y)), v_mul(a.z, b.z));
}
static inline vfloat p_squared(vpoint p) { return p_dot(p, p); }

static inline rival_list rivals_at(const sw_grower *grower, size_t offset, size_t count) {
    float *x = (float *)grower->rivals + offset;
    size_t stride = grower->rival_capacity;
    return (rival_list){
        x, x + stride, x + 2 * stride, x + 3 * stride, (int32_t *)(x + 4 * stride), count};
}

static bool reserve_rivals(sw_grower *grower, size_t needed) {
    size_t old = grower->rival_capacity;
    if (needed <= old) {
        return true;
    }
    float *grown =
        sw_reserve(grower->rivals, &grower->rival_capacity, needed, RIVAL_FIELDS * sizeof(float));
    if (!grown) {
        return false;
    }
    for (size_t field = RIVAL_FIELDS - 1; field > 0; field--) {
        memmove(grown + field * grower->rival_capacity, grown + field * old, old * sizeof(float));
    }
    grower->rivals = grown;
    return true;
}

static inline void end_list(rival_list list) {
    v_store(list.x + list.count, v_all(INFINITY));
    v_store(list.y + list.count, v_all(0));
    v_store(list.z + list.count, v_all(0));
    v_store(list.toll + list.count, v_all(0));
}

/* The rival that is cheapest at `centre`. */
static inline size_t find_champion(rival_list list, vpoint centre, bool forked) {
    vfloat best = v_all(INFINITY);
    vint best_start = i_all(0);
    for (size_t i = 0; i < list.count; i += LANES) {
        vfloat cost = p_squared(p_sub(p_load(list.x, list.y, list.z, i), centre));
        cost = forked ? v_add(v_sqrt(cost), v_load(list.toll + i)) : cost;
        best_start = i_pick(v_less(cost, best), i_all((int32_t)i), best_start);
        best = v_min(cost, best);
    }
    int32_t starts[LANES];
    i_store(starts, best_start);
    int lane = sw_lowest_bit(m_bits(v_at_most(best, v_all(v_smallest(best)))));
    return (size_t)starts[lane] + (size_t)lane;
}

/* What is needed to tell whether the champion u beats a rival v at every x in a box with centre c,
 * half sizes h and half diagonal r.
 *
 * Plain: |x-v|^2 - |x-u|^2 is linear in x, so it is at least |c-v|^2 - |c-u|^2 - 2 h.|v-u|.
 * Forked: with unit vectors n from c, |x-v| >= |c-v| - n_v.(x-c) by convexity, and
 * |x-u| <= |c-u| - n_u.(x-c) + r^2 / 2|c-u|. So v loses if its cost at c, less h.|n_v - n_u|,
 * is above u's cost at c plus that last term. This needs u in reach of the whole box. */
typedef struct {
    vpoint centre, half;
    vpoint bearing; /* plain: u - c; forked: n_u */
    vfloat bar;
} contest;

static inline bool set_contest(contest *out, const sw_grower *grower, const sw_box *box,
                               rival_list list, bool forked) {
    float centre[3], half[3], radius_squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        centre[axis] = 0.5f * (box->low[axis] + box->high[axis]);
        half[axis] = sw_maxf(box->high[axis] - centre[axis], centre[axis] - box->low[axis]);
        radius_squared += half[axis] * half[axis];
    }
    if (list.count < FEWEST_FOR_A_CHAMPION || (forked && radius_squared > grower->reach_squared)) {
        return false;
    }
    out->centre = p_all(centre[0], centre[1], centre[2]);
    out->half = p_all(half[0], half[1], half[2]);
    size_t champion = find_champion(list, out->centre, forked);
    float x = list.x[champion] - centre[0], y = list.y[champion] - centre[1];
    float z = list.z[champion] - centre[2], squared = x * x + y * y + z * z;
    if (!forked) {
        out->bearing = p_all(x, y, z);
        out->bar = v_all(squared + ROUNDING_MARGIN * (squared + 2 * radius_squared));
        return true;
    }
    float distance = sqrtf(squared), radius = sqrtf(radius_squared);
    float farthest = (distance + radius) * (1 + ROUNDING_MARGIN);
    if (distance < 0.25f * radius || distance == 0 || farthest * farthest > grower->reach_squared) {
        return false;
    }
    float bar = distance + list.toll[champion] + radius_squared / (2 * distance);
    out->bearing = p_scale(p_all(x, y, z), v_all(1 / distance));
    out->bar = v_all(bar + ROUNDING_MARGIN * (bar + radius));
    return true;
}

static inline vmask is_beaten(const contest *match, vpoint at, vfloat toll, bool forked) {
    vpoint offset = p_sub(at, match->centre);
    vfloat cost = p_squared(offset), slack;
    if (forked) {
        vfloat distance = v_sqrt(cost);
        vpoint bearing = p_scale(offset, v_div(v_all(1), distance));
        slack = p_dot(match->half, p_abs(p_sub(bearing, match->bearing)));
        cost = v_add(distance, toll);
    } else {
        slack = p_dot(match->half, p_abs(p_sub(offset, match->bearing)));
        slack = v_add(slack, slack);
    }
    return v_less(v_add(match->bar, slack), v_mul(cost, v_all(1 - ROUNDING_MARGIN)));
}

/* Copies to `out` the rivals that matter in `box`, and returns how many. */
static inline size_t filter_rivals(const sw_grower *grower, const sw_box *box, rival_list list,
                                   rival_list out, bool forked) {
    contest match;
    bool has_champion = set_contest(&match, grower, box, list, forked);
    vpoint low = p_all(box->low[0], box->low[1], box->low[2]);
    vpoint high = p_all(box->high[0], box->high[1], box->high[2]);
    vfloat worst = v_all(box->worst_cost);
    vfloat reach = v_all(grower->reach_squared), kill = v_all(grower->kill_squared);
    for (size_t i = 0; i < list.count; i += LANES) {
        vpoint at = p_load(list.x, list.y, list.z, i);
        vfloat toll = forked ? v_load(list.toll + i) : v_all(0);
        /* Rounding is monotonic, so this bounds the attractors' own distances exactly. */
        vfloat gap = p_squared(p_sub(p_min(p_max(at, low), high), at));
        vmask keep = forked ? m_and(v_at_most(gap, reach), v_less(v_add(v_sqrt(gap), toll), worst))
                            : v_less(gap, worst);
        if (has_champion) {
            keep = m_unless(keep, is_beaten(&match, at, toll, forked));
        }
        if (forked) { /* a node that wins nothing may still reach */
            keep = m_or(keep, v_at_most(gap, kill));
        }
        vpacking packing = packing_for(keep);
        v_store(out.x + out.count, v_pack(at.x, packing));
        v_store(out.y + out.count, v_pack(at.y, packing));
        v_store(out.z + out.count, v_pack(at.z, packing));
        if (forked) {
            v_store(out.toll + out.count, v_pack(toll, packing));
        }
        i_store(out.node + out.count, i_pack(i_load(list.node + i), packing));
        out.count += (size_t)count_bits(m_bits(keep));
    }
    end_list(out);
    return out.count;
}

/* Lets the rivals contest one vector of attractors. Returns a bit for each that is reached, whose
 * owner is then its nearest node. Strict comparisons give ties to the lowest index. */
static inline uint64_t contest_slots(const sw_grower *grower, sw_bucket *bucket, size_t slot,
                                     rival_list list, bool forked) {
    vpoint at = p_load(bucket->x, bucket->y, bucket->z, slot);
    vfloat best = v_load(bucket->cost + slot), nearest = v_all(INFINITY);
    vint owner = i_load(bucket->owner + slot), nearest_node = owner;
    vfloat reach = v_all(grower->reach_squared);
    for (size_t i = 0; i < list.count; i++) {
        vfloat cost = p_squared(p_sub(at, p_all(list.x[i], list.y[i], list.z[i])));
        vint node = i_all(list.node[i]);
        if (forked) {
            nearest_node = i_pick(v_less(cost, nearest), node, nearest_node);
            nearest = v_min(cost, nearest);
            cost = v_pick(v_at_most(cost, reach), v_add(v_sqrt(cost), v_all(list.toll[i])),
                          v_all(INFINITY));
        }
        owner = i_pick(v_less(cost, best), node, owner);
        best = v_min(cost, best);
    }
    vmask reached = v_at_most(forked ? nearest : best, v_all(grower->kill_squared));
    reached = m_and(reached, v_at_most(v_all(0), best));
    v_store(bucket->cost + slot, best);
    i_store(bucket->owner + slot, forked ? i_pick(reached, nearest_node, owner) : owner);
    return m_bits(reached);
}

static inline void shrink_box(sw_box *box, const sw_bucket *bucket, size_t count) {
    vpoint low = p_all(INFINITY, INFINITY, INFINITY), high = p_all(-INFINITY, -INFINITY, -INFINITY);
    for (size_t slot = 0; slot < count; slot += LANES) {
        vpoint at = p_load(bucket->x, bucket->y, bucket->z, slot);
        vmask used = v_less(at.x, v_all(INFINITY));
        low = p_min(low, at);
        high = p_max(high, (vpoint){v_pick(used, at.x, high.x), v_pick(used, at.y, high.y),
                                    v_pick(used, at.z, high.z)});
    }
    *box = (sw_box){{v_smallest(low.x), v_smallest(low.y), v_smallest(low.z)},
                    box->worst_cost,
                    {v_largest(high.x), v_largest(high.y), v_largest(high.z)},
                    box->child};
}

static inline void contest_bucket(sw_grower *grower, sw_box *box, rival_list list, bool forked) {
    int32_t index = ~box->child;
    sw_bucket *bucket = &grower->cloud.buckets[index];
    uint64_t reached = 0;
    for (size_t slot = 0; slot < (size_t)grower->cloud.counts[index]; slot += LANES) {
        reached |= contest_slots(grower, bucket, slot, list, forked) << slot;
    }
    if (reached) {
        while (reached) { /* from the back, as removal moves the last slot */
            int slot = sw_highest_bit(reached);
            reached ^= (uint64_t)1 << slot;
            sw_mark_reached(grower, bucket->id[slot], bucket->owner[slot]);
            sw_cloud_remove(&grower->cloud, index, slot);
        }
        shrink_box(box, bucket, (size_t)grower->cloud.counts[index]);
    }
    vfloat worst = v_all(-1);
    for (size_t slot = 0; slot < (size_t)grower->cloud.counts[index]; slot += LANES) {
        worst = v_max(worst, v_load(bucket->cost + slot));
    }
    box->worst_cost = v_largest(worst);
    if (!grower->is_listed[index]) {
        grower->is_listed[index] = true;
        grower->owned_buckets[grower->owned_count++] = index;
    }
}

static bool list_fresh_nodes(sw_grower *grower, size_t count) {
    if (!reserve_rivals(grower, count + LANES)) {
        return false;
    }
    rival_list list = rivals_at(grower, 0, count);
    for (size_t i = 0; i < count; i++) {
        list.node[i] = grower->first_fresh + (int32_t)i;
        sw_node node = grower->nodes[list.node[i]];
        list.x[i] = node.x;
        list.y[i] = node.y;
        list.z[i] = node.z;
        list.toll[i] = node.toll;
    }
    end_list(list);
    return true;
}

static sw_status sweep(sw_grower *grower) {
    bool forked = grower->settings.path_weight > 0;
    size_t fresh = (size_t)(grower->progress.nodes - grower->first_fresh), visited = 0;
    if (!list_fresh_nodes(grower, fresh)) {
        return SW_OUT_OF_MEMORY;
    }
    struct visit {
        int32_t box;
        size_t offset, count;
    } stack[SW_CLOUD_MAX_DEPTH + 1];
    stack[0] = (struct visit){0, 0, fresh};
    for (int top = 1; top > 0; grower->effort++) {
        struct visit visit = stack[--top];
        sw_box *box = &grower->cloud.boxes[visit.box];
        if (box->worst_cost < 0) {
            continue;
        }
        size_t offset = visit.offset + visit.count + LANES;
        if (!reserve_rivals(grower, offset + visit.count + 2 * (size_t)LANES)) {
            return SW_OUT_OF_MEMORY;
        }
        rival_list list = rivals_at(grower, visit.offset, visit.count);
        rival_list kept = rivals_at(grower, offset, 0);
        /* Constant arguments, so that each rule gets its own loops. */
        kept.count = forked ? filter_rivals(grower, box, list, kept, true)
                            : filter_rivals(grower, box, list, kept, false);
        if (kept.count == 0) {
            continue;
        }
        if (box->child >= 0) {
            grower->visited[visited++] = visit.box;
            stack[top++] = (struct visit){box->child + 1, offset, kept.count};
            stack[top++] = (struct visit){box->child, offset, kept.count};
        } else if (forked) {
            contest_bucket(grower, box, kept, true);
        } else {
            contest_bucket(grower, box, kept, false);
        }
    }
    while (visited > 0) {
        sw_cloud_refit(&grower->cloud, grower->visited[--visited]);
    }
    return SW_OK;
}

#endif
