#include "spatial/neighbours.h"

#include "base/bits.h"
#include "base/thread_pool.h"
#include "simd/baseline.h"

#include <string.h>

static vfloat squared_to_slots(const sw_bucket *bucket, size_t slot, vpoint point) {
    return p_squared(p_sub(p_load(bucket->x, bucket->y, bucket->z, slot), point));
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
        vpoint first = p_all(a[0], a[1], a[2]), second = p_all(b[0], b[1], b[2]);
        vfloat least = v_all(INFINITY);
        for (size_t slot = 0; slot < (size_t)tree->counts[~box->child]; slot += LANES) {
            least = v_min(least, v_max(squared_to_slots(bucket, slot, first),
                                       squared_to_slots(bucket, slot, second)));
        }
        if (v_smallest(least) < squared) {
            return true;
        }
    }
    return false;
}

enum { BLOCK = 2 * LANES, ROOM = 2 * SW_MOST_NEAREST + SW_BUCKET_SIZE + BLOCK };

/* The points that are nearer than `bound`. Of equals, the first that was found ranks first. */
typedef struct {
    float squared[ROOM], bound;
    int32_t ids[ROOM];
    int count, wanted;
} ranking;

/* Sorts them and keeps the wanted number. Counting the nearer ones needs no branch. */
static void keep_nearest(ranking *best) {
    float squared[ROOM];
    int32_t ids[ROOM], places[ROOM];
    unsigned char ties[ROOM] = {0};
    int count = best->count;
    v_store(best->squared + count, v_all(INFINITY));
    v_store(best->squared + count + LANES, v_all(INFINITY));
    memcpy(ids, best->ids, (size_t)count * sizeof *ids);
    for (int first = 0; first < count; first += BLOCK) {
        vfloat low = v_load(best->squared + first), high = v_load(best->squared + first + LANES);
        vint low_places = i_all(0), high_places = i_all(0);
        for (int i = 0; i < count; i++) {
            vfloat other = v_all(best->squared[i]);
            low_places = i_count(v_less(other, low), low_places);
            high_places = i_count(v_less(other, high), high_places);
        }
        v_store(squared + first, low);
        v_store(squared + first + LANES, high);
        i_store(places + first, low_places);
        i_store(places + first + LANES, high_places);
    }
    for (int i = 0; i < count; i++) {
        int place = places[i] + ties[places[i]]++;
        best->squared[place] = squared[i];
        best->ids[place] = ids[i];
    }
    best->count = best->wanted;
    best->bound = best->squared[best->wanted - 1];
}

static void rank_bucket(const sw_bucket *bucket, int count, const float *point, ranking *best) {
    float squared[SW_BUCKET_SIZE], bound = best->bound;
    vpoint at = p_all(point[0], point[1], point[2]);
    uint64_t nearer = 0;
    for (size_t slot = 0; slot < (size_t)count; slot += LANES) {
        vfloat own = squared_to_slots(bucket, slot, at);
        v_store(squared + slot, own);
        nearer |= m_bits(v_less(own, v_all(bound))) << slot;
    }
    if (best->wanted == 1) {
        for (; nearer; nearer &= nearer - 1) {
            int slot = sw_lowest_bit(nearer);
            best->ids[0] = squared[slot] < bound ? bucket->id[slot] : best->ids[0];
            best->bound = bound = sw_minf(squared[slot], bound);
            best->count = 1;
        }
        return;
    }
    int listed = best->count;
    for (; nearer; nearer &= nearer - 1) {
        best->squared[listed] = squared[sw_lowest_bit(nearer)];
        best->ids[listed++] = bucket->id[sw_lowest_bit(nearer)];
    }
    best->count = listed;
    if (listed > 2 * best->wanted || (listed >= best->wanted && bound == INFINITY)) {
        keep_nearest(best);
    }
}

/* Finds only points whose squared distance is under `bound`. Returns whether there were enough. */
static bool find_nearest(const sw_attractor_tree *tree, const float *point, float bound,
                         ranking *best) {
    best->bound = bound;
    best->count = 0;
    int32_t boxes[SW_TREE_MAX_DEPTH + 1];
    float gaps[SW_TREE_MAX_DEPTH + 1];
    boxes[0] = 0;
    gaps[0] = 0;
    for (int top = 1; top > 0;) {
        float gap = gaps[--top];
        int32_t child = tree->boxes[boxes[top]].child;
        while (child >= 0 && gap < best->bound) {
            float first = sw_squared_gap(&tree->boxes[child], point);
            float second = sw_squared_gap(&tree->boxes[child + 1], point);
            boxes[top] = child + (second >= first);
            gaps[top] = sw_maxf(first, second);
            top += gaps[top] < best->bound;
            gap = sw_minf(first, second);
            child = tree->boxes[child + (second < first)].child;
        }
        if (gap < best->bound) {
            rank_bucket(&tree->buckets[~child], tree->counts[~child], point, best);
        }
    }
    if (best->count >= best->wanted && best->wanted > 1) {
        keep_nearest(best);
    }
    return best->count == best->wanted;
}

/* `usual` is a running mean of the last one's squared distance. A guess from it keeps most points
 * out of the ranking, and a wrong guess only costs a second search. */
static void find_with_guess(const sw_attractor_tree *tree, const float *point, int wanted,
                            int32_t *nearest, float *usual) {
    ranking best;
    best.wanted = wanted;
    best.ids[0] = 0;
    float guess = *usual * (1.3f + 3 / (float)wanted);
    if (!(guess > 0 && find_nearest(tree, point, guess, &best))) {
        find_nearest(tree, point, INFINITY, &best);
    }
    /* There are too few only if distances overflow. */
    for (int i = 0; i < wanted; i++) {
        nearest[i] = i < best.count ? best.ids[i] : 0;
    }
    *usual = *usual > 0 ? 0.75f * *usual + 0.25f * best.bound : best.bound;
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
