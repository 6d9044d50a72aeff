/* The linker puts these between the core and the system, to count its blocks and to fail them. */
#include "call.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

#define EXPORTED __attribute__((visibility("default")))

/* The request that takes the countdown to zero fails. */
EXPORTED atomic_long requests_until_failure, live_blocks, has_no_threads;

static bool fails(void) { return --requests_until_failure == 0; }

static void *counted(void *block) {
    live_blocks += block != NULL;
    return block;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker sets these names */
void *__real_realloc(void *block, size_t size);
void *__real_calloc(size_t count, size_t size);
void __real_free(void *block);
void *__real_sw_make(sw_call *call, int type, npy_intp rows, int columns);
void *__real_sw_make_copy(sw_call *call, const void *source, int type, npy_intp rows, int columns);
int __real_pthread_create(pthread_t *thread, const pthread_attr_t *how, void *run(void *),
                          void *argument);

void *__wrap_realloc(void *block, size_t size) {
    if (fails()) {
        return NULL;
    }
    return block ? __real_realloc(block, size) : counted(__real_realloc(NULL, size));
}

void *__wrap_calloc(size_t count, size_t size) {
    return fails() ? NULL : counted(__real_calloc(count, size));
}

void __wrap_free(void *block) {
    live_blocks -= block != NULL;
    __real_free(block);
}

/* numpy is made to fail by being asked for more than there is. */
static npy_intp or_too_many(npy_intp rows) { return fails() ? (npy_intp)1 << 50 : rows; }

void *__wrap_sw_make(sw_call *call, int type, npy_intp rows, int columns) {
    return __real_sw_make(call, type, or_too_many(rows), columns);
}

void *__wrap_sw_make_copy(sw_call *call, const void *source, int type, npy_intp rows, int columns) {
    return __real_sw_make_copy(call, source, type, or_too_many(rows), columns);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *how, void *run(void *),
                          void *argument) {
    return has_no_threads ? EAGAIN : __real_pthread_create(thread, how, run, argument);
}
/* NOLINTEND(bugprone-reserved-identifier) */
