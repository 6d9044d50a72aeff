/* Vector operations, one lane wide, in plain C. */
#ifndef SW_LANES_PORTABLE_H
#define SW_LANES_PORTABLE_H

#include "base/base.h"
#include "base/bits.h"

enum { LANES = 1 };
typedef float vfloat;
typedef int32_t vint;
typedef bool vmask;
typedef int vpacking;

static inline vfloat v_all(float value) { return value; }
static inline vfloat v_load(const float *from) { return *from; }
static inline void v_store(float *to, vfloat v) { *to = v; }
static inline vfloat v_add(vfloat a, vfloat b) { return a + b; }
static inline vfloat v_sub(vfloat a, vfloat b) { return a - b; }
static inline vfloat v_mul(vfloat a, vfloat b) { return a * b; }
static inline vfloat v_div(vfloat a, vfloat b) { return a / b; }
static inline vfloat v_min(vfloat a, vfloat b) { return sw_minf(a, b); }
static inline vfloat v_max(vfloat a, vfloat b) { return sw_maxf(a, b); }
static inline vfloat v_abs(vfloat v) { return fabsf(v); }
static inline vfloat v_sqrt(vfloat v) { return sqrtf(v); }
static inline vmask v_less(vfloat a, vfloat b) { return a < b; }
static inline vmask v_at_most(vfloat a, vfloat b) { return a <= b; }
static inline vfloat v_pick(vmask mask, vfloat yes, vfloat no) { return mask ? yes : no; }
static inline float v_smallest(vfloat v) { return v; }
static inline float v_largest(vfloat v) { return v; }

static inline vmask m_and(vmask a, vmask b) { return a && b; }
static inline vmask m_or(vmask a, vmask b) { return a || b; }
static inline vmask m_unless(vmask a, vmask b) { return a && !b; }
static inline vmask m_of_bits(uint64_t bits) { return bits & 1; }
static inline uint64_t m_bits(vmask mask) { return mask ? UINT64_C(1) : UINT64_C(0); }

static inline vint i_all(int32_t value) { return value; }
static inline vint i_load(const int32_t *from) { return *from; }
static inline void i_store(int32_t *to, vint v) { *to = v; }
static inline vint i_add_truncated(vmask mask, vint sum, vfloat v) {
    return mask ? sum + (int32_t)v : sum;
}
static inline vint i_count(vmask mask, vint sum) { return sum + mask; }
static inline vint i_pick(vmask mask, vint yes, vint no) { return mask ? yes : no; }
static inline vmask i_equal(vint a, vint b) { return a == b; }
static inline vmask i_is_index(vint v) { return v >= 0; }

static inline vpacking packing_for(uint64_t bits) { return (vpacking)bits; }
static inline int count_bits(uint64_t bits) { return sw_count_bits(bits); }
static inline vfloat v_pack(vfloat v, vpacking packing) { return packing ? v : 0; }
static inline vint i_pack(vint v, vpacking packing) { return packing ? v : 0; }

static inline void store_lane_sums(int32_t sums[3], vint x, vint y, vint z) {
    sums[0] = x;
    sums[1] = y;
    sums[2] = z;
}

#endif
