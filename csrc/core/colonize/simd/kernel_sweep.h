/* The sweep: pushes an iteration's new nodes down the attractors' tree all at once. */
/* Each step waits for the last. So visiting several boxes at a time, filtering for both children at
   once, unrolling and smaller buckets gain nothing. */
#ifndef SW_KERNEL_SWEEP_H
#define SW_KERNEL_SWEEP_H

#include "base/hints.h"
#include "colonize/simd/kernel_bucket.h"

/* With a fork angle, lists stay long. Testing this many candidates takes as long as a visit. */
enum { CANDIDATES_A_VISIT = 16 };

static bool list_fresh_nodes(const sw_grower *grower, sw_sweeper *sweeper, size_t count) {
    int32_t *visited = sw_reserve(sweeper->visited, &sweeper->visited_capacity,
                                  (size_t)grower->tree.box_count / 2, sizeof *visited);
    sweeper->visited = visited ? visited : sweeper->visited;
    if (!visited || !reserve_candidates(sweeper, count + LANES)) {
        return false;
    }
    candidate_list list = candidates_at(sweeper, 0, count);
    for (size_t i = 0; i < count; i++) {
        int32_t index = list.node[i] = grower->first_fresh + (int32_t)i;
        sw_node node = grower->nodes[index];
        list.x[i] = node.x;
        list.y[i] = node.y;
        list.z[i] = node.z;
        list.path_cost[i] = node.path_cost;
    }
    end_list(list);
    return sweeper->has_fresh_nodes = true;
}

static inline bool reserve_claims(sw_sweeper *sweeper) {
    sw_claim *claims = sw_reserve(sweeper->claims, &sweeper->claim_capacity,
                                  sweeper->claim_count + SW_BUCKET_SIZE, sizeof *claims);
    sweeper->claims = claims ? claims : sweeper->claims;
    return claims != NULL;
}

/* Buckets are visited in memory order, so the next one is often needed next.
 * Another thread may be changing its count, so this bucket's count is used instead. */
SW_INLINED void prefetch_next_bucket(const sw_attractor_tree *tree, int32_t index) {
    const sw_bucket *bucket = &tree->buckets[index + 1];
    int32_t count = tree->counts[index];
    for (int32_t slot = 0; slot < count; slot += SW_CACHE_LINE / (int32_t)sizeof(float)) {
        SW_PREFETCH(bucket->x + slot);
        SW_PREFETCH(bucket->y + slot);
        SW_PREFETCH(bucket->z + slot);
        SW_PREFETCH(bucket->cost + slot);
        SW_PREFETCH(bucket->owner + slot);
        SW_PREFETCH(bucket->id + slot);
    }
}

typedef struct {
    int32_t box;
    size_t offset, count; /* of its candidates */
} visit;

SW_INLINED bool sweep_by_rule(sw_grower *grower, sw_sweeper *sweeper, visit start, bool forked) {
    visit stack[SW_TREE_MAX_DEPTH + 1];
    stack[0] = start;
    size_t visited = 0;
    for (int top = 1; top > 0; sweeper->effort++) {
        visit at = stack[--top];
        sw_box *box = &grower->tree.boxes[at.box];
        if (box->worst_cost < 0) {
            continue;
        }
        sweeper->effort += forked ? (int64_t)(at.count / CANDIDATES_A_VISIT) : 0;
        /* An owned box is entered anyway, and filtering a short list saves nothing. */
        bool is_owned = grower->is_owned[at.box];
        if (at.count > (!is_owned ? 0 : box->child < 0 ? 1 : SHORT_LIST)) {
            size_t offset = offset_after(at.offset, at.count);
            if (!reserve_candidates(sweeper, offset + at.count + 2 * (size_t)LANES)) {
                return false;
            }
            at.count = filter_candidates(grower, box, candidates_at(sweeper, at.offset, at.count),
                                         candidates_at(sweeper, offset, 0), forked);
            at.offset = offset;
        }
        if (at.count == 0 && !is_owned) {
            continue;
        }
        if (box->child >= 0) {
            SW_ASSERT(top + 2 <= SW_TREE_MAX_DEPTH + 1);
            sweeper->visited[visited++] = at.box;
            stack[top++] = (visit){box->child + 1, at.offset, at.count};
            stack[top++] = (visit){box->child, at.offset, at.count};
            continue;
        }
        prefetch_next_bucket(&grower->tree, ~box->child);
        if (!reserve_claims(sweeper)) {
            return false;
        }
        assign_bucket(grower, sweeper, box, candidates_at(sweeper, at.offset, at.count), forked);
        grower->is_owned[at.box] = pull_bucket(grower, sweeper, box, forked);
    }
    for (int i = 0; i < SW_PENDING_WRITES; i++) {
        replace_pending_write(&sweeper->pending_writes[i], (sw_pending_write){0});
    }
    while (visited > 0) {
        sw_refit(grower, sweeper->visited[--visited]);
    }
    return true;
}

static bool sweep(sw_grower *grower, sw_sweeper *sweeper, int32_t box) {
    visit start = {box, 0, (size_t)(grower->progress.nodes - grower->first_fresh)};
    if (!sweeper->has_fresh_nodes && !list_fresh_nodes(grower, sweeper, start.count)) {
        return false;
    }
    /* Constant arguments, so that each rule gets its own loops. */
    return grower->settings.path_weight > 0 ? sweep_by_rule(grower, sweeper, start, true)
                                            : sweep_by_rule(grower, sweeper, start, false);
}

#endif
