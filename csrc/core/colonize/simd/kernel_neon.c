#include "colonize/colony.h"

#ifdef SW_HAS_NEON_KERNEL

#include "simd/lanes_neon.h"

#include "colonize/simd/kernel_sweep.h"

bool sw_sweep_neon(sw_grower *grower, sw_sweeper *sweeper, int32_t box) {
    return sweep(grower, sweeper, box);
}

#endif
