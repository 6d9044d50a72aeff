/* Vector operations, eight lanes wide. They round like the portable ones. */
#ifndef SW_LANES_AVX2_H
#define SW_LANES_AVX2_H

#include "base/base.h"

#include <immintrin.h>

enum { LANES = 8 };
typedef __m256 vfloat;
typedef __m256i vint;
typedef __m256 vmask;
typedef __m256i vpacking;

static inline vfloat v_all(float value) { return _mm256_set1_ps(value); }
static inline vfloat v_load(const float *from) { return _mm256_loadu_ps(from); }
static inline void v_store(float *to, vfloat v) { _mm256_storeu_ps(to, v); }
static inline vfloat v_add(vfloat a, vfloat b) { return _mm256_add_ps(a, b); }
static inline vfloat v_sub(vfloat a, vfloat b) { return _mm256_sub_ps(a, b); }
static inline vfloat v_mul(vfloat a, vfloat b) { return _mm256_mul_ps(a, b); }
static inline vfloat v_div(vfloat a, vfloat b) { return _mm256_div_ps(a, b); }
static inline vfloat v_min(vfloat a, vfloat b) { return _mm256_min_ps(a, b); }
static inline vfloat v_max(vfloat a, vfloat b) { return _mm256_max_ps(a, b); }
static inline vfloat v_abs(vfloat v) { return _mm256_andnot_ps(v_all(-0.0f), v); }
static inline vfloat v_sqrt(vfloat v) { return _mm256_sqrt_ps(v); }
static inline vmask v_less(vfloat a, vfloat b) { return _mm256_cmp_ps(a, b, _CMP_LT_OQ); }
static inline vmask v_at_most(vfloat a, vfloat b) { return _mm256_cmp_ps(a, b, _CMP_LE_OQ); }
static inline vfloat v_pick(vmask mask, vfloat yes, vfloat no) {
    return _mm256_blendv_ps(no, yes, mask);
}
static inline float v_smallest(vfloat v) {
    __m128 half = _mm_min_ps(_mm256_castps256_ps128(v), _mm256_extractf128_ps(v, 1));
    half = _mm_min_ps(half, _mm_movehl_ps(half, half));
    return _mm_cvtss_f32(_mm_min_ss(half, _mm_movehdup_ps(half)));
}
static inline float v_largest(vfloat v) { return -v_smallest(_mm256_xor_ps(v_all(-0.0f), v)); }

static inline vmask m_and(vmask a, vmask b) { return _mm256_and_ps(a, b); }
static inline vmask m_or(vmask a, vmask b) { return _mm256_or_ps(a, b); }
static inline vmask m_unless(vmask a, vmask b) { return _mm256_andnot_ps(b, a); }
static inline vmask m_of_bits(uint64_t bits) {
    vint places = _mm256_setr_epi32(1, 2, 4, 8, 16, 32, 64, 128);
    vint own = _mm256_and_si256(_mm256_set1_epi32((uint8_t)bits), places);
    return _mm256_castsi256_ps(_mm256_cmpeq_epi32(own, places));
}
static inline uint64_t m_bits(vmask mask) { return (uint32_t)_mm256_movemask_ps(mask); }

static inline vint i_all(int32_t value) { return _mm256_set1_epi32(value); }
static inline vint i_load(const int32_t *from) { return _mm256_loadu_si256((const __m256i *)from); }
static inline void i_store(int32_t *to, vint v) { _mm256_storeu_si256((__m256i *)to, v); }
static inline vint i_add_truncated(vmask mask, vint sum, vfloat v) {
    return _mm256_add_epi32(sum, _mm256_cvttps_epi32(_mm256_and_ps(mask, v)));
}
static inline vint i_pick(vmask mask, vint yes, vint no) {
    return _mm256_castps_si256(v_pick(mask, _mm256_castsi256_ps(yes), _mm256_castsi256_ps(no)));
}
static inline vmask i_equal(vint a, vint b) {
    return _mm256_castsi256_ps(_mm256_cmpeq_epi32(a, b));
}
static inline vmask i_is_index(vint v) {
    return _mm256_castsi256_ps(_mm256_cmpgt_epi32(v, i_all(-1)));
}

static inline int count_bits(uint64_t bits) { return (int)_mm_popcnt_u64(bits); }

/* The permutation that moves the masked lanes to the front, in order. */
static inline vpacking packing_for(uint64_t bits) {
    /* For each four-bit mask, its set positions, one to a byte. */
    static const uint32_t positions[16] = {0x0,   0x0,     0x1,     0x100,    0x2,   0x200,
                                           0x201, 0x20100, 0x3,     0x300,    0x301, 0x30100,
                                           0x302, 0x30200, 0x30201, 0x3020100};
    uint64_t upper = (uint64_t)(positions[bits >> 4] + 0x04040404U) << (8 * count_bits(bits & 15));
    return _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((int64_t)(positions[bits & 15] | upper)));
}
static inline vfloat v_pack(vfloat v, vpacking packing) {
    return _mm256_permutevar8x32_ps(v, packing);
}
static inline vint i_pack(vint v, vpacking packing) {
    return _mm256_permutevar8x32_epi32(v, packing);
}

static inline void store_lane_sums(int32_t sums[3], vint x, vint y, vint z) {
    vint mixed = _mm256_hadd_epi32(_mm256_hadd_epi32(x, y), _mm256_hadd_epi32(z, z));
    __m128i total =
        _mm_add_epi32(_mm256_castsi256_si128(mixed), _mm256_extracti128_si256(mixed, 1));
    sums[0] = _mm_cvtsi128_si32(total);
    sums[1] = _mm_extract_epi32(total, 1);
    sums[2] = _mm_extract_epi32(total, 2);
}

#endif
