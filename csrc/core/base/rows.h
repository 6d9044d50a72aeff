/* Passes over arrays with short rows, at which numpy is slow and uses one thread. */
#ifndef SW_ROWS_H
#define SW_ROWS_H

#include "base/base.h"

typedef struct {
    const char *rows;
    size_t row_size;
    int32_t row_count;
    const void *indices;   /* in range; a negative one counts from the end */
    bool has_wide_indices; /* of 64 bits, and not 32 */
    char *taken;
} sw_gathering;

void sw_gather_rows(sw_gathering work, size_t count);

/* Of xyz triples. */
void sw_dot_rows(const float *first, const float *second, size_t count, float *dots);

#endif
