/* Finds the points that a run of wood needs to keep its shape (Douglas and Peucker 1973). */
#ifndef SW_BENDS_H
#define SW_BENDS_H

#include "base/base.h"

/* By point. */
typedef struct {
    const float *positions, *radii;
    const float *tolerances; /* how far the wood's surface may move there */
    int32_t count;
    int32_t longest; /* the most segments that one may replace */
} sw_runs;

/* Marks more points between those that are marked. The first and the last must be. */
void sw_mark_bends(const sw_runs *runs, uint8_t *is_kept);

#endif
