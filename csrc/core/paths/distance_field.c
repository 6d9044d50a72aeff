#include "paths/distance_field.h"

#include "base/bits.h"

enum { BINS = 4096, SAMPLES = 256 };

/* A bin is half a usual edge wide. The harmonic mean follows the dense part of a network. */
static double bins_per_unit(const float *costs, size_t count) {
    double sum = 0, mean = 0;
    for (size_t i = 0; count > 0 && i < SAMPLES; i++) {
        mean += costs[i * count / SAMPLES] / (double)SAMPLES;
    }
    for (size_t i = 0; mean > 0 && i < SAMPLES; i++) {
        sum += 1 / (costs[i * count / SAMPLES] + mean / 16);
    }
    return 2 * sum / SAMPLES;
}

sw_status sw_field_build(sw_distance_field *field, const sw_network *network, const float *costs,
                         const bool *is_fixed) {
    size_t count = (size_t)network->point_count;
    *field = (sw_distance_field){
        .distances = sw_allocate_large(count, sizeof(double)),
        .is_fixed = is_fixed,
        .previous = sw_allocate_large(count, sizeof(int32_t)),
        .queue = sw_allocate_large(count + BINS, sizeof(sw_queue_links)),
        .point_count = network->point_count,
        .bins_per_unit = bins_per_unit(costs, 2 * (size_t)network->link_count),
        .nearest_source = INFINITY,
    };
    if (!field->distances || !field->previous || !field->queue) {
        return SW_OUT_OF_MEMORY;
    }
    for (size_t i = 0; i < count; i++) {
        field->distances[i] = INFINITY;
        field->previous[i] = -1;
    }
    for (int32_t i = 0; i < network->point_count + BINS; i++) {
        field->queue[i] = (sw_queue_links){i, i};
    }
    return sw_edges_build(&field->edges, network, costs, true);
}

void sw_field_release(sw_distance_field *field) {
    sw_edges_release(&field->edges);
    free(field->distances);
    free(field->previous);
    free(field->queue);
}

static int32_t bin_of(const sw_distance_field *field, double distance) {
    double place = distance * field->bins_per_unit;
    return fabs(place) < 1e18 ? (int32_t)((uint64_t)(int64_t)place % BINS) : 0;
}

/* A point that is in no list is linked to itself, so this needs no test. */
static void unlink_point(sw_queue_links *queue, int32_t point) {
    sw_queue_links own = queue[point];
    queue[own.before].after = own.after;
    queue[own.after].before = own.before;
}

/* At the back of its bin: taking the newest first can cost exponential time. */
SW_INLINED void enqueue(sw_distance_field *field, int32_t point, double distance) {
    sw_queue_links *queue = field->queue;
    sw_prefetch_edges(&field->edges, point);
    field->distances[point] = distance;
    field->queued += queue[point].after == point;
    unlink_point(queue, point);
    int32_t head = field->point_count + bin_of(field, distance), last = queue[head].before;
    queue[point] = (sw_queue_links){last, head};
    queue[last].after = queue[head].before = point;
}

void sw_field_add_source(sw_distance_field *field, int32_t point, double distance) {
    field->nearest_source = distance < field->nearest_source ? distance : field->nearest_source;
    enqueue(field, point, distance);
}

SW_INLINED void relax_from(sw_distance_field *field, int32_t point) {
    double start = field->distances[point];
    int32_t end = field->edges.firsts[point + 1];
    for (int32_t first = field->edges.firsts[point]; first < end; first += 64) {
        const sw_edge *own = field->edges.all + first;
        uint64_t bits = sw_promising_edges(own, end - first, start, field->distances);
        for (; bits; bits &= bits - 1) {
            sw_edge edge = own[sw_lowest_bit(bits)];
            double distance = start + edge.cost;
            int32_t *previous = &field->previous[edge.point];
            if (field->is_fixed[edge.point]) {
                continue;
            }
            if (distance < field->distances[edge.point]) {
                *previous = point;
                enqueue(field, edge.point, distance);
            } else if (distance == field->distances[edge.point] && *previous >= 0 &&
                       start < field->distances[*previous]) {
                *previous = point; /* as in Dijkstra's order */
            }
        }
    }
}

void sw_field_spread(sw_distance_field *shared) {
    sw_distance_field field = *shared; /* a copy stays in registers */
    for (int32_t bin = bin_of(&field, field.nearest_source); field.queued > 0;
         bin = (bin + 1) % BINS) {
        int32_t head = field.point_count + bin;
        for (int32_t point = field.queue[head].after; point != head;
             point = field.queue[head].after) {
            unlink_point(field.queue, point);
            field.queue[point] = (sw_queue_links){point, point};
            field.queued--;
            relax_from(&field, point);
        }
    }
    shared->queued = 0;
    shared->nearest_source = INFINITY;
}
