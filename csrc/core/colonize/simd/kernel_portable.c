/* The kernel that needs nothing of the processor beyond its architecture. */
#include "colonize/colony.h"

#if defined(SW_HAS_X64_KERNELS) && !defined(SW_PLAIN_C)
#include "simd/lanes_sse2.h"
#else
#include "simd/lanes_portable.h"
#endif

#include "colonize/simd/kernel_sweep.h"

bool sw_sweep_portable(sw_grower *grower, sw_sweeper *sweeper, int32_t box) {
    return sweep(grower, sweeper, box);
}
