#include "skeleton/radii.h"

void sw_relative_radii(const int32_t *parents, int32_t count, sw_radii_model model, double exponent,
                       double *radii) {
    for (int32_t i = 0; i < count; i++) {
        radii[i] = 0;
    }
    /* Most counts are small, and pow is the whole cost. */
    double small_roots[64];
    for (int load = 0; load < 64; load++) {
        small_roots[load] = pow(load, 1 / exponent);
    }
    for (int32_t i = count - 1; i >= 0; i--) {
        double load = radii[i] + (model == SW_RADII_BY_DESCENDANTS || radii[i] == 0);
        if (parents[i] >= 0) {
            radii[parents[i]] += load;
        }
        radii[i] = load < 64 ? small_roots[(int)load] : pow(load, 1 / exponent);
    }
}

void sw_blend_radii(const int32_t *parents, int32_t count, const int32_t *main_children,
                    const double *lengths, double reach, double *radii) {
    for (int32_t i = 0; i < count; i++) {
        double span = reach * radii[i];
        if (parents[i] >= 0 && main_children[parents[i]] == i && span > 0) {
            radii[i] += (radii[parents[i]] - radii[i]) * span / (span + lengths[i]);
        }
    }
}
