#include "skeleton/gnarl.h"

#include "base/random.h"

/* A node's state in its limb's noise function. */
typedef struct {
    uint64_t key;
    double phase;
    sw_vec noise, shift;
} noise_state;

static sw_vec knot(uint64_t key, uint64_t index) {
    sw_random random = sw_random_for(key, index);
    return sw_bell_vector(&random);
}

/* Half smoothstep and half linear between knots, so that limbs have corners and are not wavy. */
static sw_vec noise_at(uint64_t key, double phase) {
    uint64_t index = (uint64_t)phase;
    double t = phase - (double)index;
    sw_vec from = knot(key, index);
    return sw_advance(from, sw_sub(knot(key, index + 1), from), (t + t * t * (3 - 2 * t)) / 2);
}

static noise_state start_limb(const sw_gnarl_input *input, int32_t first, sw_vec shift) {
    uint64_t key = sw_hash(input->seed, (uint32_t)input->ids[first]);
    return (noise_state){key, 0, knot(key, 0), shift};
}

sw_status sw_gnarl(const sw_gnarl_input *input, float *positions) {
    noise_state *states = sw_allocate_zeroed((size_t)input->count, sizeof *states);
    if (!states) {
        return SW_OUT_OF_MEMORY;
    }
    for (int32_t i = 0; i < input->count; i++) {
        int32_t parent = input->parents[i];
        sw_vec at = sw_load(input->positions, (size_t)i);
        if (parent < 0) {
            states[i] = start_limb(input, i, (sw_vec){0, 0, 0});
        } else {
            noise_state from = input->main_children[parent] == i
                                   ? states[parent]
                                   : start_limb(input, i, states[parent].shift);
            sw_vec segment = sw_sub(at, sw_load(input->positions, (size_t)parent));
            /* A bend takes at least four segments, however short it is asked to be. */
            double length = sw_length(segment);
            double wavelength = fmax(input->wavelengths[i], 4 * length);
            double phase = from.phase + length / wavelength;
            sw_vec noise = noise_at(from.key, phase);
            sw_vec sideways =
                sw_flatten(sw_sub(noise, from.noise), sw_unit_or(segment, (sw_vec){0, 0, 1}));
            sw_vec shift = sw_advance(from.shift, sideways, input->amounts[i] * wavelength / 2);
            states[i] = (noise_state){from.key, phase, noise, shift};
        }
        sw_store(positions, (size_t)i, sw_add(at, states[i].shift));
    }
    free(states);
    return SW_OK;
}
