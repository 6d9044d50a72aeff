/* A power function made of +, * and /, so that it gives the same bits with every C library. */
#ifndef SW_POWER_H
#define SW_POWER_H

#include "base/base.h"

#include <string.h>

/* To about ten digits. `base` is at least 1 and finite, and `exponent` is from 0 to 1. */
static inline double sw_power(double base, double exponent) {
    SW_ASSERT(base >= 1 && base < INFINITY && exponent >= 0 && exponent <= 1);
    const double ln2 = 0.6931471805599453, root2 = 1.4142135623730951;
    uint64_t bits;
    memcpy(&bits, &base, sizeof bits);
    double octave = (double)(int)(bits >> 52) - 1022.5, mantissa;
    bits = (bits & 0xFFFFFFFFFFFFFULL) | 0x3FF0000000000000ULL;
    memcpy(&mantissa, &bits, sizeof bits);
    /* ln(m / root2) = 2 atanh(z) */
    double z = (mantissa - root2) / (mantissa + root2), s = z * z;
    double series = 1 + s * (1. / 3 + s * (1. / 5 + s * (1. / 7 + s * (1. / 9 + s * (1. / 11)))));
    double twos = exponent * (octave + 2 / ln2 * z * series);
    int whole = (int)(twos + 0.5);
    /* The (4, 4) Pade approximant of exp. */
    double x = (twos - whole) * ln2, xx = x * x;
    double even = 1680 + xx * (180 + xx), odd = x * (840 + 20 * xx), scale;
    bits = (uint64_t)(whole + 1023) << 52;
    memcpy(&scale, &bits, sizeof bits);
    return scale * (even + odd) / (even - odd);
}

#endif
