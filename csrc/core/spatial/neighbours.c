#include "spatial/neighbours.h"

#include "base/thread_pool.h"

static float squared_to_slot(const sw_bucket *bucket, int slot, const float *point) {
    float x = bucket->x[slot] - point[0], y = bucket->y[slot] - point[1];
    float z = bucket->z[slot] - point[2];
    return x * x + y * y + z * z;
}

bool sw_tree_has_between(const sw_attractor_tree *tree, const float *a, const float *b) {
    float squared = sw_squared_between(a, b);
    int32_t stack[SW_TREE_MAX_DEPTH + 1];
    stack[0] = 0;
    for (int top = 1; top > 0;) {
        const sw_box *box = &tree->boxes[stack[--top]];
        if (sw_squared_gap(box, a) >= squared || sw_squared_gap(box, b) >= squared) {
            continue;
        }
        if (box->child >= 0) {
            stack[top++] = box->child;
            stack[top++] = box->child + 1;
            continue;
        }
        const sw_bucket *bucket = &tree->buckets[~box->child];
        int found = 0;
        for (int slot = 0; slot < SW_BUCKET_SIZE; slot++) {
            found |= (squared_to_slot(bucket, slot, a) < squared) &
                     (squared_to_slot(bucket, slot, b) < squared);
        }
        if (found) {
            return true;
        }
    }
    return false;
}

static void find_nearest(const sw_attractor_tree *tree, const float *point, int wanted,
                         int32_t *nearest) {
    float best[SW_MOST_NEAREST];
    for (int i = 0; i < SW_MOST_NEAREST; i++) {
        best[i] = INFINITY;
    }
    int32_t stack[SW_TREE_MAX_DEPTH + 1];
    stack[0] = 0;
    for (int top = 1; top > 0;) {
        const sw_box *box = &tree->boxes[stack[--top]];
        if (sw_squared_gap(box, point) >= best[wanted - 1]) {
            continue;
        }
        if (box->child >= 0) {
            const sw_box *pair = &tree->boxes[box->child];
            bool second_is_nearer = sw_squared_gap(pair + 1, point) < sw_squared_gap(pair, point);
            stack[top++] = box->child + !second_is_nearer;
            stack[top++] = box->child + second_is_nearer;
            continue;
        }
        const sw_bucket *bucket = &tree->buckets[~box->child];
        for (int slot = 0; slot < tree->counts[~box->child]; slot++) {
            float squared = squared_to_slot(bucket, slot, point);
            if (squared >= best[wanted - 1]) {
                continue;
            }
            int place = wanted - 1;
            for (; place > 0 && squared < best[place - 1]; place--) {
                best[place] = best[place - 1];
                nearest[place] = nearest[place - 1];
            }
            best[place] = squared;
            nearest[place] = bucket->id[slot];
        }
    }
}

typedef struct {
    const sw_attractor_tree *tree;
    const float *queries;
    int wanted;
    int32_t *nearest;
} search;

static void find_batch(void *job, size_t begin, size_t end) {
    const search *work = job;
    for (size_t i = begin; i < end; i++) {
        find_nearest(work->tree, work->queries + 3 * i, work->wanted,
                     work->nearest + (size_t)work->wanted * i);
    }
}

sw_status sw_nearest_points(const float *points, int32_t count, const float *queries,
                            int32_t query_count, int wanted, int32_t *nearest) {
    sw_attractor_tree tree;
    sw_status status = sw_tree_build(&tree, points, count, NULL, 0);
    if (status == SW_OK) {
        sw_in_batches(find_batch, &(search){&tree, queries, wanted, nearest}, (size_t)query_count,
                      SW_QUERY_BATCH);
    }
    sw_tree_release(&tree);
    return status;
}
