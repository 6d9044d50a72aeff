#include "ways.h"

#include "bits.h"
#include "hints.h"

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
    /* Its exits are read when its turn comes, and waiting for them is most of the cost. */
    SW_PREFETCH(ways->exits + ways->firsts[point]);
    SW_PREFETCH(ways->exits + (ways->firsts[point] + ways->firsts[point + 1]) / 2);
    SW_PREFETCH(ways->exits + ways->firsts[point + 1]);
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

/* A bit for each of up to 64 exits that leads somewhere sooner. Judging them all before taking any
 * leaves no branch to guess. A NaN must not pass, or the queue would overflow. */
static uint64_t shortcuts(const sw_exit *exits, int32_t count, double start, sw_field field) {
    uint64_t found = 0;
    for (int32_t i = 0; i < count && i < 64; i++) {
        double distance = start + (field.by_length ? exits[i].length : exits[i].cost);
        found |=
            (uint64_t)((distance < field.distances[exits[i].point]) & (distance <= field.limit))
            << i;
    }
    return found;
}

static void take_exit(sw_ways *ways, sw_field field, sw_arrival from, sw_exit way) {
    double distance = from.distance + (field.by_length ? way.length : way.cost);
    if (distance < field.distances[way.point] && !(field.is_fixed && field.is_fixed[way.point])) {
        field.distances[way.point] = distance;
        if (field.previous) {
            field.previous[way.point] = from.point;
        }
        sw_ways_start_at(ways, way.point, distance);
    }
}

void sw_ways_spread(sw_ways *ways, sw_field field) {
    while (ways->queued > 0) {
        sw_arrival nearest = take_nearest(ways);
        if (nearest.distance != field.distances[nearest.point]) {
            continue;
        }
        int32_t end = ways->firsts[nearest.point + 1];
        for (int32_t first = ways->firsts[nearest.point]; first < end; first += 64) {
            const sw_exit *exits = ways->exits + first;
            uint64_t bits = shortcuts(exits, end - first, nearest.distance, field);
            for (; bits; bits &= bits - 1) {
                take_exit(ways, field, nearest, exits[sw_lowest_bit(bits)]);
            }
        }
    }
}
