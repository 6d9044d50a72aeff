/* Keeps each attractor's relative neighbourhood: the nodes in reach with no other node between.
 * A new node can only join it or push members out, so old nodes are never looked at again. */
#include "colonize/members.h"

#include <string.h>

enum {
    LONGEST_LIST = 192,
    /* A search for one attractor costs about as much as filtering this many nodes. */
    SEARCH_COST = 64,
    /* In buckets. Fewer are done before a sleeping thread has woken. */
    PARALLEL_THRESHOLD = 16,
    BUCKETS_A_TASK = 4,
};

static const float *position_of(const sw_grower *grower, int32_t node) {
    return &grower->nodes[node].x;
}

static int32_t nearest_of(const sw_grower *grower, const int32_t *nodes, size_t count,
                          const float *point) {
    int32_t nearest = nodes[0];
    float best = INFINITY;
    for (size_t i = 0; i < count; i++) {
        float squared = sw_squared_between(position_of(grower, nodes[i]), point);
        nearest = squared < best ? nodes[i] : nearest;
        best = sw_minf(squared, best);
    }
    return nearest;
}

/* Keeps the nodes that might join a neighbourhood in the box, or push a member out of one. */
static size_t filter(const sw_grower *grower, const sw_box *box, const int32_t *nodes, size_t count,
                     int32_t *kept) {
    float centre[3];
    sw_store(centre, 0, sw_scale(sw_add(sw_load(box->low, 0), sw_load(box->high, 0)), 0.5));
    const float *nearest = position_of(grower, nearest_of(grower, nodes, count, centre));
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++) {
        const float *at = position_of(grower, nodes[i]);
        float gap = sw_squared_gap(box, at);
        bool is_irrelevant = gap >= box->worst_cost && sw_squared_between(nearest, at) < gap &&
                             sw_is_nearer_throughout(box, nearest, at);
        kept[kept_count] = nodes[i];
        kept_count += gap <= grower->reach_squared && !is_irrelevant;
    }
    return kept_count;
}

static bool reserve_lists(sw_venation *venation, size_t needed) {
    int32_t *lists = sw_reserve(venation->lists, &venation->list_capacity, needed, sizeof *lists);
    venation->lists = lists ? lists : venation->lists;
    return lists != NULL;
}

typedef struct {
    sw_grower *grower;
    size_t fresh, update_count, listed, visited;
    bool needs_tree;
    sw_attractor_tree tree; /* of the new nodes */
} sweep;

/* In floats, for one worker. The spare cache line keeps workers apart. */
static size_t scratch_size(const sweep *work) { return SW_SCRATCH_FIELDS * work->fresh + 16; }

static bool plan_update(sweep *work, int32_t box, const int32_t *nodes, size_t count) {
    sw_venation *venation = work->grower->venation;
    count = count > LONGEST_LIST ? 0 : count;
    int32_t *listed = sw_reserve(venation->listed, &venation->listed_capacity, work->listed + count,
                                 sizeof *listed);
    if (!listed) {
        return false;
    }
    venation->listed = listed;
    memcpy(listed + work->listed, nodes, count * sizeof *nodes);
    venation->updates[work->update_count++] = (sw_bucket_update){box, work->listed, count};
    work->listed += count;
    work->needs_tree |= count == 0;
    work->grower->effort += count ? (int64_t)count : 4 * (int64_t)LONGEST_LIST;
    return true;
}

/* Pushes the new nodes down the attractors' tree, to find the buckets that they matter to. */
static bool plan_updates(sweep *work) {
    sw_grower *grower = work->grower;
    sw_venation *venation = grower->venation;
    for (size_t i = 0; i < work->fresh; i++) {
        venation->lists[i] = grower->first_fresh + (int32_t)i;
    }
    size_t most = (size_t)grower->tree.bucket_count * SW_BUCKET_SIZE * SEARCH_COST;
    struct visit {
        int32_t box;
        size_t offset, count;
        size_t most; /* the longest list that is worth filtering */
    } stack[SW_TREE_MAX_DEPTH + 1] = {{0, 0, work->fresh, most}};
    for (int top = work->fresh > 0; top > 0; grower->effort++) {
        struct visit at = stack[--top];
        sw_box *box = &grower->tree.boxes[at.box];
        if (box->worst_cost < 0) {
            continue;
        }
        if (at.count <= at.most || at.count <= (size_t)SW_BUCKET_SIZE * SEARCH_COST / 4) {
            size_t offset = at.offset + at.count;
            if (!reserve_lists(venation, offset + at.count)) {
                return false;
            }
            int32_t *lists = venation->lists;
            at.count = filter(grower, box, lists + at.offset, at.count, lists + offset);
            at.offset = offset;
        }
        if (at.count > 0 && box->child >= 0) {
            venation->visited[work->visited++] = at.box;
            stack[top++] = (struct visit){box->child + 1, at.offset, at.count, at.most / 2};
            stack[top++] = (struct visit){box->child, at.offset, at.count, at.most / 2};
        } else if (at.count > 0 &&
                   !plan_update(work, at.box, venation->lists + at.offset, at.count)) {
            return false;
        }
    }
    return true;
}

static void update_buckets(void *job, size_t task, int worker) {
    const sweep *work = job;
    const sw_venation *venation = work->grower->venation;
    float *scratch = venation->scratch + (size_t)worker * scratch_size(work);
    size_t first = task * BUCKETS_A_TASK;
    for (size_t i = first; i < first + BUCKETS_A_TASK && i < work->update_count; i++) {
        sw_bucket_update update = venation->updates[i];
        sw_box *box = &work->grower->tree.boxes[update.box];
        if (update.count) {
            const int32_t *nodes = venation->listed + update.offset;
            sw_update_from_list(work->grower, box, nodes, update.count, scratch);
        } else {
            sw_update_from_tree(work->grower, box, &work->tree, scratch);
        }
    }
}

sw_status sw_update_neighbourhoods(sw_grower *grower) {
    sw_venation *venation = grower->venation;
    sweep work = {grower, .fresh = (size_t)(grower->progress.nodes - grower->first_fresh)};
    float *scratch = sw_reserve(venation->scratch, &venation->scratch_capacity,
                                (size_t)grower->pool->size * scratch_size(&work), sizeof *scratch);
    venation->scratch = scratch ? scratch : venation->scratch;
    if (!scratch ||
        sw_index_nodes(&venation->index, grower->nodes, grower->progress.nodes) != SW_OK ||
        !reserve_lists(venation, work.fresh) || !plan_updates(&work)) {
        return SW_OUT_OF_MEMORY;
    }
    const sw_node *fresh = grower->nodes + grower->first_fresh;
    sw_status status = work.needs_tree ? sw_tree_of_nodes(&work.tree, fresh, work.fresh) : SW_OK;
    if (status == SW_OK) {
        sw_pool_run(work.update_count >= PARALLEL_THRESHOLD ? grower->pool : NULL, update_buckets,
                    &work, (work.update_count + BUCKETS_A_TASK - 1) / BUCKETS_A_TASK);
    }
    sw_tree_release(&work.tree);
    while (work.visited > 0) {
        sw_tree_refit(&grower->tree, venation->visited[--work.visited]);
    }
    return status;
}
