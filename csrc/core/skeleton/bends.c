#include "skeleton/bends.h"

/* The point between two that is farthest off their chord for its tolerance; or -1 if all are within
 * theirs. */
static int32_t worst_between(const sw_runs *runs, int32_t first, int32_t last) {
    sw_vec start = sw_load(runs->positions, (size_t)first);
    sw_vec chord = sw_sub(sw_load(runs->positions, (size_t)last), start);
    double per_square = 1 / (sw_dot(chord, chord) + 1e-60), most = 1;
    int32_t worst = -1;
    for (int32_t i = first + 1; i < last; i++) {
        sw_vec offset = sw_sub(sw_load(runs->positions, (size_t)i), start);
        double share = fmin(fmax(sw_dot(offset, chord) * per_square, 0), 1);
        double radius = runs->radii[first] + (runs->radii[last] - runs->radii[first]) * share;
        double error = sw_length(sw_advance(offset, chord, -share)) + fabs(runs->radii[i] - radius);
        if (error > most * runs->tolerances[i]) {
            most = error / runs->tolerances[i];
            worst = i;
        }
    }
    return worst;
}

void sw_mark_bends(const sw_runs *runs, uint8_t *is_kept) {
    for (int32_t first = 0; first + 1 < runs->count;) {
        int32_t last = first + 1;
        while (!is_kept[last] && last - first < runs->longest) {
            last++;
        }
        is_kept[last] = true;
        int32_t worst = worst_between(runs, first, last);
        if (worst < 0) {
            first = last;
        } else {
            is_kept[worst] = true;
        }
    }
}
