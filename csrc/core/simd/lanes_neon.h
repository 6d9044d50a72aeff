/* Vector operations, four lanes wide. They round like the portable ones. */
#ifndef SW_LANES_NEON_H
#define SW_LANES_NEON_H

#include "base/base.h"
#include "base/bits.h"

#include <arm_neon.h>

enum { LANES = 4 };
typedef float32x4_t vfloat;
typedef int32x4_t vint;
typedef uint32x4_t vmask;
typedef uint8x16_t vpacking;

static inline vfloat v_all(float value) { return vdupq_n_f32(value); }
static inline vfloat v_load(const float *from) { return vld1q_f32(from); }
static inline void v_store(float *to, vfloat v) { vst1q_f32(to, v); }
static inline vfloat v_add(vfloat a, vfloat b) { return vaddq_f32(a, b); }
static inline vfloat v_sub(vfloat a, vfloat b) { return vsubq_f32(a, b); }
static inline vfloat v_mul(vfloat a, vfloat b) { return vmulq_f32(a, b); }
static inline vfloat v_div(vfloat a, vfloat b) { return vdivq_f32(a, b); }
/* The "nm" forms ignore a NaN in `a`, as the other kernels do. */
static inline vfloat v_min(vfloat a, vfloat b) { return vminnmq_f32(a, b); }
static inline vfloat v_max(vfloat a, vfloat b) { return vmaxnmq_f32(a, b); }
static inline vfloat v_abs(vfloat v) { return vabsq_f32(v); }
static inline vfloat v_sqrt(vfloat v) { return vsqrtq_f32(v); }
static inline vmask v_less(vfloat a, vfloat b) { return vcltq_f32(a, b); }
static inline vmask v_at_most(vfloat a, vfloat b) { return vcleq_f32(a, b); }
static inline vfloat v_pick(vmask mask, vfloat yes, vfloat no) { return vbslq_f32(mask, yes, no); }
static inline float v_smallest(vfloat v) { return vminnmvq_f32(v); }
static inline float v_largest(vfloat v) { return vmaxnmvq_f32(v); }

static inline vmask m_and(vmask a, vmask b) { return vandq_u32(a, b); }
static inline vmask m_or(vmask a, vmask b) { return vorrq_u32(a, b); }
static inline vmask m_unless(vmask a, vmask b) { return vbicq_u32(a, b); }
static const uint32_t LANE_BITS[LANES] = {1, 2, 4, 8};
static inline vmask m_of_bits(uint64_t bits) {
    return vtstq_u32(vdupq_n_u32((uint8_t)bits), vld1q_u32(LANE_BITS));
}
static inline uint64_t m_bits(vmask mask) {
    return vaddvq_u32(vandq_u32(mask, vld1q_u32(LANE_BITS)));
}

static inline vint i_all(int32_t value) { return vdupq_n_s32(value); }
static inline vint i_load(const int32_t *from) { return vld1q_s32(from); }
static inline void i_store(int32_t *to, vint v) { vst1q_s32(to, v); }
static inline vint i_add_truncated(vmask mask, vint sum, vfloat v) {
    return vaddq_s32(sum, vcvtq_s32_f32(v_pick(mask, v, v_all(0))));
}
static inline vint i_count(vmask mask, vint sum) {
    return vsubq_s32(sum, vreinterpretq_s32_u32(mask));
}
static inline vint i_pick(vmask mask, vint yes, vint no) { return vbslq_s32(mask, yes, no); }
static inline vmask i_equal(vint a, vint b) { return vceqq_s32(a, b); }
static inline vmask i_is_index(vint v) { return vcgezq_s32(v); }

static inline int count_bits(uint64_t bits) { return sw_count_bits(bits); }

/* The byte shuffle that moves the masked lanes to the front, in order. */
static inline vpacking packing_for(uint64_t bits) {
    static const uint32_t lanes[16][LANES] = {
        {0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
        {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    uint32x4_t first_bytes = vdupq_n_u32(0x03020100);
    return vreinterpretq_u8_u32(vmlaq_n_u32(first_bytes, vld1q_u32(lanes[bits]), 0x04040404));
}
static inline vfloat v_pack(vfloat v, vpacking packing) {
    return vreinterpretq_f32_u8(vqtbl1q_u8(vreinterpretq_u8_f32(v), packing));
}
static inline vint i_pack(vint v, vpacking packing) {
    return vreinterpretq_s32_u8(vqtbl1q_u8(vreinterpretq_u8_s32(v), packing));
}

static inline void store_lane_sums(int32_t sums[3], vint x, vint y, vint z) {
    sums[0] = vaddvq_s32(x);
    sums[1] = vaddvq_s32(y);
    sums[2] = vaddvq_s32(z);
}

#endif
