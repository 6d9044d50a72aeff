#include "colonize/simd/lanes_portable.h"

#include "colonize/simd/kernel_sweep.h"

bool sw_sweep_portable(sw_grower *grower, sw_sweeper *sweeper, int32_t box) {
    return sweep(grower, sweeper, box);
}
