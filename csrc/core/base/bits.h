/* Counts and finds set bits. The lowest and highest bit of zero are undefined. */
#ifndef SW_BITS_H
#define SW_BITS_H

#include <stdint.h>

/* Sums pairs, then fours, then bytes; not every processor has an instruction for it. */
static inline int sw_count_bits(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555U;
    bits = (bits & 0x3333333333333333U) + (bits >> 2 & 0x3333333333333333U);
    return (int)(((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0FU) * 0x0101010101010101U >> 56);
}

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
