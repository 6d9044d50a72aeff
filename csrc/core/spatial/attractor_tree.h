/* The attractors in a k-d tree whose buckets are laid out for vector instructions.
 * Each attractor caches the node that it pulls, and that node's cost. */
#ifndef SW_ATTRACTOR_TREE_H
#define SW_ATTRACTOR_TREE_H

#include "base/base.h"

enum { SW_BUCKET_SIZE = 64, SW_TREE_MAX_DEPTH = 80 };

/* Slots past a bucket's count are infinitely far away, have no owner and a negative cost. */
typedef struct {
    float x[SW_BUCKET_SIZE], y[SW_BUCKET_SIZE], z[SW_BUCKET_SIZE];
    float cost[SW_BUCKET_SIZE];
    int32_t owner[SW_BUCKET_SIZE];
    int32_t id[SW_BUCKET_SIZE];
} sw_bucket;

typedef struct {
    float low[3];
    float worst_cost; /* negative when the box is empty */
    float high[3];
    int32_t child; /* boxes child and child + 1, or, if negative, bucket ~child */
} sw_box;

typedef struct {
    sw_box *boxes; /* the first holds everything; children come after their parent */
    sw_bucket *buckets;
    int32_t *counts; /* per bucket */
    int32_t box_count, bucket_count;
    void *bucket_memory;
} sw_attractor_tree;

/* Indexes those of the first `count` points whose `reached_by` is negative (all, if it is NULL).
 * Release the tree afterwards, whatever the status. */
sw_status sw_tree_build(sw_attractor_tree *tree, const float *points, int32_t count,
                        const int32_t *reached_by, float initial_cost);
void sw_tree_release(sw_attractor_tree *tree);

static inline void sw_clear_slot(sw_bucket *bucket, int slot) {
    bucket->x[slot] = bucket->y[slot] = bucket->z[slot] = INFINITY;
    bucket->cost[slot] = -1;
    bucket->owner[slot] = -1;
}

static inline void sw_move_slot(sw_bucket *bucket, int from, int to) {
    bucket->x[to] = bucket->x[from];
    bucket->y[to] = bucket->y[from];
    bucket->z[to] = bucket->z[from];
    bucket->cost[to] = bucket->cost[from];
    bucket->owner[to] = bucket->owner[from];
    bucket->id[to] = bucket->id[from];
    sw_clear_slot(bucket, from);
}

/* Drops one attractor by moving the bucket's last into its slot. */
static inline void sw_tree_remove(sw_attractor_tree *tree, int32_t bucket, int slot) {
    SW_ASSERT(0 <= slot && slot < tree->counts[bucket]);
    sw_move_slot(&tree->buckets[bucket], --tree->counts[bucket], slot);
}

/* Fits an inner box round its two children. */
static inline void sw_tree_refit(sw_attractor_tree *tree, int32_t index) {
    sw_box *box = &tree->boxes[index];
    SW_ASSERT(index < box->child && box->child + 1 < tree->box_count);
    const sw_box *a = &tree->boxes[box->child], *b = a + 1;
    for (int axis = 0; axis < 3; axis++) {
        box->low[axis] = sw_minf(a->low[axis], b->low[axis]);
        box->high[axis] = sw_maxf(a->high[axis], b->high[axis]);
    }
    box->worst_cost = sw_maxf(a->worst_cost, b->worst_cost);
}

#endif
