#include "base/random.h"

void sw_shuffle(int32_t *order, int32_t count, uint64_t seed) {
    for (int32_t i = 0; i < count; i++) {
        uint64_t place = sw_hash(seed, (uint64_t)i) % ((uint64_t)i + 1);
        order[i] = i;
        order[i] = order[place];
        order[place] = i;
    }
}

static double uniform_at(uint64_t seed, uint32_t key) {
    sw_random random = sw_random_for(seed, key);
    return sw_uniform(&random);
}

void sw_uniform_by_key(const int32_t *keys, int32_t count, uint64_t seed, double *values) {
    for (int32_t i = 0; i < count; i++) {
        values[i] = uniform_at(seed, (uint32_t)keys[i]);
    }
}

void sw_smooth_noise(const double *points, int32_t count, uint64_t seed, double *values) {
    const uint32_t strides[3] = {1, 1291, 1291 * 1291};
    const double shifts[3] = {uniform_at(seed, 0), uniform_at(seed, 1), uniform_at(seed, 2)};
    for (size_t i = 0; i < (size_t)count; i++) {
        double weights[3][2], total = 0;
        uint32_t base = 0;
        for (size_t axis = 0; axis < 3; axis++) {
            double at = points[3 * i + axis] + shifts[axis];
            at = at > -1e9 ? at < 1e9 ? at : 1e9 : -1e9;
            int32_t cell = (int32_t)at - (at < (int32_t)at);
            double fraction = at - cell;
            weights[axis][1] = fraction * fraction * (3 - 2 * fraction);
            weights[axis][0] = 1 - weights[axis][1];
            base += (uint32_t)cell * strides[axis];
        }
        for (uint32_t corner = 0; corner < 8; corner++) {
            uint32_t x = corner >> 2, y = corner >> 1 & 1, z = corner & 1;
            double value = uniform_at(seed, base + x + y * strides[1] + z * strides[2]);
            total += value * weights[0][x] * weights[1][y] * weights[2][z];
        }
        values[i] = total;
    }
}
