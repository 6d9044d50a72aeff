#include "lanes_portable.h"

#include "kernel_sweep.h"

bool sw_sweep_portable(sw_grower *grower, sw_sweeper *sweeper, int32_t box) {
    return sweep(grower, sweeper, box);
}
