/* The order of a neighbourhood's members decides that of the joins. So the nearest new node is
 * always tried first, and then the others by index, leaving out only those that change nothing. */
#include "colonize/members.h"

#include <float.h>
#include <string.h>

enum { MOST_BLOCKERS = 32 };

/* New nodes, laid out so that the compiler vectorises the loops over them. */
typedef struct {
    float *restrict x, *restrict y, *restrict z;
    float *restrict squared; /* from the attractor in hand */
    int32_t *restrict node, *restrict may_matter;
    size_t count;
} node_list;

static node_list empty_list(const sw_grower *grower, float *scratch) {
    size_t room = (size_t)(grower->progress.nodes - grower->first_fresh);
    int32_t *ints = (int32_t *)(scratch + 4 * room);
    return (node_list){
        scratch, scratch + room, scratch + 2 * room, scratch + 3 * room, ints, ints + room, 0};
}

static const float *position_of(const sw_grower *grower, int32_t node) {
    return &grower->nodes[node].x;
}

static void read_positions(const sw_grower *grower, node_list list) {
    for (size_t i = 0; i < list.count; i++) {
        sw_node node = grower->nodes[list.node[i]];
        list.x[i] = node.x;
        list.y[i] = node.y;
        list.z[i] = node.z;
    }
}

static inline float squared_to(node_list list, size_t i, sw_node point) {
    float x = list.x[i] - point.x, y = list.y[i] - point.y, z = list.z[i] - point.z;
    return x * x + y * y + z * z;
}

static bool is_between(const float *point, const float *a, const float *b, float squared) {
    return sw_squared_between(point, a) < squared && sw_squared_between(point, b) < squared;
}

static bool is_blocked_in_list(node_list list, sw_node node, float squared) {
    int found = 0;
    for (size_t i = 0; i < list.count; i++) {
        found |= (list.squared[i] < squared) & (squared_to(list, i, node) < squared);
    }
    return found;
}

/* `is_nearest` says that no new node is nearer, which often saves the search. */
static void try_add_member(const sw_grower *grower, const float *attractor,
                           sw_neighbourhood *members, node_list list, size_t place,
                           bool is_nearest) {
    int32_t node = list.node[place];
    const float *at = position_of(grower, node);
    float squared = list.squared[place];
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
        (is_nearest || !(is_blocked_in_list(list, grower->nodes[node], squared) ||
                         sw_has_node_between(&grower->venation->index, at, attractor)))) {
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

/* Fills in the squared distances, and returns the place of the first smallest. */
static size_t measure(node_list list, sw_node attractor) {
    int32_t least = INT32_MAX; /* they sort like their bits, and an integer loop is vectorised */
    for (size_t i = 0; i < list.count; i++) {
        float squared = list.squared[i] = squared_to(list, i, attractor);
        int32_t bits;
        memcpy(&bits, &squared, sizeof bits);
        least = bits < least ? bits : least;
    }
    float smallest;
    memcpy(&smallest, &least, sizeof smallest);
    size_t place = 0;
    while (place + 1 < list.count && list.squared[place] != smallest) {
        place++;
    }
    return place;
}

/* Marks the nodes that could push a member out, or that the nearest does not block. Counts them. */
static int32_t mark(node_list list, sw_node nearest, float least, float farthest) {
    int32_t count = 0;
    for (size_t i = 0; i < list.count; i++) {
        float squared = list.squared[i];
        count += list.may_matter[i] =
            (squared < farthest) | (squared <= least) | (squared <= squared_to(list, i, nearest));
    }
    return count;
}

/* Returns the squared distance to the farthest member. */
static float update_members(const sw_grower *grower, int32_t id, node_list list) {
    const float *attractor = grower->attractors + 3 * (size_t)id;
    sw_neighbourhood *members = &grower->venation->neighbourhoods[id];
    if (list.count == 0) {
        return farthest_member(grower, attractor, members);
    }
    size_t nearest = measure(list, (sw_node){attractor[0], attractor[1], attractor[2], 0});
    try_add_member(grower, attractor, members, list, nearest, true);
    float farthest = farthest_member(grower, attractor, members);
    if (mark(list, grower->nodes[list.node[nearest]], list.squared[nearest], farthest) == 1) {
        return farthest;
    }
    for (size_t i = 0; i < list.count; i++) {
        if (list.may_matter[i] && i != nearest) {
            try_add_member(grower, attractor, members, list, i, false);
        }
    }
    return farthest_member(grower, attractor, members);
}

void sw_update_from_list(const sw_grower *grower, sw_box *box, const int32_t *nodes, size_t count,
                         float *scratch) {
    node_list list = empty_list(grower, scratch);
    list.count = count;
    memcpy(list.node, nodes, count * sizeof *nodes);
    read_positions(grower, list);
    float worst = -1;
    for (int slot = 0; slot < grower->tree.counts[~box->child]; slot++) {
        int32_t id = grower->tree.buckets[~box->child].id[slot];
        worst = sw_maxf(worst, update_members(grower, id, list));
    }
    box->worst_cost = worst;
}

/* Nodes round an attractor: first its members, and then new nodes that none before them blocks. */
typedef struct {
    const float *attractor;
    sw_node nodes[MOST_BLOCKERS];
    float squared[MOST_BLOCKERS];
    int member_count, count;
    float least; /* the squared distance to the nearest new node so far */
} surroundings;

static void add_blocker(surroundings *around, sw_node node) {
    if (around->count < MOST_BLOCKERS) {
        around->squared[around->count] = sw_squared_between(&node.x, around->attractor);
        around->nodes[around->count++] = node;
    }
}

static bool may_matter(const surroundings *around, const sw_box *box, float gap) {
    for (int i = 0; i < around->member_count; i++) {
        if (gap < around->squared[i] &&
            sw_squared_gap(box, &around->nodes[i].x) < around->squared[i]) {
            return true;
        }
    }
    for (int i = 0; i < around->count && gap > around->least; i++) {
        if (around->squared[i] < gap &&
            sw_is_nearer_throughout(box, &around->nodes[i].x, around->attractor)) {
            return false;
        }
    }
    return true;
}

/* Adds to the list the bucket's nodes that may matter, nearest first, so that they block others. */
static void search_bucket(const sw_grower *grower, surroundings *around, sw_bucket *bucket,
                          int count, node_list *found) {
    float squared[SW_BUCKET_SIZE];
    int32_t is_open[SW_BUCKET_SIZE], is_kept[SW_BUCKET_SIZE] = {0};
    node_list slots = {.x = bucket->x, .y = bucket->y, .z = bucket->z};
    sw_node attractor = {around->attractor[0], around->attractor[1], around->attractor[2], 0};
    for (size_t slot = 0; slot < SW_BUCKET_SIZE; slot++) {
        squared[slot] = squared_to(slots, slot, attractor);
        is_open[slot] = (squared[slot] <= grower->reach_squared) & ((int)slot < count);
    }
    for (int tested = 0;;) {
        for (; tested < around->count; tested++) {
            float theirs = around->squared[tested];
            int32_t is_member = tested < around->member_count;
            for (size_t slot = 0; slot < SW_BUCKET_SIZE; slot++) {
                float own = squared[slot], apart = squared_to(slots, slot, around->nodes[tested]);
                is_open[slot] &= (own <= theirs) | (own <= apart);
                is_kept[slot] |= is_member & (own < theirs) & (apart < theirs); /* pushes it out */
            }
        }
        int nearest = -1;
        for (int slot = 0; slot < count; slot++) {
            nearest =
                is_open[slot] && (nearest < 0 || squared[slot] < squared[nearest]) ? slot : nearest;
        }
        if (nearest < 0) {
            break;
        }
        is_open[nearest] = 0;
        is_kept[nearest] = 1;
        add_blocker(around, grower->nodes[grower->first_fresh + bucket->id[nearest]]);
    }
    for (int slot = 0; slot < count; slot++) {
        if (is_kept[slot] || squared[slot] <= around->least) {
            around->least = sw_minf(around->least, squared[slot]);
            found->node[found->count++] = grower->first_fresh + bucket->id[slot];
        }
    }
}

static int by_index(const void *a, const void *b) {
    return *(const int32_t *)a - *(const int32_t *)b;
}

static node_list search(const sw_grower *grower, const sw_attractor_tree *fresh, int32_t id,
                        node_list found) {
    const sw_neighbourhood *members = &grower->venation->neighbourhoods[id];
    const float *attractor = grower->attractors + 3 * (size_t)id;
    surroundings around = {attractor, .member_count = members->count, .least = INFINITY};
    for (int32_t i = 0; i < members->count; i++) {
        add_blocker(&around, grower->nodes[members->nodes[i]]);
    }
    int32_t stack[SW_TREE_MAX_DEPTH + 1];
    stack[0] = 0;
    for (int top = 1; top > 0;) {
        const sw_box *box = &fresh->boxes[stack[--top]];
        float gap = sw_squared_gap(box, attractor);
        if (gap > grower->reach_squared || !may_matter(&around, box, gap)) {
            continue;
        }
        if (box->child < 0) {
            search_bucket(grower, &around, &fresh->buckets[~box->child], fresh->counts[~box->child],
                          &found);
            continue;
        }
        const sw_box *pair = &fresh->boxes[box->child];
        bool second_is_nearer =
            sw_squared_gap(pair + 1, attractor) < sw_squared_gap(pair, attractor);
        stack[top++] = box->child + !second_is_nearer;
        stack[top++] = box->child + second_is_nearer;
    }
    qsort(found.node, found.count, sizeof *found.node, by_index);
    read_positions(grower, found);
    return found;
}

void sw_update_from_tree(const sw_grower *grower, sw_box *box, const sw_attractor_tree *fresh,
                         float *scratch) {
    float worst = -1;
    for (int slot = 0; slot < grower->tree.counts[~box->child]; slot++) {
        int32_t id = grower->tree.buckets[~box->child].id[slot];
        node_list found = search(grower, fresh, id, empty_list(grower, scratch));
        worst = sw_maxf(worst, update_members(grower, id, found));
    }
    box->worst_cost = worst;
}
