#include "base/random.h"

void sw_shuffle(int32_t *order, int32_t count, uint64_t seed) {
    for (int32_t i = 0; i < count; i++) {
        uint64_t place = sw_hash(seed, (uint64_t)i) % ((uint64_t)i + 1);
        order[i] = i;
        order[i] = order[place];
        order[place] = i;
    }
}

void sw_uniform_by_key(const int32_t *keys, int32_t count, uint64_t seed, double *values) {
    for (int32_t i = 0; i < count; i++) {
        sw_random random = sw_random_for(seed, (uint32_t)keys[i]);
        values[i] = sw_uniform(&random);
    }
}
