/* Only this file is compiled for AVX2, so the rest still loads on older processors. */
#include "colony.h"

#ifdef SW_HAS_AVX2_KERNEL

#include <immintrin.h>
#include <string.h>

#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx2,popcnt"))), apply_to = function)
#elif defined(__GNUC__)
#pragma GCC target("avx2,popcnt")
#endif

#include "lanes_avx2.h"

#include "kernel_pull.h"

sw_status sw_attract_avx2(sw_grower *grower) { return attract(grower); }

#if defined(__clang__)
#pragma clang attribute pop
#endif

#endif
