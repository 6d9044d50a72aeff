/* Dijkstra's algorithm, kept ready so that distances can be lowered again and again. */
#ifndef SW_WAYS_H
#define SW_WAYS_H

#include "network.h"

typedef struct {
    int32_t point;
    float length, cost;
} sw_exit;

typedef struct {
    double distance;
    int32_t point;
} sw_arrival;

typedef struct {
    int32_t *firsts; /* point i has the exits from firsts[i] up to firsts[i + 1] */
    sw_exit *exits;
    sw_arrival *queue; /* a binary heap */
    size_t queued;
} sw_ways;

/* `costs` has two entries a link, there and back, or is NULL if they are the lengths. Neither is
 * negative. Release the ways afterwards, whatever the status. */
sw_status sw_ways_build(sw_ways *ways, const sw_network *network, const float *lengths,
                        const float *costs);
void sw_ways_release(sw_ways *ways);

/* Queues a point whose distance has just been set. Each may be queued once before a spread. */
void sw_ways_start_at(sw_ways *ways, int32_t point, double distance);

typedef struct {
    double *distances;
    int32_t *previous;    /* may be NULL */
    const bool *is_fixed; /* may be NULL */
    double limit;
    bool by_length; /* and not by cost */
} sw_field;

/* Lowers the distances that the queued points can, up to the limit. */
void sw_ways_spread(sw_ways *ways, sw_field field);

#endif
