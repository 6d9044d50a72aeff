/* The grower's state, shared by an iteration's two phases: attraction and sprouting. */
#ifndef SW_COLONY_H
#define SW_COLONY_H

#include "base/thread_pool.h"
#include "colonize/grower.h"
#include "spatial/attractor_tree.h"

/* Pulls are summed as integers, so the order of the sum cannot change the result. */
#define SW_PULL_UNIT 1048576.0f

typedef struct {
    float x, y, z;
    float path_cost; /* path weight times the path length from the root; part of every cost */
} sw_node;

typedef struct {
    int32_t parent, birth;
} sw_lineage;

typedef struct {
    int64_t sum[3], count;
} sw_pull;

/* The attractors of one bucket that pull one node. */
typedef struct {
    uint64_t slots;
    int32_t sum[3];
    int32_t node, bucket;
    int32_t next;  /* the node's next claim; 0 ends the list */
    sw_pull total; /* of this claim and the rest of the list */
} sw_claim;

/* A write to `reached_by`, delayed while its cache line is prefetched. Writing at once would stall
 * every later store. */
typedef struct {
    int32_t *entry; /* NULL if there is none */
    int32_t node;
} sw_pending_write;

enum { SW_PENDING_WRITES = 16 };

/* One worker's part of a sweep. */
typedef struct {
    float *candidates; /* a stack of node lists, the new nodes first */
    void *candidate_memory;
    size_t candidate_capacity;
    int32_t *visited; /* the inner boxes that it entered */
    size_t visited_capacity;
    sw_claim *claims;
    size_t claim_count, claim_capacity;
    sw_pending_write pending_writes[SW_PENDING_WRITES];
    int64_t effort;
    int32_t reached;
    bool has_fresh_nodes, has_failed;
    char apart[64]; /* padding against false sharing with the next worker */
} sw_sweeper;

typedef struct sw_venation sw_venation;

struct sw_grower {
    sw_grow_settings settings;
    sw_grow_progress progress;
    sw_status status;
    int64_t effort;

    float *attractors;
    int32_t *reached_by;
    int32_t attractor_count;
    double span; /* no root or attractor is farther than this from zero */

    int32_t wave;
    float kill_squared, reach_squared;
    sw_attractor_tree tree;
    bool *is_owned; /* by box: does an attractor in it pull a node? */

    sw_node *nodes;
    sw_lineage *lineage;
    int32_t *first_claims; /* by node; all zero between iterations */
    float *distances;      /* by node, from the root; NULL unless a table needs them */
    size_t node_capacity;
    int32_t first_fresh; /* nodes from here on are new: not yet tested against the attractors */

    int32_t *pulled; /* the nodes that sprout in this iteration, ascending */
    size_t pulled_count, pulled_capacity;
    sw_sweeper sweepers[SW_MAX_WORKERS]; /* the first ends up with all the claims */
    int64_t last_sweep_effort;
    sw_thread_pool *pool; /* only while it advances */

    sw_venation *venation; /* NULL unless this wave is closed */
    int32_t *joins;
    size_t join_capacity;
};

/* Tests the new nodes against the attractors, drops reached attractors, and lists the claims. */
sw_status sw_attract(sw_grower *grower);

/* The same for one box; each kernel has a version. Returns false if memory runs out. */
typedef bool sw_sweep(sw_grower *grower, sw_sweeper *sweeper, int32_t box);
sw_sweep sw_sweep_portable, sw_sweep_avx2, sw_sweep_avx512, sw_sweep_neon;

static inline void sw_refit(sw_grower *grower, int32_t box) {
    const bool *children = grower->is_owned + grower->tree.boxes[box].child;
    grower->is_owned[box] = children[0] | children[1];
    sw_tree_refit(&grower->tree, box);
}

/* Gives each pulled node its child, and drops the claims. There must be room for the children. */
sw_status sw_sprout(sw_grower *grower);

/* The unit direction of a pulled node's ordinary step, or zero if it has none. */
sw_vec sw_heading(const sw_grower *grower, int32_t node, sw_pull pull, sw_vec *mean_pull);

static inline sw_vec sw_node_position(sw_node node) { return (sw_vec){node.x, node.y, node.z}; }

static inline bool sw_has_tables(const sw_grow_settings *settings) {
    return settings->steps.values || settings->path_weights.values || settings->tropisms.values;
}

static inline sw_place sw_place_of(const sw_grower *grower, int32_t node) {
    sw_node at = grower->nodes[node];
    return (sw_place){{at.x, at.y, at.z, grower->distances ? grower->distances[node] : 0}};
}

/* A setting at a node. */
static inline float sw_local(const sw_grower *grower, const sw_table *table, int32_t node,
                             float plain) {
    if (!table->values) {
        return plain;
    }
    sw_place place = sw_place_of(grower, node);
    return (float)sw_table_at(table, &place).x;
}

static inline sw_node sw_step_from(const sw_grower *grower, int32_t index, sw_vec direction) {
    const sw_grow_settings *settings = &grower->settings;
    float step = sw_local(grower, &settings->steps, index, settings->step);
    float weight = sw_local(grower, &settings->path_weights, index, settings->path_weight);
    sw_node node = grower->nodes[index];
    sw_vec at = sw_advance(sw_node_position(node), direction, step);
    return (sw_node){(float)at.x, (float)at.y, (float)at.z, node.path_cost + weight * step};
}

static inline sw_node sw_step_toward(const sw_grower *grower, int32_t node, int32_t attractor) {
    sw_vec goal = sw_load(grower->attractors, (size_t)attractor);
    sw_vec offset = sw_sub(goal, sw_node_position(grower->nodes[node]));
    return sw_step_from(grower, node, sw_scale(offset, 1 / sw_length(offset)));
}

static inline void sw_add_child(sw_grower *grower, int32_t parent, sw_node child) {
    int32_t index = grower->progress.nodes++;
    SW_ASSERT(0 <= parent && parent < index && (size_t)index < grower->node_capacity);
    grower->nodes[index] = child;
    grower->lineage[index] = (sw_lineage){parent, grower->progress.iterations};
    grower->first_claims[index] = 0;
    if (grower->distances) {
        sw_vec segment = sw_sub(sw_node_position(child), sw_node_position(grower->nodes[parent]));
        grower->distances[index] = grower->distances[parent] + (float)sw_length(segment);
    }
}

static inline void sw_mark_reached(sw_grower *grower, int32_t attractor, int32_t node) {
    SW_ASSERT(grower->reached_by[attractor] < 0 && node < grower->progress.nodes);
    grower->reached_by[attractor] = node;
    grower->progress.reached++;
}

#endif
