/* The grower: its memory, its waves and the order of an iteration's phases. */
#include "base/hints.h"
#include "colonize/colony.h"
#include "colonize/venation.h"

#include <string.h>

static bool reserve_nodes(sw_grower *grower, size_t needed) {
    if (grower->nodes && needed <= grower->node_capacity) {
        return true;
    }
    size_t capacity = needed + needed / 2;
    sw_node *nodes = sw_reallocate_large(grower->nodes, capacity, sizeof *nodes);
    grower->nodes = nodes ? nodes : grower->nodes;
    sw_lineage *lineage = sw_reallocate_large(grower->lineage, capacity, sizeof *lineage);
    grower->lineage = lineage ? lineage : grower->lineage;
    int32_t *claims = sw_reallocate_large(grower->first_claims, capacity, sizeof *claims);
    grower->first_claims = claims ? claims : grower->first_claims;
    if (!nodes || !lineage || !claims) {
        return false;
    }
    if (sw_has_tables(&grower->settings)) {
        float *distances = sw_reallocate_large(grower->distances, capacity, sizeof *distances);
        if (!distances) {
            return false;
        }
        grower->distances = distances;
    }
    grower->node_capacity = capacity;
    return true;
}

static double farthest_from_zero(const float *points, int32_t count) {
    int32_t largest = 0; /* magnitudes sort like their bits, and an integer loop is vectorised */
    for (size_t i = 0; i < 3 * (size_t)count; i++) {
        int32_t bits;
        memcpy(&bits, points + i, sizeof bits);
        largest = (bits & INT32_MAX) > largest ? bits & INT32_MAX : largest;
    }
    float size;
    memcpy(&size, &largest, sizeof size);
    return size * sqrt(3.0);
}

sw_grower *sw_grower_create(const sw_grow_settings *settings, const float *attractors,
                            int32_t attractor_count, const float *roots, const float *root_paths,
                            const float *root_distances, int32_t root_count) {
    sw_grower *grower = sw_allocate_zeroed(1, sizeof *grower);
    if (!grower) {
        return NULL;
    }
    grower->settings = *settings;
    size_t count = (size_t)attractor_count;
    grower->attractors = sw_allocate_large(count, 3 * sizeof(float));
    grower->reached_by = sw_allocate_large(count, sizeof(int32_t));
    if (!grower->attractors || !grower->reached_by ||
        !reserve_nodes(grower, (size_t)root_count + count / 2)) {
        sw_grower_destroy(grower);
        return NULL;
    }
    grower->settings.threads = sw_pool_size(settings->threads);
    grower->attractor_count = attractor_count;
    memcpy(grower->attractors, attractors, count * 3 * sizeof(float));
    memset(grower->reached_by, 0xFF, count * sizeof(int32_t));
    for (size_t i = 0; i < (size_t)root_count; i++) {
        grower->nodes[i] = (sw_node){roots[3 * i], roots[3 * i + 1], roots[3 * i + 2], 0};
        if (grower->distances) {
            grower->distances[i] = root_distances[i];
        }
        grower->nodes[i].path_cost = root_paths[i] * sw_local(grower, &settings->path_weights,
                                                              (int32_t)i, settings->path_weight);
        grower->lineage[i] = (sw_lineage){-1, 0};
        grower->first_claims[i] = 0;
    }
    grower->progress.nodes = root_count;
    grower->span = fmax(farthest_from_zero(attractors, attractor_count),
                        farthest_from_zero(roots, root_count));
    return grower;
}

static void close_wave(sw_grower *grower) {
    sw_close_venation(grower);
    sw_tree_release(&grower->tree);
    free(grower->is_owned);
    grower->is_owned = NULL;
}

void sw_grower_destroy(sw_grower *grower) {
    if (!grower) {
        return;
    }
    close_wave(grower);
    free(grower->attractors);
    free(grower->reached_by);
    free(grower->nodes);
    free(grower->lineage);
    free(grower->first_claims);
    free(grower->distances);
    free(grower->pulled);
    for (int i = 0; i < SW_MAX_WORKERS; i++) {
        free(grower->sweepers[i].claims);
        free(grower->sweepers[i].candidate_memory);
        free(grower->sweepers[i].visited);
    }
    free(grower->joins);
    free(grower);
}

/* Reach differs between waves, so each rebuilds the k-d tree and treats every node as new. */
static sw_status open_wave(sw_grower *grower) {
    sw_wave wave = grower->settings.waves[grower->wave];
    grower->kill_squared = wave.kill_distance * wave.kill_distance;
    grower->reach_squared = wave.influence_distance * wave.influence_distance;
    /* Under the plain rule the reach needs no test of its own: it is the cost to beat. */
    float cost = grower->settings.path_weight > 0
                     ? INFINITY
                     : nextafterf(sw_maxf(grower->reach_squared, grower->kill_squared), INFINITY);
    bool is_closed = grower->settings.is_closed && grower->wave == grower->settings.wave_count - 1;
    sw_attractor_tree *tree = &grower->tree;
    sw_status status = sw_tree_build(tree, grower->attractors, wave.released, grower->reached_by,
                                     is_closed ? 0 : cost);
    status = status == SW_OK && is_closed ? sw_open_venation(grower) : status;
    if (status != SW_OK) {
        return status;
    }
    grower->is_owned = sw_allocate_zeroed((size_t)tree->box_count, sizeof(bool));
    grower->first_fresh = 0;
    grower->effort += wave.released;
    return grower->is_owned ? SW_OK : SW_OUT_OF_MEMORY;
}

/* Only a new node can take an attractor, so the pulled nodes are among the last iteration's and
 * the new ones. Filtering those two lists keeps them in order with no sorting. */
static sw_status list_pulled(sw_grower *grower) {
    size_t most = grower->pulled_count + (size_t)(grower->progress.nodes - grower->first_fresh);
    int32_t *pulled = sw_reserve(grower->pulled, &grower->pulled_capacity, most, sizeof *pulled);
    if (!pulled) {
        return SW_OUT_OF_MEMORY;
    }
    size_t count = 0;
    for (size_t i = 0; i < grower->pulled_count; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): realloc kept the old list */
        pulled[count] = pulled[i];
        count += grower->first_claims[pulled[i]] > 0;
    }
    for (int32_t node = grower->first_fresh; node < grower->progress.nodes; node++) {
        pulled[count] = node;
        count += grower->first_claims[node] > 0;
    }
    grower->pulled = pulled;
    grower->pulled_count = count;
    grower->first_fresh = grower->progress.nodes;
    return SW_OK;
}

static sw_status attract(sw_grower *grower) {
    return grower->venation ? sw_attract_closed(grower) : sw_attract(grower);
}

static sw_status iterate(sw_grower *grower) {
    sw_grow_progress *progress = &grower->progress;
    sw_status status = grower->tree.boxes ? SW_OK : open_wave(grower);
    status = status == SW_OK ? attract(grower) : status;
    status = status == SW_OK ? list_pulled(grower) : status;
    if (status != SW_OK) {
        return status;
    }
    if (grower->pulled_count == 0) {
        close_wave(grower);
        if (++grower->wave == grower->settings.wave_count) {
            bool all = progress->reached == grower->attractor_count;
            progress->stop = all ? SW_ALL_REACHED : SW_OUT_OF_REACH;
        }
    } else if (progress->nodes >= grower->settings.max_nodes) {
        progress->stop = SW_NODE_CAP;
    } else if (progress->iterations >= grower->settings.max_iterations) {
        progress->stop = SW_ITERATION_CAP;
    } else if (!reserve_nodes(grower, (size_t)progress->nodes + grower->pulled_count)) {
        status = SW_OUT_OF_MEMORY;
    } else {
        progress->iterations++;
        status = grower->venation ? sw_sprout_closed(grower) : sw_sprout(grower);
    }
    return status;
}

sw_status sw_grower_advance(sw_grower *grower, int32_t iterations, int64_t effort) {
    int32_t first = grower->progress.iterations;
    sw_thread_pool pool = sw_pool_of(grower->settings.threads);
    grower->pool = &pool;
    grower->effort = 0;
    while (grower->status == SW_OK && grower->progress.stop == SW_GROWING &&
           grower->progress.iterations - first < iterations && grower->effort < effort) {
        grower->status = iterate(grower);
    }
    sw_pool_stop(&pool);
    grower->pool = NULL;
    return grower->status;
}

sw_grow_progress sw_grower_progress(const sw_grower *grower) { return grower->progress; }

void sw_grower_read(const sw_grower *grower, float *positions, int32_t *parents, int32_t *birth,
                    int32_t *reached_by, int32_t *joins) {
    for (size_t i = 0; i < (size_t)grower->progress.nodes; i++) {
        sw_store(positions, i, sw_node_position(grower->nodes[i]));
        parents[i] = grower->lineage[i].parent;
        birth[i] = grower->lineage[i].birth;
    }
    memcpy(reached_by, grower->reached_by, (size_t)grower->attractor_count * sizeof(int32_t));
    if (grower->joins) {
        memcpy(joins, grower->joins, 2 * (size_t)grower->progress.joins * sizeof(int32_t));
    }
}
