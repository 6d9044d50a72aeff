/* Asks the processor which kernels it can run. */
#include "base/processor.h"

#if defined(SW_HAS_NEON_KERNEL)
static bool has_instructions(sw_kernel kernel) { return kernel == SW_KERNEL_NEON; }
#elif !defined(SW_HAS_X64_KERNELS)
static bool has_instructions(sw_kernel kernel) { return kernel == SW_KERNEL_PORTABLE; }
#else

#ifdef _MSC_VER
#include <intrin.h>
static void read_cpuid(int leaf, unsigned registers[4]) { __cpuidex((int *)registers, leaf, 0); }
static uint64_t saved_registers(void) { return _xgetbv(0); }
#else
#include <cpuid.h>
static void read_cpuid(int leaf, unsigned registers[4]) {
    __get_cpuid_count((unsigned)leaf, 0, &registers[0], &registers[1], &registers[2],
                      &registers[3]);
}
static uint64_t saved_registers(void) {
    uint32_t low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
}
#endif

enum { SYSTEM_SAVES = 1 << 27, AVX2 = 1 << 5, AVX512F = 1 << 16, YMM = 0x06, ZMM = 0xE6 };

/* The instructions are of no use unless the system saves their registers. */
static bool has_instructions(sw_kernel kernel) {
    unsigned basic[4] = {0}, extended[4] = {0};
    read_cpuid(1, basic);
    read_cpuid(7, extended);
    uint64_t saved = basic[2] & SYSTEM_SAVES ? saved_registers() : 0;
    return (kernel == SW_KERNEL_AVX2 && (extended[1] & AVX2) && (saved & YMM) == YMM) ||
           (kernel == SW_KERNEL_AVX512 && (extended[1] & AVX512F) && (saved & ZMM) == ZMM);
}

#endif

bool sw_can_run(sw_kernel kernel) {
    return kernel == SW_KERNEL_PORTABLE || has_instructions(kernel);
}
