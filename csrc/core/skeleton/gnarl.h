/* Displaces limbs sideways with noise. Their descendants move with them. */
#ifndef SW_GNARL_H
#define SW_GNARL_H

#include "base/base.h"

/* All arrays are by node. */
typedef struct {
    const int32_t *parents, *main_children, *ids;
    const float *positions;
    const double *wavelengths; /* the length of one bend; positive */
    const double *amounts;     /* the sideways slope of a typical bend */
    int32_t count;
    uint64_t seed;
} sw_gnarl_input;

/* Writes the new positions. */
sw_status sw_gnarl(const sw_gnarl_input *input, float *positions);

#endif
