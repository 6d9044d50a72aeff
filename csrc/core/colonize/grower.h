/* Space colonization (Runions, Lane and Prusinkiewicz 2007), with a fork angle, waves and a stall
 * step. docs/growth.md states the rule. The same input gives the same bits on every kernel and
 * with any number of threads. */
#ifndef SW_GROWER_H
#define SW_GROWER_H

#include "base/processor.h"
#include "spatial/table.h"

typedef enum {
    SW_GROWING,
    SW_ALL_REACHED,
    SW_OUT_OF_REACH,
    SW_NODE_CAP,
    SW_ITERATION_CAP,
} sw_stop;

/* A wave grows toward the first `released` attractors until none is in reach. */
typedef struct {
    int32_t released;
    float kill_distance, influence_distance;
} sw_wave;

enum { SW_MAX_WAVES = 16 };

typedef struct {
    float step;
    float path_weight; /* the cosine of the fork angle; 0 is the plain rule */
    double noise;
    sw_vec tropism;
    /* Where given, these take the place of the three above, and `step` and `path_weight` must be
     * their largest values. They must outlive the grower. */
    sw_table steps, path_weights, tropisms;
    sw_vec plane_normal; /* a unit vector for flat growth, or zero */
    bool is_closed;      /* the last wave is closed venation */
    uint64_t seed;
    int32_t max_nodes, max_iterations;
    int32_t wave_count;
    sw_wave waves[SW_MAX_WAVES];
    sw_kernel kernel;
    int threads; /* the maximum; 0 for one per processor */
} sw_grow_settings;

typedef struct {
    int32_t nodes, iterations, reached, joins;
    sw_stop stop;
} sw_grow_progress;

typedef struct sw_grower sw_grower;

/* Points are finite xyz triples. `root_paths` is the path length that already leads to each root,
 * as the fork angle counts it, and `root_distances` as the tables do.
 * Returns NULL when memory runs out. */
sw_grower *sw_grower_create(const sw_grow_settings *settings, const float *attractors,
                            int32_t attractor_count, const float *roots, const float *root_paths,
                            const float *root_distances, int32_t root_count);
void sw_grower_destroy(sw_grower *grower);

/* Runs at most `iterations`, and returns sooner once about `effort` boxes have been visited.
 * To cancel, stop calling. After a failure, every later call returns the same status. */
sw_status sw_grower_advance(sw_grower *grower, int32_t iterations, int64_t effort);
sw_grow_progress sw_grower_progress(const sw_grower *grower);

/* Copies out what has grown so far: three arrays by node, one by attractor, and pairs of nodes. */
void sw_grower_read(const sw_grower *grower, float *positions, int32_t *parents, int32_t *birth,
                    int32_t *reached_by, int32_t *joins);

#endif
