#include "paths/routing.h"

#include "base/random.h"
#include "base/thread_pool.h"
#include "paths/distance_field.h"
#include "paths/shortest_paths.h"

#include <string.h>

enum { PARALLEL_THRESHOLD = 30000 };

static void price_batch(void *job, size_t begin, size_t end) {
    sw_pricing work = *(sw_pricing *)job;
    for (size_t i = begin; i < end; i++) {
        sw_random random = sw_random_for(work.seed, i);
        double rough = ((sw_uniform(&random) - 0.5) * work.noise + 1) * work.lengths[i];
        work.costs[2 * i] = sw_maxf(work.lengths[i] / 10, (float)(rough - work.biases[i]));
        work.costs[2 * i + 1] = sw_maxf(work.lengths[i] / 10, (float)(rough + work.biases[i]));
    }
}

void sw_price_links(sw_pricing pricing, int32_t count) {
    sw_in_batches(price_batch, &pricing, (size_t)count, SW_PASS_BATCH);
}

/* The cheapest path from the plant to each point; and the shortest, as far as the kill distance. */
typedef struct {
    const sw_routing *routing;
    sw_distance_field cheapest;
    sw_path_search shortest;
    bool *is_wood;
    sw_status statuses[2];
} fields;

static void spread_from(fields *known, const int32_t *points, int32_t count) {
    for (int32_t i = 0; i < count; i++) {
        known->is_wood[points[i]] = true;
        sw_field_add_source(&known->cheapest, points[i], known->cheapest.distances[points[i]]);
        sw_search_add_source(&known->shortest, points[i], 0);
    }
    sw_field_spread(&known->cheapest);
    sw_search_spread(&known->shortest);
}

/* Writes the points from the plant out to the target, scales their costs from the path's start
 * by `path_weight`, and returns their number. */
static int32_t lay_path(fields *known, int32_t target, double path_weight, int32_t *path) {
    int32_t count = 0, start = target;
    for (; !known->is_wood[start]; start = known->cheapest.previous[start]) {
        SW_ASSERT(known->cheapest.previous[start] >= 0);
        count++;
    }
    double *costs = known->cheapest.distances;
    for (int32_t i = count - 1, point = target; i >= 0; point = known->cheapest.previous[point]) {
        path[i--] = point;
        costs[point] = costs[start] + path_weight * (costs[point] - costs[start]);
    }
    return count;
}

static sw_status start_cheapest(fields *known, const sw_routing *routing) {
    sw_status status =
        sw_field_build(&known->cheapest, &routing->network, routing->costs, known->is_wood);
    for (int32_t i = 0; status == SW_OK && i < routing->network.point_count; i++) {
        if (known->is_wood[i]) {
            sw_field_add_source(&known->cheapest, i, routing->start_costs[i]);
        }
    }
    sw_field_spread(&known->cheapest);
    return status;
}

static sw_status start_shortest(fields *known, const sw_routing *routing) {
    sw_status status = sw_search_build(&known->shortest, &routing->network, routing->lengths,
                                       routing->kill_distance);
    for (int32_t i = 0; status == SW_OK && i < routing->network.point_count; i++) {
        if (known->is_wood[i]) {
            sw_search_add_source(&known->shortest, i, 0);
        }
    }
    sw_search_spread(&known->shortest);
    return status;
}

static void start_field(void *job, size_t task, int worker) {
    (void)worker;
    fields *known = job;
    known->statuses[task] = (task == 0 ? start_cheapest : start_shortest)(known, known->routing);
}

static void grow(const sw_routing *routing, fields *known, int32_t *order, int32_t *grown,
                 int32_t *reached_by) {
    for (int32_t i = 0; i < routing->target_count; i++) {
        double cost = known->cheapest.distances[routing->targets[i]];
        reached_by[i] = cost < INFINITY && cost <= routing->reach ? routing->targets[i] : -1;
    }
    for (int32_t i = 0; i < routing->target_count; i++) {
        if (reached_by[i] >= 0 && known->shortest.distances[reached_by[i]] == INFINITY) {
            int32_t count = lay_path(known, reached_by[i], routing->path_weight, order + *grown);
            spread_from(known, order + *grown, count);
            *grown += count;
        }
    }
    for (int32_t i = 0; i < routing->target_count; i++) {
        while (reached_by[i] >= 0 && !known->is_wood[reached_by[i]]) {
            reached_by[i] = known->shortest.previous[reached_by[i]];
        }
    }
}

sw_status sw_route(const sw_routing *routing, int32_t *parents, int32_t *order, int32_t *grown,
                   int32_t *reached_by) {
    size_t count = (size_t)routing->network.point_count;
    fields known = {.routing = routing, .is_wood = sw_allocate(count, sizeof(bool))};
    *grown = 0;
    if (!known.is_wood) {
        return SW_OUT_OF_MEMORY;
    }
    for (size_t i = 0; i < count; i++) {
        known.is_wood[i] = routing->start_costs[i] < INFINITY;
    }
    sw_thread_pool pool = sw_pool_of(routing->network.link_count < PARALLEL_THRESHOLD ? 1 : 0);
    sw_pool_run(&pool, start_field, &known, 2);
    sw_pool_stop(&pool);
    sw_status status = known.statuses[0] == SW_OK ? known.statuses[1] : known.statuses[0];
    if (status == SW_OK) {
        grow(routing, &known, order, grown, reached_by);
        memcpy(parents, known.cheapest.previous, count * sizeof *parents);
    }
    sw_field_release(&known.cheapest);
    sw_search_release(&known.shortest);
    free(known.is_wood);
    return status;
}
