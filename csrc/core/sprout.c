/* Turns each node's pull into a child, or into a stall step when that child would be useless. */
#include "bits.h"
#include "colony.h"
#include "random.h"

#define NO_DIRECTION 1e-5

/* The same arithmetic as the kernels'. */
static float squared_distance(const sw_bucket *bucket, int slot, sw_node node) {
    float x = bucket->x[slot] - node.x, y = bucket->y[slot] - node.y, z = bucket->z[slot] - node.z;
    return x * x + y * y + z * z;
}

static bool wins(const sw_grower *grower, const sw_bucket *bucket, int slot, sw_node child) {
    float squared = squared_distance(bucket, slot, child);
    float cost = grower->settings.path_weight > 0 ? sqrtf(squared) + child.toll : squared;
    return cost < bucket->cost[slot];
}

static bool wins_any(const sw_grower *grower, const sw_pull *pull, sw_node child) {
    for (int32_t i = pull->claim; i; i = grower->claims[i].next) {
        const sw_bucket *bucket = &grower->cloud.buckets[grower->claims[i].bucket];
        for (uint64_t slots = grower->claims[i].slots; slots; slots &= slots - 1) {
            if (wins(grower, bucket, sw_lowest_bit(slots), child)) {
                return true;
            }
        }
    }
    return false;
}

/* A step of length D wins an attractor at distance r and angle phi if
 * cos phi > w + D (1 - w^2) / 2r, for path weight w. Every r is above the kill distance, and some
 * cos phi is at least their mean. So a mean above this bar needs no look at the attractors.
 * The last term covers rounding. */
static double sure_win_bar(const sw_grower *grower) {
    double step = grower->settings.step, weight = grower->settings.path_weight;
    double kill = sqrt((double)grower->kill_squared);
    return kill < step ? INFINITY : weight + step * (1 - weight * weight) / (2 * kill) + 0.01;
}

sw_vec sw_heading(const sw_grower *grower, int32_t node, sw_vec *mean_pull) {
    const sw_grow_settings *settings = &grower->settings;
    const sw_pull *pull = &grower->pulls[node];
    sw_vec sum = {(double)pull->sum[0], (double)pull->sum[1], (double)pull->sum[2]};
    *mean_pull = sw_scale(sum, 1 / ((double)pull->count * SW_PULL_UNIT));
    sw_vec push = settings->tropism;
    if (settings->noise > 0) {
        sw_random random = sw_random_for(sw_hash(settings->seed, (uint64_t)node),
                                         (uint64_t)grower->progress.iterations);
        push = sw_advance(push, sw_bell_vector(&random), settings->noise);
    }
    sw_vec direction = sw_add(*mean_pull, sw_flatten(push, settings->plane_normal));
    double length = sw_length(direction);
    return sw_scale(direction, length < NO_DIRECTION ? 0 : 1 / length);
}

static bool ordinary_step(const sw_grower *grower, int32_t index, double bar, sw_node *child) {
    sw_vec mean, direction = sw_heading(grower, index, &mean);
    if (sw_dot(direction, direction) == 0) {
        return false;
    }
    *child = sw_step_from(&grower->settings, grower->nodes[index], direction);
    double rounding = 4e-6 * (2 * grower->span + child->toll);
    return (sw_dot(mean, direction) - bar) * grower->settings.step > rounding ||
           wins_any(grower, &grower->pulls[index], *child);
}

typedef struct {
    const sw_bucket *bucket; /* NULL if the node has no attractor left */
    int slot;
} target;

/* Marks the node's attractors within one step as reached, and finds the nearest of the rest. */
static target stall(sw_grower *grower, int32_t index) {
    float step_squared = grower->settings.step * grower->settings.step, nearest = INFINITY;
    target found = {NULL, 0};
    for (int32_t i = grower->pulls[index].claim; i; i = grower->claims[i].next) {
        const sw_bucket *bucket = &grower->cloud.buckets[grower->claims[i].bucket];
        for (uint64_t slots = grower->claims[i].slots; slots; slots &= slots - 1) {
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

/* Put off until all have sprouted, because removal moves the slots that claims point at. */
static void remove_reached(sw_grower *grower) {
    for (int32_t i = 0; i < grower->owned_count; i++) {
        int32_t index = grower->owned_buckets[i];
        for (int slot = grower->cloud.counts[index] - 1; slot >= 0; slot--) {
            if (grower->reached_by[grower->cloud.buckets[index].id[slot]] >= 0) {
                sw_cloud_remove(&grower->cloud, index, slot);
            }
        }
    }
}

sw_status sw_sprout(sw_grower *grower) {
    sw_grow_progress *progress = &grower->progress;
    int32_t reached_before = progress->reached;
    double bar = sure_win_bar(grower);
    for (size_t i = 0; i < grower->pulled_count && progress->nodes < grower->settings.max_nodes;
         i++) {
        int32_t index = grower->pulled[i];
        sw_node child;
        if (!ordinary_step(grower, index, bar, &child)) {
            target aim = stall(grower, index);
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
    for (size_t i = 0; i < grower->pulled_count; i++) {
        grower->pulls[grower->pulled[i]] = (sw_pull){0};
    }
    if (progress->reached > reached_before) {
        remove_reached(grower);
    }
    return SW_OK;
}
