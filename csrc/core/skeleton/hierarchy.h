/* Single passes over a skeleton. Every parent is -1 or a lower index; all arrays are by node. */
#ifndef SW_HIERARCHY_H
#define SW_HIERARCHY_H

#include "base/base.h"

/* Adds to each value those of all its descendants, in place. */
void sw_sum_beyond(const int32_t *parents, int32_t count, double *values);

/* Adds to each row of `width` values all the rows on the path from its root, in place. */
void sw_sum_from_root(const int32_t *parents, int32_t count, size_t width, double *values);

/* Raises each value to the largest among its descendants, in place. */
void sw_max_beyond(const int32_t *parents, int32_t count, double *values);

/* The distance from each node to its parent; 0 at a root. */
void sw_segment_lengths(const int32_t *parents, int32_t count, const float *positions,
                        double *lengths);

/* Each node's heaviest child, or -1 at a tip. Ties go by `tie_weights`, then to the lowest index.
 */
void sw_main_children(const int32_t *parents, int32_t count, const double *weights,
                      const double *tie_weights, int32_t *main_children);

typedef struct {
    int32_t limbs, points;
} sw_limb_counts;

/* Splits a skeleton into limbs that follow the main children. A side limb starts with the node
 * that it leaves from. Writes each limb's nodes to `nodes` (room for 2 * count) and where it starts
 * there to `offsets` (room for count + 1). A root with no child makes no limb. */
sw_limb_counts sw_split_limbs(const int32_t *parents, int32_t count, const int32_t *main_children,
                              int32_t *nodes, int32_t *offsets);

#endif
