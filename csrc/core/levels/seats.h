/* Finds places along limbs, and the frame of the limb there.
 *
 * A frame is a direction and a `side`, which is at right angles to it. The upper side of a stem or
 * a blade is side x direction. */
#ifndef SW_SEATS_H
#define SW_SEATS_H

#include "base/base.h"

typedef struct {
    /* By node. */
    const int32_t *parents;
    const int32_t *onward; /* the child that carries the limb on, or -1 */
    const float *positions;
    const float *sides;    /* zero where it follows from the segment before */
    const double *weights; /* what a unit of length counts for in a limb's `measure` */
    /* By limb: the node that ends its first segment. */
    const int32_t *heads;
    int32_t limb_count;
} sw_hosts;

/* From `start` to `end`, as shares of a limb's last `span` of length. */
typedef struct {
    double start, end, span;
} sw_stretch;

enum { SW_LIMB_MEASURES = 3 };

/* Writes each limb's length, and its measure at both ends of the stretch. */
void sw_measure_limbs(const sw_hosts *hosts, sw_stretch stretch, double *measures);

/* All by seat. Those of limb i are from offsets[i] to offsets[i + 1]. */
typedef struct {
    const int32_t *offsets;
    const double *measures; /* in ascending order along each limb */
    int32_t *nodes;         /* the end of its segment */
    float *backs;           /* the share of the way from there to the parent */
    float *positions, *directions, *sides;
} sw_seats;

void sw_find_seats(const sw_hosts *hosts, sw_seats seats);

#endif
