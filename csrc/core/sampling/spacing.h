/* How far apart points lie, and thinning them to lie evenly. */
#ifndef SW_SPACING_H
#define SW_SPACING_H

#include "base/base.h"

/* The median distance from a point to its fourth-nearest neighbour, copies of itself aside.
 * That is within a tenth of the lattice spacing at the same density, in a volume or on a surface.
 * Gives 0 if all the points coincide. */
sw_status sw_point_spacing(const float *points, int32_t count, double *spacing);

/* Writes the indices of `wanted` (at most `count`) of the points, chosen to lie far apart. */
sw_status sw_thin_evenly(const float *points, int32_t count, int32_t wanted, int32_t *chosen);

#endif
