/* Positions of set bits. The argument must not be zero. */
#ifndef SW_BITS_H
#define SW_BITS_H

#include <stdint.h>

#if defined(__GNUC__) || defined(__clang__)
static inline int sw_lowest_bit(uint64_t bits) { return __builtin_ctzll(bits); }
static inline int sw_highest_bit(uint64_t bits) { return 63 - __builtin_clzll(bits); }
#else
#include <intrin.h>
static inline int sw_lowest_bit(uint64_t bits) {
    unsigned long index;
    _BitScanForward64(&index, bits);
    return (int)index;
}
static inline int sw_highest_bit(uint64_t bits) {
    unsigned long index;
    _BitScanReverse64(&index, bits);
    return (int)index;
}
#endif

#endif
