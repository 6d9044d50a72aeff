/* Branch thickness. The pipe model is after Shinozaki et al. 1964. */
#ifndef SW_RADII_H
#define SW_RADII_H

#include "base/base.h"

typedef enum { SW_RADII_BY_TIPS, SW_RADII_BY_DESCENDANTS } sw_radii_model;

/* Writes each node's radius in tip radii: the `exponent`-th root of the number of tips in its
 * subtree (the pipe model), or of the number of nodes in its subtree. */
void sw_relative_radii(const int32_t *parents, int32_t count, sw_radii_model model, double exponent,
                       double *radii);

/* Blends each main child's radius from its parent's to its own over about `reach` radii, in
 * place. `lengths` are those of the segments. */
void sw_blend_radii(const int32_t *parents, int32_t count, const int32_t *main_children,
                    const double *lengths, double reach, double *radii);

#endif
