#include "spatial/table.h"

enum { HEADER = 3 * SW_AXIS_COUNT };

bool sw_table_open(sw_table *table, const float *packed, size_t count, int channels, double least,
                   double most) {
    *table = (sw_table){.channels = channels};
    if (count <= HEADER) {
        return count == 0;
    }
    double needed = channels;
    for (size_t axis = 0; axis < SW_AXIS_COUNT; axis++) {
        const float *row = packed + 3 * axis;
        if (!(isfinite(row[0]) && row[1] > 0 && isfinite(row[1]) && row[2] >= 1 && row[2] < 1e6f)) {
            return false;
        }
        table->firsts[axis] = row[0];
        table->spacings[axis] = row[1];
        table->sizes[axis] = (int32_t)row[2];
        needed *= table->sizes[axis];
    }
    bool is_sound = needed == (double)(count - HEADER);
    for (size_t i = HEADER; i < count; i++) {
        is_sound &= packed[i] >= least && packed[i] <= most;
    }
    table->values = is_sound ? packed + HEADER : NULL;
    return is_sound;
}

sw_vec sw_table_at(const sw_table *table, const sw_place *place) {
    size_t strides[SW_AXIS_COUNT], stride = 1, first = 0;
    double shares[SW_AXIS_COUNT];
    int used = 0;
    for (int axis = SW_AXIS_COUNT - 1; axis >= 0; axis--) {
        int32_t last = table->sizes[axis] - 1;
        if (last > 0) {
            double at = (place->along[axis] - table->firsts[axis]) / table->spacings[axis];
            at = at > 0 ? (at < last ? at : last) : 0;
            int32_t below = at < last ? (int32_t)at : last - 1;
            first += stride * (size_t)below;
            shares[used] = at - below;
            strides[used++] = stride;
            stride *= (size_t)last + 1;
        }
    }
    sw_vec sum = {0, 0, 0};
    for (unsigned corner = 0; corner < 1u << used; corner++) {
        size_t index = first;
        double weight = 1;
        for (int i = 0; i < used; i++) {
            bool is_above = corner >> i & 1;
            index += is_above ? strides[i] : 0;
            weight *= is_above ? shares[i] : 1 - shares[i];
        }
        sw_vec value = table->channels == 3 ? sw_load(table->values, index)
                                            : (sw_vec){table->values[index], 0, 0};
        sum = sw_advance(sum, value, weight);
    }
    return sum;
}
