#include "ways.h"

sw_status sw_ways_build(sw_ways *ways, const sw_network *network, const float *lengths,
                        const float *costs) {
    size_t points = (size_t)network->point_count, ends = 2 * (size_t)network->link_count;
    *ways = (sw_ways){sw_allocate_zeroed(points + 2, sizeof(int32_t)),
                      sw_allocate_zeroed(ends, sizeof(sw_exit)),
                      sw_allocate(points + ends, sizeof(sw_arrival)), 0};
    if (!ways->firsts || !ways->exits || !ways->queue) {
        return SW_OUT_OF_MEMORY;
    }
    for (size_t end = 0; end < ends; end++) {
        ways->firsts[network->links[end] + 2]++;
    }
    for (size_t i = 2; i < points + 2; i++) {
        ways->firsts[i] += ways->firsts[i - 1];
    }
    for (size_t end = 0; end < ends; end++) {
        ways->exits[ways->firsts[network->links[end] + 1]++] = (sw_exit){
            network->links[end ^ 1], lengths[end / 2], costs ? costs[end] : lengths[end / 2]};
    }
    return SW_OK;
}

void sw_ways_release(sw_ways *ways) {
    free(ways->firsts);
    free(ways->exits);
    free(ways->queue);
}

void sw_ways_start_at(sw_ways *ways, int32_t point, double distance) {
    size_t place = ways->queued++;
    for (; place > 0 && distance < ways->queue[(place - 1) / 2].distance; place = (place - 1) / 2) {
        ways->queue[place] = ways->queue[(place - 1) / 2];
    }
    ways->queue[place] = (sw_arrival){distance, point};
}

static sw_arrival take_nearest(sw_ways *ways) {
    sw_arrival *queue = ways->queue, first = queue[0], last = queue[--ways->queued];
    size_t place = 0;
    for (size_t child = 1; child < ways->queued; place = child, child = 2 * child + 1) {
        child += queue[child + 1].distance < queue[child].distance; /* `last` is still there */
        if (last.distance <= queue[child].distance) {
            break;
        }
        queue[place] = queue[child];
    }
    queue[place] = last;
    return first;
}

/* The queue has room for one use of each exit. A NaN must not pass these tests, or it overflows. */
void sw_ways_spread(sw_ways *ways, sw_field field) {
    while (ways->queued > 0) {
        sw_arrival nearest = take_nearest(ways);
        if (nearest.distance != field.distances[nearest.point]) {
            continue;
        }
        for (int32_t i = ways->firsts[nearest.point]; i < ways->firsts[nearest.point + 1]; i++) {
            sw_exit way = ways->exits[i];
            double distance = nearest.distance + (field.by_length ? way.length : way.cost);
            if (!(distance < field.distances[way.point]) || distance > field.limit ||
                (field.is_fixed && field.is_fixed[way.point])) {
                continue;
            }
            field.distances[way.point] = distance;
            if (field.previous) {
                field.previous[way.point] = nearest.point;
            }
            sw_ways_start_at(ways, way.point, distance);
        }
    }
}
