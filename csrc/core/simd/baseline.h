/* The widest lanes that every processor of the architecture has. */
#ifndef SW_BASELINE_H
#define SW_BASELINE_H

#include "base/base.h"

#if defined(SW_HAS_X64_KERNELS) && !defined(SW_PLAIN_C)
#include "simd/lanes_sse2.h"
#elif defined(SW_HAS_NEON_KERNEL) && !defined(SW_PLAIN_C)
#include "simd/lanes_neon.h"
#else
#include "simd/lanes_portable.h"
#endif

#include "simd/points.h"

#endif
