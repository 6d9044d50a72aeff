/* Turns each node's pull into a child, or into a stall step when that child would be useless. */
#include "base/bits.h"
#include "base/random.h"
#include "colonize/colony.h"

#define NO_DIRECTION 1e-5
#define STALLED (-1.0f) /* as a child's path_cost */

enum { BATCH = 512 };

static const sw_claim *claim_at(const sw_grower *grower, int32_t index) {
    return index ? &grower->sweepers[0].claims[index] : NULL;
}

static const sw_claim *first_claim(const sw_grower *grower, int32_t node) {
    return claim_at(grower, grower->first_claims[node]);
}

/* The same arithmetic as the kernels'. */
static float squared_distance(const sw_bucket *bucket, int slot, sw_node node) {
    float x = bucket->x[slot] - node.x, y = bucket->y[slot] - node.y, z = bucket->z[slot] - node.z;
    return x * x + y * y + z * z;
}

static bool wins(const sw_grower *grower, const sw_bucket *bucket, int slot, sw_node child) {
    float squared = squared_distance(bucket, slot, child);
    float cost = grower->settings.path_weight > 0 ? sqrtf(squared) + child.path_cost : squared;
    return cost < bucket->cost[slot];
}

static bool wins_any(const sw_grower *grower, int32_t node, sw_node child) {
    for (const sw_claim *claim = first_claim(grower, node); claim;
         claim = claim_at(grower, claim->next)) {
        const sw_bucket *bucket = &grower->tree.buckets[claim->bucket];
        for (uint64_t slots = claim->slots; slots; slots &= slots - 1) {
            if (wins(grower, bucket, sw_lowest_bit(slots), child)) {
                return true;
            }
        }
    }
    return false;
}

/* A step of length D wins an attractor at distance r and angle phi if
 * cos phi > w + D (1 - w^2) / 2r, for path weight w. Every r is above the kill distance, and some
 * cos phi is at least their mean. So a mean above this threshold needs no per-attractor test.
 * The last term covers rounding. */
static double sure_win_threshold(const sw_grower *grower) {
    double step = grower->settings.step, weight = grower->settings.path_weight;
    double kill = sqrt((double)grower->kill_squared);
    bool is_unsure = kill < step || sw_has_tables(&grower->settings);
    return is_unsure ? INFINITY : weight + step * (1 - weight * weight) / (2 * kill) + 0.01;
}

sw_vec sw_heading(const sw_grower *grower, int32_t node, sw_pull pull, sw_vec *mean_pull) {
    const sw_grow_settings *settings = &grower->settings;
    sw_vec sum = {(double)pull.sum[0], (double)pull.sum[1], (double)pull.sum[2]};
    *mean_pull = sw_scale(sum, 1 / ((double)pull.count * SW_PULL_UNIT));
    sw_vec push = settings->tropism;
    if (settings->tropisms.values) {
        sw_place place = sw_place_of(grower, node);
        push = sw_table_at(&settings->tropisms, &place);
    }
    if (settings->noise > 0) {
        sw_random random = sw_random_for(sw_hash(settings->seed, (uint64_t)node),
                                         (uint64_t)grower->progress.iterations);
        push = sw_advance(push, sw_bell_vector(&random), settings->noise);
    }
    sw_vec direction = sw_add(*mean_pull, sw_flatten(push, settings->plane_normal));
    double length = sw_length(direction);
    return sw_scale(direction, length < NO_DIRECTION ? 0 : 1 / length);
}

/* Writes the children of a batch of the pulled nodes after the last node. Three short loops let
 * the processor overlap their long chains of square roots and divisions. */
static void take_ordinary_steps(void *job, size_t batch, int worker) {
    (void)worker;
    const sw_grower *grower = job;
    const int32_t *pulled = grower->pulled + batch * BATCH;
    size_t count = grower->pulled_count - batch * BATCH;
    count = count < BATCH ? count : BATCH;
    sw_node *children = grower->nodes + grower->progress.nodes + batch * BATCH;
    sw_pull pulls[BATCH];
    bool is_sure[BATCH];
    double threshold = sure_win_threshold(grower);
    for (size_t i = 0; i < count; i++) {
        pulls[i] = first_claim(grower, pulled[i])->total;
    }
    for (size_t i = 0; i < count; i++) {
        sw_vec mean, direction = sw_heading(grower, pulled[i], pulls[i], &mean);
        children[i] = sw_step_from(grower, pulled[i], direction);
        double rounding = 4e-6 * (2 * grower->span + children[i].path_cost);
        is_sure[i] = (sw_dot(mean, direction) - threshold) * grower->settings.step > rounding;
    }
    for (size_t i = 0; i < count; i++) { /* a step with no direction wins nothing */
        if (!is_sure[i] && !wins_any(grower, pulled[i], children[i])) {
            children[i].path_cost = STALLED;
        }
    }
}

typedef struct {
    const sw_bucket *bucket; /* NULL if the node has no attractor left */
    int slot;
} target;

/* Marks the node's attractors within one step as reached, and finds the nearest of the rest. */
static target stall(sw_grower *grower, int32_t index) {
    float step = sw_local(grower, &grower->settings.steps, index, grower->settings.step);
    float step_squared = step * step, nearest = INFINITY;
    target found = {NULL, 0};
    for (const sw_claim *claim = first_claim(grower, index); claim;
         claim = claim_at(grower, claim->next)) {
        const sw_bucket *bucket = &grower->tree.buckets[claim->bucket];
        for (uint64_t slots = claim->slots; slots; slots &= slots - 1) {
            int slot = sw_lowest_bit(slots);
            float squared = squared_distance(bucket, slot, grower->nodes[index]);
            if (squared <= step_squared) {
                sw_mark_reached(grower, bucket->id[slot], index);
            } else if (!found.bucket || squared < nearest ||
                       (squared == nearest && bucket->id[slot] < found.bucket->id[found.slot])) {
                nearest = squared;
                found = (target){bucket, slot};
            }
        }
    }
    return found;
}

/* Deferred until all nodes have sprouted, because removal moves the slots that claims point at. */
static void remove_reached(sw_grower *grower, int32_t node) {
    for (const sw_claim *claim = first_claim(grower, node); claim;
         claim = claim_at(grower, claim->next)) {
        for (int slot = grower->tree.counts[claim->bucket] - 1; slot >= 0; slot--) {
            if (grower->reached_by[grower->tree.buckets[claim->bucket].id[slot]] >= 0) {
                sw_tree_remove(&grower->tree, claim->bucket, slot);
            }
        }
    }
}

sw_status sw_sprout(sw_grower *grower) {
    sw_grow_progress *progress = &grower->progress;
    size_t count = grower->pulled_count;
    sw_pool_run(count >= 4 * (size_t)BATCH ? grower->pool : NULL, take_ordinary_steps, grower,
                (count + BATCH - 1) / BATCH);
    const sw_node *children = grower->nodes + progress->nodes;
    for (size_t i = 0; i < count && progress->nodes < grower->settings.max_nodes; i++) {
        int32_t index = grower->pulled[i], reached_before = progress->reached;
        sw_node child = children[i];
        if (child.path_cost == STALLED) {
            target aim = stall(grower, index);
            grower->pulled[i] = progress->reached > reached_before ? ~index : index;
            if (!aim.bucket) {
                continue;
            }
            child = sw_step_toward(grower, index, aim.bucket->id[aim.slot]);
            if (!wins(grower, aim.bucket, aim.slot, child)) {
                return SW_STEP_TOO_SMALL;
            }
        }
        sw_add_child(grower, index, child);
    }
    for (size_t i = 0; i < count; i++) {
        if (grower->pulled[i] < 0) { /* marked above: it reached some attractors */
            grower->pulled[i] = ~grower->pulled[i];
            remove_reached(grower, grower->pulled[i]);
        }
        grower->first_claims[grower->pulled[i]] = 0;
    }
    return SW_OK;
}
