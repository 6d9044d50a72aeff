#include "spatial/attractor_tree.h"

#include "base/bits.h"
#include "base/hints.h"

enum {
    SPLIT_SAMPLES = 16,
    /* Deeper ranges are halved by count, so 2^31 points still fit in SW_TREE_MAX_DEPTH. */
    SPATIAL_DEPTH = 48,
};

typedef struct {
    float at[3];
    int32_t id;
} entry;

typedef struct {
    int32_t box, begin, end, depth;
} range;

/* Splits the entries at the mean of their widest axis, estimated from a sample. Unlike a median
 * this takes one pass, and it separates far-apart clusters. Returns the size of the low part. */
static int32_t partition(entry *entries, int32_t count) {
    double mean[3] = {0}, spread[3] = {0};
    size_t stride = (size_t)count / SPLIT_SAMPLES;
    for (size_t i = 0; i < SPLIT_SAMPLES; i++) {
        for (int axis = 0; axis < 3; axis++) {
            double offset = entries[i * stride].at[axis] - entries[0].at[axis];
            mean[axis] += offset / SPLIT_SAMPLES;
            spread[axis] += offset * offset / SPLIT_SAMPLES;
        }
    }
    int widest = 0;
    for (int axis = 0; axis < 3; axis++) {
        spread[axis] -= mean[axis] * mean[axis];
        widest = spread[axis] > spread[widest] ? axis : widest;
    }
    float pivot = (float)(entries[0].at[widest] + mean[widest]);
    int32_t low = 0;
    /* Comparing a block before moving any of it avoids mispredictions and waits on stores. */
    for (int32_t first = 0; first < count; first += 64) {
        entry *block = entries + first;
        uint64_t lows = 0;
        for (int32_t i = count - first < 64 ? count - first : 64; i-- > 0;) {
            lows = 2 * lows + (block[i].at[widest] < pivot);
        }
        for (; lows; lows &= lows - 1) {
            entry moved = block[sw_lowest_bit(lows)];
            block[sw_lowest_bit(lows)] = entries[low];
            entries[low++] = moved;
        }
    }
    return low > 0 && low < count ? low : count / 2;
}

/* Makes the boxes. A bucket's box is left holding ~(its number of entries); `order` lists those
 * boxes in the order of the entries. */
static sw_status split(sw_attractor_tree *tree, entry *entries, int32_t count, int32_t **order) {
    size_t box_capacity = 0, order_capacity = 0;
    range stack[SW_TREE_MAX_DEPTH + 1] = {{0, 0, count, 0}};
    tree->box_count = 1;
    for (int top = 1; top > 0;) {
        range part = stack[--top];
        int32_t size = part.end - part.begin;
        sw_box *boxes =
            sw_reserve(tree->boxes, &box_capacity, (size_t)tree->box_count, sizeof *boxes);
        if (!boxes) {
            return SW_OUT_OF_MEMORY;
        }
        tree->boxes = boxes;
        if (size <= SW_BUCKET_SIZE) {
            int32_t *grown =
                sw_reserve(*order, &order_capacity, (size_t)tree->bucket_count + 1, sizeof *grown);
            if (!grown) {
                return SW_OUT_OF_MEMORY;
            }
            *order = grown;
            grown[tree->bucket_count++] = part.box;
            boxes[part.box].child = ~size;
            continue;
        }
        int32_t low = part.depth < SPATIAL_DEPTH ? partition(entries + part.begin, size) : size / 2;
        int32_t child = tree->box_count;
        tree->box_count += 2;
        boxes[part.box].child = child;
        stack[top++] = (range){child + 1, part.begin + low, part.end, part.depth + 1};
        stack[top++] = (range){child, part.begin, part.begin + low, part.depth + 1};
    }
    return SW_OK;
}

static sw_box fill_bucket(sw_bucket *bucket, const entry *entries, int count, float cost) {
    sw_box box = {
        {INFINITY, INFINITY, INFINITY}, count ? cost : -1, {-INFINITY, -INFINITY, -INFINITY}, 0};
    for (int slot = 0; slot < SW_BUCKET_SIZE; slot++) {
        sw_clear_slot(bucket, slot);
    }
    for (int slot = 0; slot < count; slot++) {
        const float *at = entries[slot].at;
        bucket->x[slot] = at[0];
        bucket->y[slot] = at[1];
        bucket->z[slot] = at[2];
        bucket->cost[slot] = cost;
        bucket->id[slot] = entries[slot].id;
        for (int axis = 0; axis < 3; axis++) {
            box.low[axis] = sw_minf(box.low[axis], at[axis]);
            box.high[axis] = sw_maxf(box.high[axis], at[axis]);
        }
    }
    return box;
}

static sw_status fill(sw_attractor_tree *tree, const entry *entries, const int32_t *order,
                      float cost) {
    tree->bucket_memory = sw_allocate_large((size_t)tree->bucket_count + 1, sizeof(sw_bucket));
    tree->counts = sw_allocate((size_t)tree->bucket_count, sizeof(int32_t));
    if (!tree->bucket_memory || !tree->counts) {
        return SW_OUT_OF_MEMORY;
    }
    tree->buckets = sw_next_cache_line(tree->bucket_memory);
    for (int32_t i = 0; i < tree->bucket_count; i++) {
        sw_box *box = &tree->boxes[order[i]];
        tree->counts[i] = ~box->child;
        *box = fill_bucket(&tree->buckets[i], entries, tree->counts[i], cost);
        box->child = ~i;
        entries += tree->counts[i];
    }
    for (int32_t i = tree->box_count - 1; i >= 0; i--) {
        if (tree->boxes[i].child >= 0) {
            sw_tree_refit(tree, i);
        }
    }
    return SW_OK;
}

sw_status sw_tree_build(sw_attractor_tree *tree, const float *points, int32_t count,
                        const int32_t *reached_by, float initial_cost) {
    *tree = (sw_attractor_tree){0};
    entry *entries = sw_allocate_large((size_t)count, sizeof *entries);
    if (!entries) {
        return SW_OUT_OF_MEMORY;
    }
    int32_t live = 0;
    for (int32_t i = 0; i < count; i++) {
        if (!reached_by || reached_by[i] < 0) {
            const float *at = points + 3 * (size_t)i;
            entries[live++] = (entry){{at[0], at[1], at[2]}, i};
        }
    }
    int32_t *order = NULL;
    sw_status status = split(tree, entries, live, &order);
    if (status == SW_OK) {
        status = fill(tree, entries, order, initial_cost);
    }
    free(order);
    free(entries);
    return status;
}

void sw_tree_release(sw_attractor_tree *tree) {
    free(tree->boxes);
    free(tree->bucket_memory);
    free(tree->counts);
    *tree = (sw_attractor_tree){0};
}
