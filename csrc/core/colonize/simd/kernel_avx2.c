/* Only this file is compiled for AVX2, so the rest still loads on older processors. */
#include "colonize/colony.h"

#ifdef SW_HAS_X64_KERNELS

#include <immintrin.h>
#include <string.h>

#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx2,popcnt"))), apply_to = function)
#elif defined(__GNUC__)
#pragma GCC target("avx2,popcnt")
#endif

#include "simd/lanes_avx2.h"

#include "colonize/simd/kernel_sweep.h"

bool sw_sweep_avx2(sw_grower *grower, sw_sweeper *sweeper, int32_t box) {
    return sweep(grower, sweeper, box);
}

#if defined(__clang__)
#pragma clang attribute pop
#endif

#endif
