#include "paths/network.h"

#include "base/hints.h"
#include "base/thread_pool.h"
#include "spatial/neighbours.h"

static float length_between(const float *points, size_t a, size_t b) {
    return sqrtf(sw_squared_between(points + 3 * a, points + 3 * b));
}

sw_status sw_link_neighbours(const float *points, int32_t count, int wanted, int32_t *links,
                             size_t *link_count) {
    size_t width = (size_t)wanted, made = 0;
    int32_t *nearest = sw_allocate_large((size_t)count, width * sizeof *nearest);
    float *farthest = sw_allocate_zeroed((size_t)count, sizeof *farthest);
    sw_status status = nearest && farthest
                           ? sw_nearest_points(points, count, points, count, wanted, nearest)
                           : SW_OUT_OF_MEMORY;
    for (size_t i = 0; i < (size_t)count && status == SW_OK; i++) {
        const int32_t *own = nearest + width * i;
        farthest[i] = length_between(points, i, (size_t)own[width - 1]);
        for (size_t k = 0; k < width; k++) {
            size_t other = (size_t)own[k];
            links[2 * made] = (int32_t)i;
            links[2 * made + 1] = own[k];
            /* A pair that both its points list is kept by the lower one. */
            made +=
                (other > i) | ((other < i) & (length_between(points, i, other) >= farthest[other]));
        }
    }
    *link_count = made;
    free(nearest);
    free(farthest);
    return status;
}

typedef struct {
    const int32_t *links;
    const float *points;
    float *spans, *lengths;
} measuring;

static void measure_batch(void *job, size_t begin, size_t end) {
    const measuring *work = job;
    for (size_t i = begin; i < end; i++) {
        size_t first = (size_t)work->links[2 * i], second = (size_t)work->links[2 * i + 1];
        for (size_t axis = 0; axis < 3; axis++) {
            work->spans[3 * i + axis] =
                work->points[3 * second + axis] - work->points[3 * first + axis];
        }
        work->lengths[i] = length_between(work->points, first, second);
    }
}

void sw_measure_links(const sw_network *network, const float *points, float *spans,
                      float *lengths) {
    sw_in_batches(measure_batch, &(measuring){network->links, points, spans, lengths},
                  (size_t)network->link_count, SW_PASS_BATCH);
}

static int32_t label_of(int32_t *labels, int32_t point) {
    while (labels[point] != point) {
        point = labels[point] = labels[labels[point]];
    }
    return point;
}

void sw_label_groups(const sw_network *network, int32_t *labels) {
    for (int32_t i = 0; i < network->point_count; i++) {
        labels[i] = i;
    }
    for (size_t i = 0; i < (size_t)network->link_count; i++) {
        int32_t a = label_of(labels, network->links[2 * i]);
        int32_t b = label_of(labels, network->links[2 * i + 1]);
        labels[a > b ? a : b] = a > b ? b : a;
    }
    for (int32_t i = 0; i < network->point_count; i++) {
        labels[i] = labels[labels[i]];
    }
}
