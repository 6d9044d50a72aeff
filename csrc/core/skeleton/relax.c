#include "skeleton/relax.h"

#include "base/hints.h"
#include "base/thread_pool.h"

#include <string.h>

typedef struct {
    const int32_t *parents, *main_children;
    int32_t *moving;
    float *positions, *moved;
} relaxing;

static void move_batch(void *job, size_t begin, size_t end) {
    const relaxing *work = job;
    for (size_t i = begin; i < end; i++) {
        size_t node = (size_t)work->moving[i];
        const float *own = work->positions + 3 * node;
        const float *before = work->positions + 3 * (size_t)work->parents[node];
        const float *after = work->positions + 3 * (size_t)work->main_children[node];
        for (size_t axis = 0; axis < 3; axis++) {
            work->moved[3 * i + axis] = own[axis] / 2 + (before[axis] + after[axis]) / 4;
        }
    }
}

sw_status sw_relax(const int32_t *parents, const int32_t *main_children, const int32_t *passes,
                   int32_t count, float *positions) {
    relaxing work = {parents, main_children, sw_allocate_large((size_t)count, sizeof(int32_t)),
                     positions, sw_allocate_large((size_t)count, 3 * sizeof(float))};
    sw_status status = work.moving && work.moved ? SW_OK : SW_OUT_OF_MEMORY;
    size_t left = 0;
    for (int32_t i = 0; i < count && status == SW_OK; i++) {
        work.moving[left] = i;
        left += (parents[i] >= 0) & (main_children[i] >= 0) & (passes[i] > 0);
    }
    for (int32_t done = 1; left > 0; done++) {
        sw_in_batches(move_batch, &work, left, SW_PASS_BATCH);
        size_t kept = 0;
        for (size_t i = 0; i < left; i++) {
            int32_t node = work.moving[kept] = work.moving[i];
            memcpy(positions + 3 * (size_t)node, work.moved + 3 * i, 3 * sizeof(float));
            kept += passes[node] > done;
        }
        left = kept;
    }
    free(work.moving);
    free(work.moved);
    return status;
}
