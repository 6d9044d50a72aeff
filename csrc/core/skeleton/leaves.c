#include "skeleton/leaves.h"

#include "base/quaternion.h"
#include "base/random.h"
#include "base/thread_pool.h"

enum { MAX_SEGMENTS_BACK = 256, LEAVES_A_BATCH = 4096 };

typedef struct {
    int32_t node;
    sw_vec at, direction;
} seat;

static double segment_length(const sw_twigs *twigs, int32_t node) {
    int32_t parent = twigs->parents[node] < 0 ? node : twigs->parents[node];
    return sw_length(
        sw_sub(sw_load(twigs->positions, (size_t)node), sw_load(twigs->positions, (size_t)parent)));
}

static seat walk_back(const sw_twigs *twigs, int32_t node, double distance) {
    for (int steps = 0;; steps++) {
        int32_t parent = twigs->parents[node];
        sw_vec end = sw_load(twigs->positions, (size_t)node);
        if (parent < 0) {
            return (seat){node, end, {0, 0, 1}};
        }
        sw_vec segment = sw_sub(end, sw_load(twigs->positions, (size_t)parent));
        double length = sw_length(segment);
        bool is_last =
            steps == MAX_SEGMENTS_BACK || twigs->parents[parent] < 0 || twigs->bare[parent] != 0;
        if (distance <= length || is_last) {
            sw_vec direction = length > 0 ? sw_scale(segment, 1 / length) : (sw_vec){0, 0, 1};
            double back = distance <= length ? distance : length > 0 ? fmod(distance, length) : 0;
            return (seat){node, sw_advance(end, direction, -back), direction};
        }
        distance -= length;
        node = parent;
    }
}

typedef struct {
    const sw_leaf_settings *settings;
    const sw_twigs *twigs;
    sw_leaves leaves;
} placing;

static void place_batch(void *job, size_t first, size_t last) {
    const placing *work = job;
    const sw_leaf_settings *settings = work->settings;
    const sw_twigs *twigs = work->twigs;
    sw_leaves leaves = work->leaves;
    double forward = cos(settings->splay), sideways = sin(settings->splay);
    sw_vec up = {0, 0, 1};
    for (size_t i = first; i < last; i++) {
        sw_random random = sw_random_for(sw_hash(settings->seed, (uint32_t)leaves.keys[i]),
                                         (uint32_t)leaves.ranks[i]);
        bool is_terminal = leaves.ranks[i] == 0;
        int32_t end = leaves.nodes[i];
        double spread = twigs->lights ? segment_length(twigs, end) : settings->spread;
        double back = sw_uniform(&random) * spread;
        seat spot = walk_back(twigs, end, is_terminal ? 0 : back);
        sw_vec side = sw_perpendicular(sw_bell_vector(&random), spot.direction);
        sw_vec stray = sw_scale(sw_bell_vector(&random), settings->jitter);
        sw_vec blade = sw_advance(sw_scale(spot.direction, is_terminal ? 1 : forward), side,
                                  is_terminal ? 0.3 * sideways : sideways);
        sw_vec upper = sw_sub(spot.direction, side);
        if (settings->faces_light) { /* the sky is open above, and on the crown's outside */
            sw_vec outward = sw_unit_or(sw_sub(spot.at, settings->crown_centre), up);
            upper = sw_unit_or(sw_advance(settings->light, outward, 0.7), up);
            upper = twigs->lights ? sw_load(twigs->lights, (size_t)end) : upper;
            blade = sw_advance(blade, upper, -0.7 * sw_dot(blade, upper));
        }
        blade = sw_unit_or(sw_advance(sw_unit_or(blade, side), up, -settings->hang), side);
        upper = sw_perpendicular(sw_add(upper, stray), blade);
        if (twigs->normals) { /* nearly flat on the surface, and never leaning into it */
            sw_vec normal = sw_unit_or(sw_load(twigs->normals, (size_t)spot.node), upper);
            blade = sw_advance(sw_perpendicular(blade, normal), normal, 0.2 + 0.5 * fabs(stray.x));
            blade = sw_unit_or(blade, side);
            upper = sw_perpendicular(sw_advance(normal, stray, 0.5), blade);
        }
        leaves.nodes[i] = spot.node;
        sw_store_quaternion(leaves.rotations + 4 * i, sw_cross(blade, upper), blade, upper);
        for (size_t draw = 0; draw < SW_LEAF_DRAWS; draw++) {
            leaves.draws[SW_LEAF_DRAWS * i + draw] =
                (float)(sw_random_bits(&random) >> 40) * 0x1p-24f;
        }
        sw_store(leaves.positions, i,
                 sw_advance(spot.at, sw_bell_vector(&random), settings->cloud / 2));
    }
}

void sw_place_leaves(const sw_leaf_settings *settings, const sw_twigs *twigs, sw_leaves leaves) {
    sw_in_batches(place_batch, &(placing){settings, twigs, leaves}, (size_t)leaves.count,
                  LEAVES_A_BATCH);
}
