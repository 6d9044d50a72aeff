/* Keeps each attractor's relative neighbourhood: the nodes in reach with no other node between.
 * A new node can only join it or push members out, so old nodes are never looked at again. */
#include "colonize/venation.h"
#include "spatial/neighbours.h"

#include <float.h>

static const float *position_of(const sw_grower *grower, int32_t node) {
    return &grower->nodes[node].x;
}

static bool is_between(const float *point, const float *a, const float *b, float squared) {
    return sw_squared_between(point, a) < squared && sw_squared_between(point, b) < squared;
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

/* `is_nearest` says that no new node is nearer, which often saves the search. */
static void try_add_member(const sw_grower *grower, const float *attractor,
                           sw_neighbourhood *members, int32_t node, bool is_nearest) {
    const float *at = position_of(grower, node);
    float squared = sw_squared_between(at, attractor);
    if (squared > grower->reach_squared) {
        return;
    }
    int32_t parent = grower->lineage[node].parent;
    bool is_blocked =
        parent >= 0 && is_between(position_of(grower, parent), at, attractor, squared);
    for (int32_t i = members->count - 1; i >= 0; i--) {
        const float *member = position_of(grower, members->nodes[i]);
        float theirs = sw_squared_between(member, attractor);
        float apart = sw_squared_between(member, at);
        is_nearest &= squared <= theirs;
        is_blocked |= theirs < squared && apart < squared;
        if (squared < theirs && apart < theirs) {
            members->nodes[i] = members->nodes[--members->count];
        }
    }
    if (!is_blocked && members->count < SW_MAX_NEIGHBOURS &&
        (is_nearest || !sw_has_node_between(&grower->venation->index, at, attractor))) {
        members->nodes[members->count++] = node;
    }
}

static float farthest_member(const sw_grower *grower, const float *attractor,
                             const sw_neighbourhood *members) {
    float farthest = members->count ? FLT_MIN : 0;
    for (int32_t i = 0; i < members->count; i++) {
        const float *member = position_of(grower, members->nodes[i]);
        farthest = sw_maxf(farthest, sw_squared_between(member, attractor));
    }
    return farthest;
}

static void update_bucket(sw_grower *grower, sw_box *box, const int32_t *nodes, size_t count) {
    const sw_bucket *bucket = &grower->tree.buckets[~box->child];
    box->worst_cost = -1;
    for (int slot = 0; slot < grower->tree.counts[~box->child]; slot++) {
        const float *attractor = grower->attractors + 3 * (size_t)bucket->id[slot];
        sw_neighbourhood *members = &grower->venation->neighbourhoods[bucket->id[slot]];
        int32_t nearest = nearest_of(grower, nodes, count, attractor);
        try_add_member(grower, attractor, members, nearest, true);
        float farthest = farthest_member(grower, attractor, members);
        for (size_t i = 0; i < count; i++) {
            const float *at = position_of(grower, nodes[i]);
            float squared = sw_squared_between(at, attractor);
            bool is_irrelevant = squared >= farthest &&
                                 is_between(position_of(grower, nearest), at, attractor, squared);
            if (nodes[i] != nearest && !is_irrelevant) {
                try_add_member(grower, attractor, members, nodes[i], false);
            }
        }
        box->worst_cost = sw_maxf(box->worst_cost, farthest_member(grower, attractor, members));
    }
    grower->effort += (int64_t)count;
}

/* Whether `nearest` is nearer than `candidate` to every point of the box. The difference of the
 * squared distances is linear, so testing one corner is enough. */
static bool is_nearer_throughout(const sw_box *box, const float *nearest, const float *candidate) {
    float corner[3];
    for (int axis = 0; axis < 3; axis++) {
        corner[axis] = candidate[axis] > nearest[axis] ? box->high[axis] : box->low[axis];
    }
    float slack =
        1e-5f * (sw_squared_between(corner, candidate) + sw_squared_between(box->low, box->high));
    return sw_squared_between(corner, nearest) + slack < sw_squared_between(corner, candidate);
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
                             is_nearer_throughout(box, nearest, at);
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

sw_status sw_update_neighbourhoods(sw_grower *grower) {
    sw_venation *venation = grower->venation;
    size_t fresh = (size_t)(grower->progress.nodes - grower->first_fresh), visited = 0;
    if (sw_index_nodes(&venation->index, grower->nodes, grower->progress.nodes) != SW_OK ||
        !reserve_lists(venation, fresh)) {
        return SW_OUT_OF_MEMORY;
    }
    for (size_t i = 0; i < fresh; i++) {
        venation->lists[i] = grower->first_fresh + (int32_t)i;
    }
    struct visit {
        int32_t box;
        size_t offset, count;
    } stack[SW_TREE_MAX_DEPTH + 1] = {{0, 0, fresh}};
    for (int top = fresh > 0; top > 0; grower->effort++) {
        struct visit visit = stack[--top];
        sw_box *box = &grower->tree.boxes[visit.box];
        if (box->worst_cost < 0) {
            continue;
        }
        size_t offset = visit.offset + visit.count;
        if (!reserve_lists(venation, offset + visit.count)) {
            return SW_OUT_OF_MEMORY;
        }
        int32_t *kept = venation->lists + offset;
        size_t count = filter(grower, box, venation->lists + visit.offset, visit.count, kept);
        if (count > 0 && box->child < 0) {
            update_bucket(grower, box, kept, count);
        } else if (count > 0) {
            venation->visited[visited++] = visit.box;
            stack[top++] = (struct visit){box->child + 1, offset, count};
            stack[top++] = (struct visit){box->child, offset, count};
        }
    }
    while (visited > 0) {
        sw_tree_refit(&grower->tree, venation->visited[--visited]);
    }
    return SW_OK;
}
