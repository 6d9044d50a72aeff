/* Random numbers hashed from a key and an index, so that no result depends on the order of work.
 * The mixer is the finaliser of SplitMix64 (Steele, Lea and Flood 2014). */
#ifndef SW_RANDOM_H
#define SW_RANDOM_H

#include "base/base.h"

#define SW_GOLDEN 0x9E3779B97F4A7C15ULL

static inline uint64_t sw_mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL;
    return bits ^ (bits >> 31);
}

static inline uint64_t sw_hash(uint64_t key, uint64_t value) {
    return sw_mix(sw_mix(key + SW_GOLDEN) + value);
}

typedef struct {
    uint64_t state;
} sw_random;

static inline sw_random sw_random_for(uint64_t key, uint64_t item) {
    return (sw_random){sw_hash(key, item)};
}

static inline uint64_t sw_random_bits(sw_random *random) {
    random->state += SW_GOLDEN;
    return sw_mix(random->state);
}

/* In [0, 1). */
static inline double sw_uniform(sw_random *random) {
    return (double)(int64_t)(sw_random_bits(random) >> 11) * 0x1p-53;
}

/* Roughly normal, with a standard deviation of 1: a sum of four uniform draws needs no libm. */
static inline double sw_bell(sw_random *random) {
    uint64_t bits = sw_random_bits(random);
    uint64_t sum = (bits & 0xFFFF) + (bits >> 16 & 0xFFFF) + (bits >> 32 & 0xFFFF) + (bits >> 48);
    return (double)((int64_t)sum - 131070) * (1.7320508075688772 / 65536);
}

static inline sw_vec sw_bell_vector(sw_random *random) {
    /* Separate statements: C leaves the order of an initialiser's calls unspecified. */
    sw_vec v;
    v.x = sw_bell(random);
    v.y = sw_bell(random);
    v.z = sw_bell(random);
    return v;
}

/* Writes a permutation of 0..count-1. One more item changes at most one earlier entry. */
void sw_shuffle(int32_t *order, int32_t count, uint64_t seed);

/* Writes a number in [0, 1) for each key. */
void sw_uniform_by_key(const int32_t *keys, int32_t count, uint64_t seed, double *values);

/* Writes value noise in [0, 1) at each point, with features one unit across. */
void sw_smooth_noise(const double *points, int32_t count, uint64_t seed, double *values);

#endif
