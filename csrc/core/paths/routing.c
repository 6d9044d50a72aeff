#include "paths/routing.h"

#include "paths/shortest_paths.h"

/* The cheapest path from the plant to each point; and the shortest, as far as the kill distance. */
typedef struct {
    sw_path_search search;
    sw_field cheapest, shortest;
    bool *is_wood;
} fields;

static void spread_from(fields *known, const int32_t *points, int32_t count) {
    for (int32_t i = 0; i < count; i++) {
        known->is_wood[points[i]] = true;
        sw_search_start_at(&known->search, points[i], known->cheapest.distances[points[i]]);
    }
    sw_search_spread(&known->search, known->cheapest);
    for (int32_t i = 0; i < count; i++) {
        known->shortest.distances[points[i]] = 0;
        sw_search_start_at(&known->search, points[i], 0);
    }
    sw_search_spread(&known->search, known->shortest);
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

static void grow(const sw_routing *routing, fields *known, int32_t *order, int32_t *grown,
                 int32_t *reached_by) {
    int32_t starts = 0;
    for (int32_t i = 0; i < routing->network.point_count; i++) {
        known->cheapest.distances[i] = routing->start_costs[i];
        known->shortest.distances[i] = INFINITY;
        known->cheapest.previous[i] = -1;
        order[starts] = i;
        starts += routing->start_costs[i] < INFINITY;
    }
    spread_from(known, order, starts);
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
    bool *is_wood = sw_allocate_zeroed(count, sizeof(bool));
    fields known = {
        .cheapest = {sw_allocate_zeroed(count, sizeof(double)), parents, is_wood, INFINITY, false},
        .shortest = {sw_allocate_zeroed(count, sizeof(double)),
                     sw_allocate_zeroed(count, sizeof(int32_t)), NULL, routing->kill_distance,
                     true},
        .is_wood = is_wood,
    };
    sw_status status =
        sw_search_build(&known.search, &routing->network, routing->lengths, routing->costs);
    *grown = 0;
    if (!is_wood || !known.cheapest.distances || !known.shortest.distances ||
        !known.shortest.previous) {
        status = SW_OUT_OF_MEMORY;
    } else if (status == SW_OK) {
        grow(routing, &known, order, grown, reached_by);
    }
    sw_search_release(&known.search);
    free(known.cheapest.distances);
    free(known.shortest.distances);
    free(known.shortest.previous);
    free(is_wood);
    return status;
}
