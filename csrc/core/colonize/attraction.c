/* Splits a sweep across the thread pool, and links each node's claims into a list. */
#include "base/bits.h"
#include "colonize/colony.h"

#include <string.h>

enum {
    /* In boxes visited. A smaller sweep is over before a sleeping thread has woken. */
    PARALLEL_THRESHOLD = 3000,
    VISITS_A_FORKED_NODE = 4,
    PARTS_PER_WORKER = 8,
    MOST_PARTS = PARTS_PER_WORKER * SW_MAX_WORKERS,
};

typedef struct {
    sw_grower *grower;
    sw_sweep *sweep;
    int32_t parts[MOST_PARTS], above[MOST_PARTS]; /* boxes; and their ancestors, parents first */
    size_t part_count, above_count;
} plan;

static sw_sweep *sweep_of(sw_kernel kernel) {
    sw_sweep *sweeps[SW_KERNEL_COUNT] = {
        [SW_KERNEL_PORTABLE] = sw_sweep_portable,
#ifdef SW_HAS_X64_KERNELS
        [SW_KERNEL_AVX2] = sw_sweep_avx2,
        [SW_KERNEL_AVX512] = sw_sweep_avx512,
#elif defined(SW_HAS_NEON_KERNEL)
        [SW_KERNEL_NEON] = sw_sweep_neon,
#endif
    };
    return sweeps[kernel];
}

/* Splits the tree into at most `wanted` subtrees, level by level. */
static void divide(plan *work, size_t wanted) {
    const sw_box *boxes = work->grower->tree.boxes;
    for (size_t count = 0; count < work->part_count && 2 * work->part_count <= wanted;) {
        count = work->part_count;
        for (size_t i = 0; i < count; i++) {
            int32_t box = work->parts[i];
            if (boxes[box].child >= 0 && boxes[box].worst_cost >= 0) {
                work->above[work->above_count++] = box;
                work->parts[i] = boxes[box].child;
                work->parts[work->part_count++] = boxes[box].child + 1;
            }
        }
    }
}

static void sweep_part(void *job, size_t part, int worker) {
    plan *work = job;
    sw_sweeper *sweeper = &work->grower->sweepers[worker];
    sweeper->has_failed |= !work->sweep(work->grower, sweeper, work->parts[part]);
}

static bool append_claims(sw_sweeper *first, const sw_sweeper *other) {
    size_t count = first->claim_count + other->claim_count;
    sw_claim *claims = sw_reserve(first->claims, &first->claim_capacity, count, sizeof *claims);
    if (!claims) {
        return false;
    }
    memcpy(claims + first->claim_count, other->claims, other->claim_count * sizeof *claims);
    first->claims = claims;
    first->claim_count = count;
    return true;
}

/* Summing as they are linked saves a walk along each list, whose end is hard to predict. */
static void link_claims(sw_grower *grower, sw_claim *claims, size_t count) {
    if (count > 1) {
        claims[0].total = (sw_pull){0};
    }
    for (size_t i = 1; i < count; i++) {
        sw_claim *claim = &claims[i];
        int32_t *head = &grower->first_claims[claim->node];
        const sw_pull *rest = &claims[*head].total;
        for (int axis = 0; axis < 3; axis++) {
            claim->total.sum[axis] = rest->sum[axis] + claim->sum[axis];
        }
        claim->total.count = rest->count + sw_count_bits(claim->slots);
        claim->next = *head;
        *head = (int32_t)i;
    }
}

static bool gather(sw_grower *grower, int workers) {
    sw_sweeper *first = grower->sweepers;
    grower->last_sweep_effort = 0;
    for (sw_sweeper *each = first; each < first + workers; each++) {
        grower->progress.reached += each->reached;
        grower->last_sweep_effort += each->effort;
        if (each->has_failed ||
            (each > first && each->claim_count && !append_claims(first, each))) {
            return false;
        }
    }
    grower->effort += grower->last_sweep_effort;
    link_claims(grower, first->claims, first->claim_count);
    return true;
}

sw_status sw_attract(sw_grower *grower) {
    /* Each new node visits some boxes, so many new nodes also predict a large sweep. */
    int64_t fresh = grower->progress.nodes - grower->first_fresh;
    int64_t visits = grower->settings.path_weight > 0 ? VISITS_A_FORKED_NODE : 1;
    int64_t expected = grower->last_sweep_effort + fresh * visits;
    int workers = expected >= PARALLEL_THRESHOLD ? grower->pool->size : 1;
    plan work = {grower, sweep_of(grower->settings.kernel), .part_count = 1};
    divide(&work, workers > 1 ? (size_t)workers * PARTS_PER_WORKER : 1);
    for (int i = 0; i < workers; i++) {
        sw_sweeper *each = &grower->sweepers[i];
        each->claim_count = i == 0; /* there is no claim 0 */
        each->effort = each->reached = 0;
        each->has_fresh_nodes = false;
    }
    sw_pool_run(grower->pool, sweep_part, &work, work.part_count);
    while (work.above_count > 0) {
        sw_refit(grower, work.above[--work.above_count]);
    }
    return gather(grower, workers) ? SW_OK : SW_OUT_OF_MEMORY;
}
