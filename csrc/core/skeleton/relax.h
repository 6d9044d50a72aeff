/* Smooths limbs. */
#ifndef SW_RELAX_H
#define SW_RELAX_H

#include "base/base.h"

/* In each of its passes, a node moves half way to the middle of its parent and its main child.
 * Roots and tips stay. All nodes start together, and a pass sees only the one before it. */
sw_status sw_relax(const int32_t *parents, const int32_t *main_children, const int32_t *passes,
                   int32_t count, float *positions);

#endif
