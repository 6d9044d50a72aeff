/* Limbs as smooth paths. */
#include "mesher/wood_plan.h"

static void frame_limb(sw_wood *wood, size_t begin, size_t end) {
    const float *positions = wood->limbs.positions;
    sw_vec arriving = {0, 0, 1}, across = {1, 0, 0};
    double arc = 0;
    for (size_t i = begin; i < end; i++) {
        sw_vec segment = sw_sub(sw_load(positions, i + (i + 1 < end)), sw_load(positions, i));
        sw_vec leaving = sw_unit_or(segment, arriving);
        sw_vec along = i > begin ? sw_unit_or(sw_add(arriving, leaving), leaving) : leaving;
        across = sw_perpendicular(across, along);
        sw_store(wood->alongs, i, along);
        sw_store(wood->acrosses, i, across);
        wood->arcs[i] = arc;
        arc += sw_length(segment);
        arriving = leaving;
    }
}

void sw_frame_limbs(sw_wood *wood) {
    for (int32_t i = 0; i < wood->limbs.count; i++) {
        frame_limb(wood, (size_t)wood->limbs.offsets[i], (size_t)wood->limbs.offsets[i + 1]);
    }
}

int32_t sw_interval_of(const double *values, int32_t count, double value) {
    int32_t low = 0, high = count - 2;
    while (low < high) {
        int32_t middle = low + (high - low + 1) / 2;
        if (values[middle] <= value) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return low;
}

static sw_vec between(const float *xyz, size_t index, double share) {
    sw_vec first = sw_load(xyz, index);
    return sw_advance(first, sw_sub(sw_load(xyz, index + 1), first), share);
}

sw_frame sw_frame_at(const sw_wood *wood, int32_t limb, double station) {
    const sw_limbs *limbs = &wood->limbs;
    int32_t begin = limbs->offsets[limb], count = limbs->offsets[limb + 1] - begin;
    size_t i = (size_t)begin + (size_t)sw_interval_of(wood->arcs + begin, count, station);
    double length = wood->arcs[i + 1] - wood->arcs[i];
    double share = length > 0 ? sw_clamp((station - wood->arcs[i]) / length, 0, 1) : 0;
    sw_frame frame = {
        .centre = between(limbs->positions, i, share),
        .along = sw_unit_or(between(wood->alongs, i, share), sw_load(wood->alongs, i)),
        .radius = limbs->radii[i] + share * ((double)limbs->radii[i + 1] - limbs->radii[i]),
        .distance = limbs->distances[i] * (1 - share) + limbs->distances[i + 1] * share,
        .place = (double)i + share,
    };
    frame.across = sw_perpendicular(between(wood->acrosses, i, share), frame.along);
    frame.other = sw_cross(frame.along, frame.across);
    return frame;
}
