/* The sweep's work in a bucket: assigns each attractor its cheapest node, then sums the pulls. */
#ifndef SW_KERNEL_BUCKET_H
#define SW_KERNEL_BUCKET_H

#include "base/hints.h"
#include "colonize/simd/kernel_candidates.h"

static inline void replace_pending_write(sw_pending_write *place, sw_pending_write next) {
    if (place->entry) {
        *place->entry = place->node;
    }
    *place = next;
}

/* Assigns one vector of attractors to their cheapest candidates. Returns a bit for each reached
 * attractor, whose owner is then its nearest node. Strict comparisons give ties to the lowest
 * index. */
SW_INLINED uint64_t assign_slots(const sw_grower *grower, sw_bucket *bucket, size_t slot,
                                 candidate_list list, bool forked) {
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
            cost = v_pick(v_at_most(cost, reach), v_add(v_sqrt(cost), v_all(list.path_cost[i])),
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

/* Fits the box round the attractors that are not reached. */
static inline void shrink_box(sw_box *box, const sw_bucket *bucket, size_t count,
                              uint64_t reached) {
    vpoint low = p_all(INFINITY, INFINITY, INFINITY), high = p_all(-INFINITY, -INFINITY, -INFINITY);
    uint64_t staying = ~reached & UINT64_MAX >> (SW_BUCKET_SIZE - count);
    for (size_t slot = 0; slot < count; slot += LANES) {
        vpoint at = p_load(bucket->x, bucket->y, bucket->z, slot);
        vmask stays = m_of_bits(staying >> slot);
        low = p_pick(stays, p_min(low, at), low);
        high = p_pick(stays, p_max(high, at), high);
    }
    *box = (sw_box){{v_smallest(low.x), v_smallest(low.y), v_smallest(low.z)},
                    box->worst_cost,
                    {v_largest(high.x), v_largest(high.y), v_largest(high.z)},
                    box->child};
}

SW_INLINED void assign_bucket(sw_grower *grower, sw_sweeper *sweeper, sw_box *box,
                              candidate_list list, bool forked) {
    int32_t index = ~box->child;
    sw_bucket *bucket = &grower->tree.buckets[index];
    int count = grower->tree.counts[index];
    uint64_t reached = 0;
    for (size_t slot = 0; slot < (size_t)count; slot += LANES) {
        reached |= assign_slots(grower, bucket, slot, list, forked) << slot;
    }
    if (!reached) {
        return;
    }
    shrink_box(box, bucket, (size_t)count, reached);
    while (reached) { /* from the back, as removal moves the last slot */
        int slot = sw_highest_bit(reached);
        reached ^= (uint64_t)1 << slot;
        sw_pending_write pending = {grower->reached_by + bucket->id[slot], bucket->owner[slot]};
        SW_PREFETCH(pending.entry);
        replace_pending_write(&sweeper->pending_writes[sweeper->reached++ % SW_PENDING_WRITES],
                              pending);
        sw_move_slot(bucket, --count, slot);
    }
    grower->tree.counts[index] = count;
}

/* Writes a claim for each owner: its attractors, and the sum of the unit vectors from it to them.
 * An owner sprouts and so loses attractors in every iteration; recomputing the sums is cheaper
 * than updating them. There must be room for the claims. Returns false if there are none. */
SW_INLINED bool pull_bucket(const sw_grower *grower, sw_sweeper *sweeper, sw_box *box,
                            bool forked) {
    int32_t index = ~box->child;
    const sw_bucket *bucket = &grower->tree.buckets[index];
    size_t count = (size_t)grower->tree.counts[index];
    vfloat scales[SW_BUCKET_SIZE / LANES], worst = v_all(-1), unit = v_all(SW_PULL_UNIT);
    uint64_t waiting = 0;
    for (size_t slot = 0; slot < count; slot += LANES) {
        vfloat cost = v_load(bucket->cost + slot);
        worst = v_max(worst, cost);
        scales[slot / LANES] = forked ? unit : v_div(unit, v_sqrt(v_abs(cost)));
        waiting |= m_bits(i_is_index(i_load(bucket->owner + slot))) << slot;
    }
    box->worst_cost = v_largest(worst);
    sw_claim *first = sweeper->claims + sweeper->claim_count, *claim = first;
    for (; waiting; claim++) {
        SW_ASSERT(claim < sweeper->claims + sweeper->claim_capacity);
        int32_t owner = bucket->owner[sw_lowest_bit(waiting)];
        sw_node node = grower->nodes[owner];
        vpoint from = p_all(node.x, node.y, node.z);
        vint x = i_all(0), y = x, z = x;
        uint64_t slots = 0;
        for (size_t slot = 0; slot < count; slot += LANES) {
            vmask same = i_equal(i_load(bucket->owner + slot), i_all(owner));
            vpoint offset = p_sub(p_load(bucket->x, bucket->y, bucket->z, slot), from);
            offset = p_scale(offset, forked ? v_div(unit, v_sqrt(p_squared(offset)))
                                            : scales[slot / LANES]);
            x = i_add_truncated(same, x, offset.x);
            y = i_add_truncated(same, y, offset.y);
            z = i_add_truncated(same, z, offset.z);
            slots |= m_bits(same) << slot;
        }
        waiting ^= slots;
        claim->slots = slots;
        store_lane_sums(claim->sum, x, y, z);
        claim->node = owner;
        claim->bucket = index;
    }
    sweeper->claim_count += (size_t)(claim - first);
    return claim > first;
}

#endif
