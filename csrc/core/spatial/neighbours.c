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

/* The nearest points so far, in order. Of equals, the first that was found comes first. */
typedef struct {
    float squared[SW_MOST_NEAREST];
    int32_t *ids;
    int wanted;
} ranking;

static void rank_bucket(const sw_bucket *bucket, int count, const float *point, ranking *best) {
    float squared[SW_BUCKET_SIZE];
    for (int first = 0; first < count; first += 4) {
        for (int slot = first; slot < first + 4; slot++) {
            squared[slot] = squared_to_slot(bucket, slot, point);
        }
    }
    /* Listing them without a branch first saves most mispredictions. */
    int nearer[SW_BUCKET_SIZE], nearer_count = 0, last = best->wanted - 1;
    for (int slot = 0; slot < count; slot++) {
        nearer[nearer_count] = slot;
        nearer_count += squared[slot] < best->squared[last];
    }
    for (int i = 0; i < nearer_count; i++) {
        float own = squared[nearer[i]];
        if (own >= best->squared[last]) {
            continue;
        }
        int place = last;
        for (; place > 0 && own < best->squared[place - 1]; place--) {
            best->squared[place] = best->squared[place - 1];
            best->ids[place] = best->ids[place - 1];
        }
        best->squared[place] = own;
        best->ids[place] = bucket->id[nearer[i]];
    }
}

/* Finds only points whose squared distance is under `bound`. Returns whether there were enough. */
static bool find_nearest(const sw_attractor_tree *tree, const float *point, float bound,
                         ranking *best) {
    for (int i = 0; i < best->wanted; i++) {
        best->squared[i] = bound;
    }
    const float *farthest = &best->squared[best->wanted - 1];
    struct visit {
        int32_t box;
        float gap;
    } stack[SW_TREE_MAX_DEPTH + 1];
    stack[0] = (struct visit){0, 0};
    for (int top = 1; top > 0;) {
        struct visit visit = stack[--top];
        if (visit.gap >= *farthest) {
            continue;
        }
        int32_t child = tree->boxes[visit.box].child;
        if (child < 0) {
            rank_bucket(&tree->buckets[~child], tree->counts[~child], point, best);
            continue;
        }
        struct visit pair[2] = {{child, sw_squared_gap(&tree->boxes[child], point)},
                                {child + 1, sw_squared_gap(&tree->boxes[child + 1], point)}};
        bool second_is_nearer = pair[1].gap < pair[0].gap;
        stack[top++] = pair[!second_is_nearer];
        stack[top++] = pair[second_is_nearer];
    }
    return *farthest < bound;
}

/* `usual` is a running mean of the last one's squared distance. A guess from it keeps most points
 * out of the ranking, and a wrong guess only costs a second search. */
static void find_with_guess(const sw_attractor_tree *tree, const float *point, int wanted,
                            int32_t *nearest, float *usual) {
    ranking best = {.ids = nearest, .wanted = wanted};
    float guess = *usual * (1.3f + 3 / (float)wanted);
    if (!(guess > 0 && find_nearest(tree, point, guess, &best))) {
        find_nearest(tree, point, INFINITY, &best);
    }
    float found = best.squared[wanted - 1];
    *usual = *usual > 0 ? 0.75f * *usual + 0.25f * found : found;
}

typedef struct {
    const sw_attractor_tree *tree;
    const float *queries;
    int wanted;
    int32_t *nearest;
} search;

static void find_batch(void *job, size_t begin, size_t end) {
    const search *work = job;
    float usual = 0;
    for (size_t i = begin; i < end; i++) {
        find_with_guess(work->tree, work->queries + 3 * i, work->wanted,
                        work->nearest + (size_t)work->wanted * i, &usual);
    }
}

/* For the tree's own points: bucket by bucket, each search finds its boxes in the cache. */
static void find_by_bucket(void *job, size_t begin, size_t end) {
    const search *work = job;
    float usual = 0;
    for (size_t bucket = begin; bucket < end; bucket++) {
        for (int slot = 0; slot < work->tree->counts[bucket]; slot++) {
            size_t i = (size_t)work->tree->buckets[bucket].id[slot];
            find_with_guess(work->tree, work->queries + 3 * i, work->wanted,
                            work->nearest + (size_t)work->wanted * i, &usual);
        }
    }
}

sw_status sw_nearest_points(const float *points, int32_t count, const float *queries,
                            int32_t query_count, int wanted, int32_t *nearest) {
    sw_attractor_tree tree;
    sw_status status = sw_tree_build(&tree, points, count, NULL, 0);
    search work = {&tree, queries, wanted, nearest};
    if (status == SW_OK && queries == points && query_count == count) {
        sw_in_batches(find_by_bucket, &work, (size_t)tree.bucket_count,
                      SW_QUERY_BATCH / SW_BUCKET_SIZE);
    } else if (status == SW_OK) {
        sw_in_batches(find_batch, &work, (size_t)query_count, SW_QUERY_BATCH);
    }
    sw_tree_release(&tree);
    return status;
}
