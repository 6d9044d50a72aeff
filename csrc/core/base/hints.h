/* Hints to the processor and the system, for arrays that are larger than the caches. */
#ifndef SW_HINTS_H
#define SW_HINTS_H

#include "base/base.h"

enum { SW_CACHE_LINE = 64 };

#if defined(__GNUC__) || defined(__clang__)
#define SW_PREFETCH(address) __builtin_prefetch(address)
#elif defined(_M_X64)
#include <xmmintrin.h>
#define SW_PREFETCH(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#else
#define SW_PREFETCH(address) ((void)(address))
#endif

/* Before a short loop. GCC would unroll it first, and then fail to vectorize it. */
#if defined(__GNUC__) && !defined(__clang__)
#define SW_KEEP_LOOP _Pragma("GCC unroll 1")
#else
#define SW_KEEP_LOOP
#endif

/* It lies at most SW_CACHE_LINE bytes on. */
static inline void *sw_next_cache_line(void *memory) {
    return (char *)memory + SW_CACHE_LINE - (uintptr_t)memory % SW_CACHE_LINE;
}

/* As sw_reallocate; on Linux, with huge pages. */
void *sw_reallocate_large(void *old, size_t count, size_t item_size);

static inline void *sw_allocate_large(size_t count, size_t item_size) {
    return sw_reallocate_large(NULL, count, item_size);
}

#endif
