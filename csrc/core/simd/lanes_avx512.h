/* Vector operations, sixteen lanes wide. They round like the portable ones. */
#ifndef SW_LANES_AVX512_H
#define SW_LANES_AVX512_H

#include "base/base.h"

#include <immintrin.h>

enum { LANES = 16 };
typedef __m512 vfloat;
typedef __m512i vint;
typedef __mmask16 vmask;
typedef __mmask16 vpacking;

static inline vfloat v_all(float value) { return _mm512_set1_ps(value); }
static inline vfloat v_load(const float *from) { return _mm512_loadu_ps(from); }
static inline void v_store(float *to, vfloat v) { _mm512_storeu_ps(to, v); }
static inline vfloat v_add(vfloat a, vfloat b) { return _mm512_add_ps(a, b); }
static inline vfloat v_sub(vfloat a, vfloat b) { return _mm512_sub_ps(a, b); }
static inline vfloat v_mul(vfloat a, vfloat b) { return _mm512_mul_ps(a, b); }
static inline vfloat v_div(vfloat a, vfloat b) { return _mm512_div_ps(a, b); }
static inline vfloat v_min(vfloat a, vfloat b) { return _mm512_min_ps(a, b); }
static inline vfloat v_max(vfloat a, vfloat b) { return _mm512_max_ps(a, b); }
static inline vfloat v_abs(vfloat v) { return _mm512_abs_ps(v); }
static inline vfloat v_sqrt(vfloat v) { return _mm512_sqrt_ps(v); }
static inline vmask v_less(vfloat a, vfloat b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
static inline vmask v_at_most(vfloat a, vfloat b) { return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ); }
static inline vfloat v_pick(vmask mask, vfloat yes, vfloat no) {
    return _mm512_mask_blend_ps(mask, no, yes);
}
static inline float v_smallest(vfloat v) { return _mm512_reduce_min_ps(v); }
static inline float v_largest(vfloat v) { return _mm512_reduce_max_ps(v); }

static inline vmask m_and(vmask a, vmask b) { return _mm512_kand(a, b); }
static inline vmask m_or(vmask a, vmask b) { return _mm512_kor(a, b); }
static inline vmask m_unless(vmask a, vmask b) { return _mm512_kandn(b, a); }
static inline vmask m_of_bits(uint64_t bits) { return (vmask)bits; }
static inline uint64_t m_bits(vmask mask) { return mask; }

static inline vint i_all(int32_t value) { return _mm512_set1_epi32(value); }
static inline vint i_load(const int32_t *from) { return _mm512_loadu_si512(from); }
static inline void i_store(int32_t *to, vint v) { _mm512_storeu_si512(to, v); }
static inline vint i_add_truncated(vmask mask, vint sum, vfloat v) {
    return _mm512_mask_add_epi32(sum, mask, sum, _mm512_cvttps_epi32(v));
}
static inline vint i_pick(vmask mask, vint yes, vint no) {
    return _mm512_mask_blend_epi32(mask, no, yes);
}
static inline vmask i_equal(vint a, vint b) { return _mm512_cmpeq_epi32_mask(a, b); }
static inline vmask i_is_index(vint v) { return _mm512_cmpgt_epi32_mask(v, i_all(-1)); }

static inline int count_bits(uint64_t bits) { return (int)_mm_popcnt_u64(bits); }

static inline vpacking packing_for(uint64_t bits) { return (vpacking)bits; }
static inline vfloat v_pack(vfloat v, vpacking packing) {
    return _mm512_mask_compress_ps(v, packing, v);
}
static inline vint i_pack(vint v, vpacking packing) {
    return _mm512_mask_compress_epi32(v, packing, v);
}

/* Interleaves the three, so that one series of halvings sums them all. */
static inline void store_lane_sums(int32_t sums[3], vint x, vint y, vint z) {
    vint xy = _mm512_add_epi32(_mm512_unpacklo_epi32(x, y), _mm512_unpackhi_epi32(x, y));
    vint zz = _mm512_add_epi32(z, _mm512_shuffle_epi32(z, _MM_PERM_CDAB));
    vint all = _mm512_add_epi32(_mm512_unpacklo_epi64(xy, zz), _mm512_unpackhi_epi64(xy, zz));
    __m256i half = _mm256_add_epi32(_mm512_castsi512_si256(all), _mm512_extracti64x4_epi64(all, 1));
    __m128i total = _mm_add_epi32(_mm256_castsi256_si128(half), _mm256_extracti128_si256(half, 1));
    sums[0] = _mm_cvtsi128_si32(total);
    sums[1] = _mm_extract_epi32(total, 1);
    sums[2] = _mm_extract_epi32(total, 2);
}

#endif
