/* Vector operations, four lanes wide, in what every x86-64 processor has. */
#ifndef SW_LANES_SSE2_H
#define SW_LANES_SSE2_H

#include "base/base.h"
#include "base/bits.h"

#include <emmintrin.h>

enum { LANES = 4 };
typedef __m128 vfloat;
typedef __m128i vint;
typedef __m128 vmask;
/* The lanes that take the value one lane up, and then those that take it from two lanes up. */
typedef struct {
    vmask by_one, by_two;
} vpacking;

static inline vfloat v_all(float value) { return _mm_set1_ps(value); }
static inline vfloat v_load(const float *from) { return _mm_loadu_ps(from); }
static inline void v_store(float *to, vfloat v) { _mm_storeu_ps(to, v); }
static inline vfloat v_add(vfloat a, vfloat b) { return _mm_add_ps(a, b); }
static inline vfloat v_sub(vfloat a, vfloat b) { return _mm_sub_ps(a, b); }
static inline vfloat v_mul(vfloat a, vfloat b) { return _mm_mul_ps(a, b); }
static inline vfloat v_div(vfloat a, vfloat b) { return _mm_div_ps(a, b); }
static inline vfloat v_min(vfloat a, vfloat b) { return _mm_min_ps(a, b); }
static inline vfloat v_max(vfloat a, vfloat b) { return _mm_max_ps(a, b); }
static inline vfloat v_abs(vfloat v) { return _mm_andnot_ps(v_all(-0.0f), v); }
static inline vfloat v_sqrt(vfloat v) { return _mm_sqrt_ps(v); }
static inline vmask v_less(vfloat a, vfloat b) { return _mm_cmplt_ps(a, b); }
static inline vmask v_at_most(vfloat a, vfloat b) { return _mm_cmple_ps(a, b); }
static inline vfloat v_pick(vmask mask, vfloat yes, vfloat no) {
    return _mm_or_ps(_mm_and_ps(mask, yes), _mm_andnot_ps(mask, no));
}
static inline float v_smallest(vfloat v) {
    vfloat half = _mm_min_ps(v, _mm_movehl_ps(v, v));
    return _mm_cvtss_f32(_mm_min_ss(half, _mm_shuffle_ps(half, half, 1)));
}
static inline float v_largest(vfloat v) { return -v_smallest(_mm_xor_ps(v_all(-0.0f), v)); }

static inline vmask m_and(vmask a, vmask b) { return _mm_and_ps(a, b); }
static inline vmask m_or(vmask a, vmask b) { return _mm_or_ps(a, b); }
static inline vmask m_unless(vmask a, vmask b) { return _mm_andnot_ps(b, a); }
static inline vmask m_of_bits(uint64_t bits) {
    vint places = _mm_setr_epi32(1, 2, 4, 8);
    vint own = _mm_and_si128(_mm_set1_epi32((uint8_t)bits), places);
    return _mm_castsi128_ps(_mm_cmpeq_epi32(own, places));
}
static inline uint64_t m_bits(vmask mask) { return (uint32_t)_mm_movemask_ps(mask); }

static inline vint i_all(int32_t value) { return _mm_set1_epi32(value); }
static inline vint i_load(const int32_t *from) { return _mm_loadu_si128((const __m128i *)from); }
static inline void i_store(int32_t *to, vint v) { _mm_storeu_si128((__m128i *)to, v); }
static inline vint i_add_truncated(vmask mask, vint sum, vfloat v) {
    return _mm_add_epi32(sum, _mm_cvttps_epi32(_mm_and_ps(mask, v)));
}
static inline vint i_count(vmask mask, vint sum) {
    return _mm_sub_epi32(sum, _mm_castps_si128(mask));
}
static inline vint i_pick(vmask mask, vint yes, vint no) {
    return _mm_castps_si128(v_pick(mask, _mm_castsi128_ps(yes), _mm_castsi128_ps(no)));
}
static inline vmask i_equal(vint a, vint b) { return _mm_castsi128_ps(_mm_cmpeq_epi32(a, b)); }
static inline vmask i_is_index(vint v) { return _mm_castsi128_ps(_mm_cmpgt_epi32(v, i_all(-1))); }

static inline int count_bits(uint64_t bits) { return sw_count_bits(bits); }

static inline vpacking packing_for(uint64_t bits) {
    static const uint8_t by_one[16] = {0, 0, 1, 0, 0, 2, 3, 0, 4, 0, 1, 4, 0, 6, 7, 0};
    static const uint8_t by_two[16] = {0, 0, 0, 0, 1, 0, 0, 0, 1, 2, 2, 0, 3, 0, 0, 0};
    return (vpacking){m_of_bits(by_one[bits]), m_of_bits(by_two[bits])};
}
static inline vint i_pack(vint v, vpacking packing) {
    v = i_pick(packing.by_one, _mm_srli_si128(v, 4), v);
    return i_pick(packing.by_two, _mm_srli_si128(v, 8), v);
}
static inline vfloat v_pack(vfloat v, vpacking packing) {
    return _mm_castsi128_ps(i_pack(_mm_castps_si128(v), packing));
}

static inline void store_lane_sums(int32_t sums[3], vint x, vint y, vint z) {
    vint xy = _mm_add_epi32(_mm_unpacklo_epi32(x, y), _mm_unpackhi_epi32(x, y));
    vint zz = _mm_add_epi32(z, _mm_shuffle_epi32(z, 0xB1));
    int32_t all[LANES];
    i_store(all, _mm_add_epi32(_mm_unpacklo_epi64(xy, zz), _mm_unpackhi_epi64(xy, zz)));
    sums[0] = all[0];
    sums[1] = all[1];
    sums[2] = all[2];
}

#endif
