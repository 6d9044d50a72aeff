/* Which vector instructions the processor has. Every kernel gives the same bits. */
#ifndef SW_PROCESSOR_H
#define SW_PROCESSOR_H

#include "base/base.h"

/* Among the kernels that a processor supports, later ones are faster. */
typedef enum {
    SW_KERNEL_PORTABLE,
    SW_KERNEL_AVX2,
    SW_KERNEL_AVX512,
    SW_KERNEL_NEON,
    SW_KERNEL_COUNT,
} sw_kernel;

bool sw_can_run(sw_kernel kernel);

/* On a function whose plain loops the compiler may vectorize for AVX2. Call it only if the
 * processor can run that. */
#if defined(SW_HAS_X64_KERNELS) && (defined(__GNUC__) || defined(__clang__))
#define SW_FOR_AVX2 __attribute__((target("avx2")))
#else
#define SW_FOR_AVX2
#endif

#endif
