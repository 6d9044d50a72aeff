#include "network.h"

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

typedef struct {
    double distance;
    int32_t point;
} entry;

typedef struct {
    entry *entries;
    size_t count;
} heap;

static void push(heap *queue, entry added) {
    size_t place = queue->count++;
    for (; place > 0 && added.distance < queue->entries[(place - 1) / 2].distance;
         place = (place - 1) / 2) {
        queue->entries[place] = queue->entries[(place - 1) / 2];
    }
    queue->entries[place] = added;
}

static entry pop(heap *queue) {
    entry *entries = queue->entries, first = entries[0], last = entries[--queue->count];
    size_t place = 0;
    for (size_t child = 1; child < queue->count; place = child, child = 2 * child + 1) {
        child += child + 1 < queue->count && entries[child + 1].distance < entries[child].distance;
        if (last.distance <= entries[child].distance) {
            break;
        }
        entries[place] = entries[child];
    }
    entries[place] = last;
    return first;
}

/* Link i has the ends 2i and 2i + 1. `heads` and `next` chain the ends that are at one point. */
static void spread(const sw_network *network, const float *lengths, const int32_t *heads,
                   const int32_t *next, heap *queue, double *distances, int32_t *previous) {
    while (queue->count > 0) {
        entry nearest = pop(queue);
        if (nearest.distance > distances[nearest.point]) {
            continue;
        }
        for (int32_t end = heads[nearest.point]; end >= 0; end = next[end]) {
            entry reached = {nearest.distance + lengths[end / 2], network->links[end ^ 1]};
            if (reached.distance < distances[reached.point]) {
                distances[reached.point] = reached.distance;
                previous[reached.point] = nearest.point;
                push(queue, reached);
            }
        }
    }
}

sw_status sw_shortest_ways(const sw_network *network, const float *lengths, double *distances,
                           int32_t *previous) {
    size_t points = (size_t)network->point_count, ends = 2 * (size_t)network->link_count;
    int32_t *heads = sw_allocate_zeroed(points + ends, sizeof *heads);
    heap queue = {sw_allocate(points + ends, sizeof(entry)), 0};
    if (heads && queue.entries) {
        int32_t *next = heads + points;
        for (size_t i = 0; i < points; i++) {
            heads[i] = previous[i] = -1;
            if (distances[i] < INFINITY) {
                push(&queue, (entry){distances[i], (int32_t)i});
            }
        }
        for (size_t end = 0; end < ends; end++) {
            next[end] = heads[network->links[end]];
            heads[network->links[end]] = (int32_t)end;
        }
        spread(network, lengths, heads, next, &queue, distances, previous);
    }
    sw_status status = heads && queue.entries ? SW_OK : SW_OUT_OF_MEMORY;
    free(heads);
    free(queue.entries);
    return status;
}
