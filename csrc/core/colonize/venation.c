#include "colonize/venation.h"

#include "spatial/neighbours.h"

#include <string.h>

/* In kill distances: a loop must be this long, and a join this far along its vein from the last. */
#define SHORTEST_LOOP 4.0f
#define JOIN_GAP 0.5f
#define MOST_STEPS_WALKED 1000.0f

sw_status sw_open_venation(sw_grower *grower) {
    /* A node that is within a step can come no nearer. */
    grower->kill_squared =
        sw_maxf(grower->kill_squared, grower->settings.step * grower->settings.step);
    grower->reach_squared = sw_maxf(grower->reach_squared, grower->kill_squared);
    sw_venation *venation = grower->venation = sw_allocate_zeroed(1, sizeof *venation);
    if (venation) {
        venation->neighbourhoods =
            sw_allocate_zeroed((size_t)grower->attractor_count, sizeof(sw_neighbourhood));
        venation->visited = sw_allocate((size_t)grower->tree.box_count, sizeof(int32_t));
        venation->updates =
            sw_allocate((size_t)grower->tree.bucket_count, sizeof(sw_bucket_update));
    }
    return venation && venation->neighbourhoods && venation->visited && venation->updates
               ? SW_OK
               : SW_OUT_OF_MEMORY;
}

void sw_close_venation(sw_grower *grower) {
    sw_venation *venation = grower->venation;
    if (venation) {
        sw_node_index_release(&venation->index);
        free(venation->neighbourhoods);
        free(venation->lists);
        free(venation->updates);
        free(venation->listed);
        free(venation->scratch);
        free(venation->ties);
        free(venation->visited);
        free(venation->veins);
        free(venation);
        grower->venation = NULL;
    }
}

static float squared_to(const sw_grower *grower, sw_node node, int32_t attractor) {
    return sw_squared_between(&node.x, grower->attractors + 3 * (size_t)attractor);
}

static int steps_in(const sw_grower *grower, float kill_distances) {
    float steps = kill_distances * sqrtf(grower->kill_squared) / grower->settings.step;
    return (int)ceilf(sw_minf(steps, MOST_STEPS_WALKED));
}

static bool have_recent_ancestor(const sw_grower *grower, int32_t a, int32_t b) {
    for (int steps = steps_in(grower, SHORTEST_LOOP); steps > 0 && a != b; steps--) {
        int32_t *younger = a > b ? &a : &b;
        *younger = grower->lineage[*younger].parent;
        if (*younger < 0) {
            return false;
        }
    }
    return a == b;
}

static bool has_just_joined(const sw_grower *grower, int32_t node) {
    for (int steps = steps_in(grower, JOIN_GAP); steps >= 0 && node >= 0; steps--) {
        if (grower->venation->veins[node].is_joined) {
            return true;
        }
        node = grower->lineage[node].parent;
    }
    return false;
}

/* Joins the veins that have reached an attractor to the nearest of them. */
static sw_status join(sw_grower *grower, const sw_neighbourhood *arrived, int32_t nearest) {
    sw_vein *veins = grower->venation->veins;
    bool is_taken = has_just_joined(grower, nearest);
    for (int32_t i = 0; i < arrived->count; i++) {
        int32_t other = arrived->nodes[i];
        if ((is_taken && has_just_joined(grower, other)) ||
            have_recent_ancestor(grower, other, nearest)) {
            continue;
        }
        size_t count = (size_t)grower->progress.joins;
        int32_t *joins =
            sw_reserve(grower->joins, &grower->join_capacity, 2 * count + 2, sizeof *joins);
        if (!joins) {
            return SW_OUT_OF_MEMORY;
        }
        grower->joins = joins;
        grower->progress.joins++;
        joins[2 * count] = other;
        joins[2 * count + 1] = nearest;
        veins[other].is_joined = veins[nearest].is_joined = true;
    }
    return SW_OK;
}

/* Pulls the neighbours that are beyond the kill distance. There must be room for their ties.
 * If there are none, returns the nearest neighbour, and otherwise -1. */
static int32_t pull_neighbours(sw_grower *grower, int32_t attractor) {
    sw_venation *venation = grower->venation;
    const sw_neighbourhood *members = &venation->neighbourhoods[attractor];
    size_t ties_before = venation->tie_count;
    int32_t nearest = -1;
    float best = INFINITY;
    for (int32_t i = 0; i < members->count; i++) {
        int32_t node = members->nodes[i];
        float squared = squared_to(grower, grower->nodes[node], attractor);
        if (squared < best || (squared == best && node < nearest)) {
            best = squared;
            nearest = node;
        }
        if (squared > grower->kill_squared) {
            const float *from = &grower->nodes[node].x;
            const float *to = grower->attractors + 3 * (size_t)attractor;
            float scale = SW_PULL_UNIT / sqrtf(squared);
            for (int axis = 0; axis < 3; axis++) {
                venation->veins[node].pull.sum[axis] += (int32_t)((to[axis] - from[axis]) * scale);
            }
            venation->veins[node].pull.count++;
            grower->first_claims[node] = 1; /* which lists it as pulled */
            venation->ties[venation->tie_count++] = (sw_tie){node, attractor};
        }
    }
    return venation->tie_count == ties_before ? nearest : -1;
}

static sw_status pull_bucket(sw_grower *grower, sw_box *box) {
    sw_venation *venation = grower->venation;
    size_t needed = venation->tie_count + (size_t)SW_BUCKET_SIZE * SW_MAX_NEIGHBOURS;
    sw_tie *ties = sw_reserve(venation->ties, &venation->tie_capacity, needed, sizeof *ties);
    venation->ties = ties ? ties : venation->ties;
    sw_status status = ties ? SW_OK : SW_OUT_OF_MEMORY;
    int32_t index = ~box->child;
    for (int slot = grower->tree.counts[index] - 1; slot >= 0 && status == SW_OK; slot--) {
        int32_t attractor = grower->tree.buckets[index].id[slot];
        int32_t nearest = pull_neighbours(grower, attractor);
        if (nearest >= 0) {
            sw_mark_reached(grower, attractor, nearest);
            sw_tree_remove(&grower->tree, index, slot);
            status = join(grower, &venation->neighbourhoods[attractor], nearest);
        }
    }
    box->worst_cost = grower->tree.counts[index] ? box->worst_cost : -1;
    return status;
}

static sw_status add_fresh_veins(sw_grower *grower) {
    sw_venation *venation = grower->venation;
    size_t count = (size_t)grower->progress.nodes;
    sw_vein *veins = sw_reserve(venation->veins, &venation->vein_capacity, count, sizeof *veins);
    if (!veins) {
        return SW_OUT_OF_MEMORY;
    }
    memset(veins + venation->vein_count, 0, (count - venation->vein_count) * sizeof *veins);
    venation->veins = veins;
    venation->vein_count = count;
    return SW_OK;
}

sw_status sw_attract_closed(sw_grower *grower) {
    sw_status status = add_fresh_veins(grower);
    status = status == SW_OK ? sw_update_neighbourhoods(grower) : status;
    grower->venation->tie_count = 0;
    for (int32_t i = 0; i < grower->tree.box_count && status == SW_OK; i++) {
        sw_box *box = &grower->tree.boxes[i];
        status = box->child < 0 && box->worst_cost > 0 ? pull_bucket(grower, box) : SW_OK;
    }
    grower->effort += (int64_t)grower->venation->tie_count;
    return status;
}

typedef struct {
    float nearest_squared;
    int32_t nearest;
    bool is_useful;
} step_check;

/* A step is useful if the child takes its parent's place in some neighbourhood. */
static void evaluate_steps(const sw_grower *grower, const sw_node *children, step_check *checks) {
    for (size_t i = 0; i < grower->venation->tie_count; i++) {
        sw_tie tie = grower->venation->ties[i];
        int32_t place = grower->first_claims[tie.node];
        step_check *own = &checks[place];
        sw_node node = grower->nodes[tie.node];
        float squared = squared_to(grower, node, tie.attractor);
        own->is_useful |= squared_to(grower, children[place], tie.attractor) < squared &&
                          sw_squared_between(&node.x, &children[place].x) < squared;
        if (own->nearest_squared == 0 || squared < own->nearest_squared ||
            (squared == own->nearest_squared && tie.attractor < own->nearest)) {
            own->nearest_squared = squared;
            own->nearest = tie.attractor;
        }
    }
}

sw_status sw_sprout_closed(sw_grower *grower) {
    step_check *checks = sw_allocate_zeroed(grower->pulled_count, sizeof *checks);
    if (!checks) {
        return SW_OUT_OF_MEMORY;
    }
    sw_grow_progress *progress = &grower->progress;
    sw_node *children = grower->nodes + progress->nodes;
    for (size_t i = 0; i < grower->pulled_count; i++) {
        int32_t index = grower->pulled[i];
        sw_pull *pull = &grower->venation->veins[index].pull;
        sw_vec mean, direction = sw_heading(grower, index, *pull, &mean);
        children[i] = sw_step_from(grower, index, direction);
        *pull = (sw_pull){0};
        grower->first_claims[index] = (int32_t)i; /* reused as an index by `evaluate_steps` */
    }
    evaluate_steps(grower, children, checks);
    sw_status status = SW_OK;
    for (size_t i = 0; i < grower->pulled_count; i++) {
        int32_t index = grower->pulled[i];
        grower->first_claims[index] = 0;
        if (!checks[i].is_useful) {
            children[i] = sw_step_toward(grower, index, checks[i].nearest);
            if (squared_to(grower, children[i], checks[i].nearest) >= checks[i].nearest_squared) {
                status = SW_STEP_TOO_SMALL;
            }
        }
        if (progress->nodes < grower->settings.max_nodes) {
            sw_add_child(grower, index, children[i]);
        }
    }
    free(checks);
    return status;
}
