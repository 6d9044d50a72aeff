/* Aims children from their seats, and grows stems along them. seats.h describes the frames.
 * Angles are radians. A child's random numbers depend only on its key. */
#ifndef SW_STEMS_H
#define SW_STEMS_H

#include "base/base.h"

typedef struct {
    double azimuth; /* round the parent, from its lower side */
    double angle;   /* from the parent's direction */
    double roll;    /* about its own */
    double hang;    /* how strongly gravity pulls its direction down */
    double jitter;  /* the standard deviation of the angles */
} sw_aim;

/* All by child. */
typedef struct {
    const sw_aim *aims;
    const int32_t *keys;
    float *directions, *sides; /* in: the parent's; out: the child's */
    float *outwards;           /* the way out of the parent, at right angles to it */
    float *rotations;          /* quaternions, w first, that take +Y and +X to its frame */
    int32_t count;
} sw_children;

/* If it `is_flat` their upper sides face as the parent's does, and otherwise toward its tip. */
void sw_aim_children(sw_children children, bool is_flat, uint64_t seed);

typedef struct {
    double length;
    double curve;  /* from its first segment to its last, toward its lower side */
    double sag;    /* how far gravity turns it; below zero it turns upward */
    double wander; /* about how far it strays */
    double twist;
    double floor; /* the height at which a sagging stem comes to lie */
} sw_stem_shape;

typedef struct {
    /* By stem. Its points are from offsets[i] to offsets[i + 1]. */
    const sw_stem_shape *shapes;
    const int32_t *keys, *offsets;
    const float *origins, *directions, *sides;
    int32_t count;
    /* By point. */
    const double *shares; /* of the length, in ascending order */
    float *positions, *point_sides;
} sw_stems;

/* The first segment has the very direction given. With a `stiffness` of 0 a stem bends evenly, and
 * with 1 mostly near its tip. */
void sw_grow_stems(sw_stems stems, double stiffness, uint64_t seed);

#endif
