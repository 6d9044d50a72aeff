/* Sums the unit vectors from each node to the attractors that it owns.
 *
 * Every owner sprouts and so loses attractors in every iteration; summing afresh is therefore
 * cheaper than patching the old sums. A lanes_*.h must be included first. */
#ifndef SW_KERNEL_PULL_H
#define SW_KERNEL_PULL_H

#include "kernel_sweep.h"

/* Returns false if no attractor in the bucket has an owner. */
static inline bool pull_bucket(sw_grower *grower, int32_t index) {
    const sw_bucket *bucket = &grower->cloud.buckets[index];
    size_t count = (size_t)grower->cloud.counts[index];
    vint units[SW_BUCKET_SIZE / LANES][3];
    uint64_t waiting = 0;
    for (size_t slot = 0; slot < count; slot += LANES) {
        vmask owned = i_is_index(i_load(bucket->owner + slot));
        vfloat node[3];
        v_load_nodes(grower->nodes, bucket->owner + slot, node);
        vpoint offset = p_sub(p_load(bucket->x, bucket->y, bucket->z, slot),
                              (vpoint){node[0], node[1], node[2]});
        vpoint unit = p_scale(offset, v_div(v_all(SW_PULL_UNIT), v_sqrt(p_squared(offset))));
        units[slot / LANES][0] = i_truncate(v_pick(owned, unit.x, v_all(0)));
        units[slot / LANES][1] = i_truncate(v_pick(owned, unit.y, v_all(0)));
        units[slot / LANES][2] = i_truncate(v_pick(owned, unit.z, v_all(0)));
        waiting |= m_bits(owned) << slot;
    }
    bool has_owner = waiting != 0;
    while (waiting) {
        int32_t owner = bucket->owner[sw_lowest_bit(waiting)];
        vint x = i_all(0), y = x, z = x;
        uint64_t slots = 0;
        for (size_t slot = 0; slot < count; slot += LANES) {
            vmask same = i_equal(i_load(bucket->owner + slot), i_all(owner));
            x = i_add_where(same, x, units[slot / LANES][0]);
            y = i_add_where(same, y, units[slot / LANES][1]);
            z = i_add_where(same, z, units[slot / LANES][2]);
            slots |= m_bits(same) << slot;
        }
        waiting ^= slots;
        sw_pull *pull = &grower->pulls[owner];
        add_lane_sums(pull->sum, x, y, z);
        pull->count += count_bits(slots);
        grower->claims[grower->claim_count] = (sw_claim){slots, index, pull->claim};
        pull->claim = (int32_t)grower->claim_count++;
    }
    return has_owner;
}

static sw_status sum_pulls(sw_grower *grower) {
    int32_t still_owned = 0;
    grower->claim_count = 1;
    grower->effort += grower->owned_count;
    for (int32_t i = 0; i < grower->owned_count; i++) {
        sw_claim *claims = sw_reserve(grower->claims, &grower->claim_capacity,
                                      grower->claim_count + SW_BUCKET_SIZE, sizeof *claims);
        if (!claims) {
            return SW_OUT_OF_MEMORY;
        }
        grower->claims = claims;
        int32_t index = grower->owned_buckets[i];
        grower->is_listed[index] = pull_bucket(grower, index);
        grower->owned_buckets[still_owned] = index;
        still_owned += grower->is_listed[index];
    }
    grower->owned_count = still_owned;
    return SW_OK;
}

static sw_status attract(sw_grower *grower) {
    sw_status status = sweep(grower);
    return status == SW_OK ? sum_pulls(grower) : status;
}

#endif
