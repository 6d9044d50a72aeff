/* What the parts of the mesher share. A station is an arc length along a limb. A limb's grid has
 * rings at chosen stations, and a column for each side. A host is the limb that a branch is grafted
 * to. */
#ifndef SW_WOOD_PLAN_H
#define SW_WOOD_PLAN_H

#include "mesher/wood.h"

#define SW_FULL_TURN 6.283185307179586

typedef struct {
    int32_t row, rows, column, columns; /* columns wrap round */
} sw_hole;

typedef struct {
    double low, high;
} sw_span;

typedef struct {
    int32_t host;                        /* -1 if this end is capped */
    double exit;                         /* the length of the branch that lies inside its host */
    double radius;                       /* the branch's, at the exit */
    double station;                      /* the host's, at the exit */
    double column;                       /* fractional */
    double host_radius, sine, cotangent; /* of the angle between the two */
    sw_vec sideways;                     /* round the host */
    sw_hole hole;
} sw_graft;

typedef struct {
    sw_graft grafts[2]; /* at the start and the end */
    sw_span shown;      /* the stations of the grid */
    bool is_buried;
    int32_t ring_count;
    size_t first_ring, first_slot; /* in `stations`, and in `slots` */
    int32_t first_wedge;           /* of the grid */
} sw_tube;

struct sw_wood {
    sw_limbs limbs;
    double *arcs;             /* by point: its station */
    float *alongs, *acrosses; /* by point: a rotation-minimizing frame */
    sw_tube *tubes;
    double *stations;
    int32_t *slots; /* by ring and column: the graft that owns the cell after it, from 1; or 0 */
};

typedef struct {
    sw_vec centre, along, across, other;
    double radius, distance, place;
} sw_frame;

void sw_frame_limbs(sw_wood *wood);
sw_frame sw_frame_at(const sw_wood *wood, int32_t limb, double station);

/* The index of the last of these ascending values that is not above `value`; at most count - 2. */
int32_t sw_interval_of(const double *values, int32_t count, double value);

/* Finds where each limb leaves its host, and what is left of it outside. */
void sw_find_grafts(sw_wood *wood);

/* A point of a graft's outline on its host, as offsets. The phase runs anticlockwise. */
typedef struct {
    double turns, length;
} sw_offset;

sw_offset sw_outline_at(const sw_graft *graft, double phase, double flare);

typedef struct {
    sw_span columns, stations;
} sw_footprint;

#define SW_COLLAR_FLARE 1.35
sw_footprint sw_footprint_of(const sw_graft *graft, int32_t host_sides);

/* Sets the rings, and gives each graft a hole of its own. */
sw_status sw_lay_out_grids(sw_wood *wood);

/* The rings of a collar: one on the host, and those of the fillet. */
static inline int32_t sw_collar_rings(int32_t sides) { return 1 + (sides >= 6) + (sides >= 12); }

static inline double sw_clamp(double value, double low, double high) {
    return value > high ? high : value > low ? value : low;
}

static inline double sw_limb_length(const sw_wood *wood, int32_t limb) {
    return wood->arcs[wood->limbs.offsets[limb + 1] - 1];
}

#endif
