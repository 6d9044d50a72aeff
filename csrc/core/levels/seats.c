#include "levels/seats.h"

/* A seat this near to a segment's end, as a share of it, is at that end. */
#define SNAP 1e-3

static sw_vec segment_of(const sw_hosts *hosts, int32_t node) {
    int32_t parent = hosts->parents[node] < 0 ? node : hosts->parents[node];
    return sw_sub(sw_load(hosts->positions, (size_t)node),
                  sw_load(hosts->positions, (size_t)parent));
}

static double measure_at(const sw_hosts *hosts, int32_t head, double distance) {
    double measure = 0;
    for (int32_t node = head; node >= 0 && distance > 0; node = hosts->onward[node]) {
        double length = sw_length(segment_of(hosts, node));
        measure += fmin(length, distance) * hosts->weights[node];
        distance -= length;
    }
    return measure;
}

void sw_measure_limbs(const sw_hosts *hosts, sw_stretch stretch, double *measures) {
    for (size_t limb = 0; limb < (size_t)hosts->limb_count; limb++) {
        int32_t head = hosts->heads[limb];
        double length = 0, *own = measures + SW_LIMB_MEASURES * limb;
        for (int32_t node = head; node >= 0; node = hosts->onward[node]) {
            length += sw_length(segment_of(hosts, node));
        }
        double span = fmin(stretch.span, length);
        own[0] = length;
        own[1] = measure_at(hosts, head, length - span * (1 - stretch.start));
        own[2] = measure_at(hosts, head, length - span * (1 - stretch.end));
    }
}

typedef struct {
    int32_t node;
    sw_vec segment, direction, side;
    double before, size; /* the measure up to the segment, and its own */
} cursor;

static void enter(const sw_hosts *hosts, cursor *at, int32_t node) {
    at->node = node;
    at->segment = segment_of(hosts, node);
    at->direction = sw_unit_or(at->segment, at->direction);
    at->side =
        sw_perpendicular(sw_unit_or(sw_load(hosts->sides, (size_t)node), at->side), at->direction);
    at->before += at->size;
    at->size = sw_length(at->segment) * hosts->weights[node];
}

void sw_find_seats(const sw_hosts *hosts, sw_seats seats) {
    const sw_vec up = {0, 0, 1};
    for (int32_t limb = 0; limb < hosts->limb_count; limb++) {
        sw_vec level = sw_cross(segment_of(hosts, hosts->heads[limb]), up);
        cursor at = {.direction = up, .side = sw_unit_or(level, (sw_vec){0, -1, 0})};
        enter(hosts, &at, hosts->heads[limb]);
        for (size_t i = (size_t)seats.offsets[limb]; i < (size_t)seats.offsets[limb + 1]; i++) {
            while (seats.measures[i] > at.before + at.size * (1 + SNAP) &&
                   hosts->onward[at.node] >= 0) {
                enter(hosts, &at, hosts->onward[at.node]);
            }
            double back = at.size > 0 ? 1 - (seats.measures[i] - at.before) / at.size : 0;
            back = back > SNAP ? fmin(back, 1 - SNAP) : 0;
            seats.nodes[i] = at.node;
            seats.backs[i] = (float)back;
            sw_store(seats.positions, i,
                     sw_advance(sw_load(hosts->positions, (size_t)at.node), at.segment, -back));
            sw_store(seats.directions, i, at.direction);
            sw_store(seats.sides, i, at.side);
        }
    }
}
