/* What every part of the core shares: statuses, vectors and checked allocation.
 *
 * The core keeps no global state and never aborts. Callers own the arrays that they pass in;
 * an object made by a `create` function copies what it keeps and is freed by its `destroy`. */
#ifndef SW_BASE_H
#define SW_BASE_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#if defined(__x86_64__) || defined(_M_X64)
#define SW_HAS_X64_KERNELS
#elif defined(__aarch64__) || defined(_M_ARM64)
#define SW_HAS_NEON_KERNEL
#endif

/* For a function whose constant arguments choose its loops. */
#ifdef _MSC_VER
#define SW_INLINED static __forceinline
#else
#define SW_INLINED static inline __attribute__((always_inline))
#endif

/* States an invariant. Only builds with SW_DEBUG check it: a release must never abort Blender. */
#ifdef SW_DEBUG
#undef NDEBUG
#include <assert.h>
#define SW_ASSERT(condition) assert(condition)
#else
#define SW_ASSERT(condition) ((void)0)
#endif

typedef enum {
    SW_OK,
    SW_OUT_OF_MEMORY,
    SW_STEP_TOO_SMALL, /* float32 cannot tell a child from its parent */
    SW_NO_AREA,
    SW_NO_VOLUME,
} sw_status;

typedef struct {
    double x, y, z;
} sw_vec;

static inline sw_vec sw_load(const float *xyz, size_t index) {
    return (sw_vec){xyz[3 * index], xyz[3 * index + 1], xyz[3 * index + 2]};
}

static inline void sw_store(float *xyz, size_t index, sw_vec v) {
    xyz[3 * index] = (float)v.x;
    xyz[3 * index + 1] = (float)v.y;
    xyz[3 * index + 2] = (float)v.z;
}

static inline double sw_component(sw_vec v, int axis) {
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

static inline sw_vec sw_add(sw_vec a, sw_vec b) {
    return (sw_vec){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline sw_vec sw_sub(sw_vec a, sw_vec b) {
    return (sw_vec){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline sw_vec sw_scale(sw_vec v, double factor) {
    return (sw_vec){v.x * factor, v.y * factor, v.z * factor};
}

/* a + b * factor */
static inline sw_vec sw_advance(sw_vec a, sw_vec b, double factor) {
    return sw_add(a, sw_scale(b, factor));
}

static inline double sw_dot(sw_vec a, sw_vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static inline sw_vec sw_cross(sw_vec a, sw_vec b) {
    return (sw_vec){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double sw_length(sw_vec v) { return sqrt(sw_dot(v, v)); }

static inline sw_vec sw_unit_or(sw_vec v, sw_vec fallback) {
    double length = sw_length(v);
    return length > 1e-30 ? sw_scale(v, 1.0 / length) : fallback;
}

/* The part of `v` that is perpendicular to `unit`. */
static inline sw_vec sw_flatten(sw_vec v, sw_vec unit) {
    return sw_advance(v, unit, -sw_dot(v, unit));
}

/* The unit vector nearest to `wish` that is perpendicular to `unit`. */
static inline sw_vec sw_perpendicular(sw_vec wish, sw_vec unit) {
    sw_vec flat = sw_flatten(wish, unit);
    if (sw_dot(flat, flat) < 1e-12) {
        flat = sw_flatten(fabs(unit.x) < 0.7 ? (sw_vec){1, 0, 0} : (sw_vec){0, 1, 0}, unit);
    }
    return sw_unit_or(flat, unit);
}

static inline float sw_minf(float a, float b) { return a < b ? a : b; }
static inline float sw_maxf(float a, float b) { return a > b ? a : b; }

/* Like realloc, but never asks for zero bytes, so NULL always means failure. */
static inline void *sw_reallocate(void *items, size_t count, size_t item_size) {
    return count > SIZE_MAX / item_size ? NULL : realloc(items, (count ? count : 1) * item_size);
}

static inline void *sw_allocate(size_t count, size_t item_size) {
    return sw_reallocate(NULL, count, item_size);
}

static inline void *sw_allocate_zeroed(size_t count, size_t item_size) {
    return calloc(count ? count : 1, item_size);
}

/* Returns `items` with room for `needed`, or NULL with `items` and `capacity` left as they were. */
static inline void *sw_reserve(void *items, size_t *capacity, size_t needed, size_t item_size) {
    if (items && needed <= *capacity) {
        return items;
    }
    size_t roomy = needed + needed / 2 + 64;
    void *grown = sw_reallocate(items, roomy, item_size);
    if (grown) {
        *capacity = roomy;
    }
    return grown;
}

/* Which of `count` runs, that begin at these ascending offsets, holds an item. */
static inline int32_t sw_run_of(const int32_t *offsets, int32_t count, int32_t item) {
    int32_t low = 0, high = count - 1;
    while (low < high) {
        int32_t middle = low + (high - low + 1) / 2;
        if (offsets[middle] <= item) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return low;
}

#endif
