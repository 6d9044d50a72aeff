/* Asks the processor which kernel it can run. */
#include "colony.h"

#if !defined(SW_HAS_AVX2_KERNEL)
static bool has_avx2(void) { return false; }
#elif defined(__GNUC__) || defined(__clang__)
static bool has_avx2(void) { return __builtin_cpu_supports("avx2"); }
#else
#include <intrin.h>
static bool has_avx2(void) {
    int basic[4], extended[4];
    __cpuid(basic, 1);
    __cpuidex(extended, 7, 0);
    bool system_saves_vectors = (basic[2] >> 27 & 1) && (_xgetbv(0) & 6) == 6;
    return system_saves_vectors && (extended[1] >> 5 & 1);
}
#endif

sw_kernel sw_fastest_kernel(void) { return has_avx2() ? SW_KERNEL_AVX2 : SW_KERNEL_PORTABLE; }
