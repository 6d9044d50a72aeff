#include "lanes_portable.h"

#include "kernel_pull.h"

sw_status sw_attract_portable(sw_grower *grower) { return attract(grower); }
