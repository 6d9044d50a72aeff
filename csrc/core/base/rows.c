#include "base/rows.h"

#include "base/thread_pool.h"

#include <string.h>

SW_INLINED void gather(sw_gathering work, size_t begin, size_t end, size_t size) {
    for (size_t i = begin; i < end; i++) {
        int64_t index = work.has_wide_indices ? ((const int64_t *)work.indices)[i]
                                              : ((const int32_t *)work.indices)[i];
        size_t row = (size_t)(index < 0 ? index + work.row_count : index);
        memcpy(work.taken + size * i, work.rows + size * row, size);
    }
}

/* A copy of a constant size is a move or two, and not a call. */
static void gather_batch(void *job, size_t begin, size_t end) {
    sw_gathering work = *(sw_gathering *)job;
    switch (work.row_size) {
    case 4:
        gather(work, begin, end, 4);
        break;
    case 8:
        gather(work, begin, end, 8);
        break;
    case 12:
        gather(work, begin, end, 12);
        break;
    case 16:
        gather(work, begin, end, 16);
        break;
    default:
        gather(work, begin, end, work.row_size);
    }
}

void sw_gather_rows(sw_gathering work, size_t count) {
    sw_in_batches(gather_batch, &work, count, SW_PASS_BATCH);
}

void sw_dot_rows(const float *first, const float *second, size_t count, float *dots) {
    for (size_t i = 0; i < count; i++) {
        const float *a = first + 3 * i, *b = second + 3 * i;
        dots[i] = a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + 0.0f; /* never -0, as in numpy */
    }
}
