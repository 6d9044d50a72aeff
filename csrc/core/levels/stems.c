#include "levels/stems.h"

#include "base/quaternion.h"
#include "base/random.h"

#define TAU 6.283185307179586

static const sw_vec UP = {0, 0, 1};

/* `from`, turned toward a unit vector that is at right angles to it. */
static sw_vec turned(sw_vec from, sw_vec toward, double angle) {
    return sw_advance(sw_scale(from, cos(angle)), toward, sin(angle));
}

void sw_aim_children(sw_children children, bool is_flat, uint64_t seed) {
    for (size_t i = 0; i < (size_t)children.count; i++) {
        sw_aim aim = children.aims[i];
        sw_random random = sw_random_for(seed, (uint32_t)children.keys[i]);
        sw_vec stray = sw_scale(sw_bell_vector(&random), aim.jitter);
        sw_vec along = sw_load(children.directions, i), side = sw_load(children.sides, i);
        sw_vec lower = sw_cross(along, side);
        sw_vec out = turned(lower, sw_scale(side, -1), aim.azimuth + stray.x);
        sw_vec direction = turned(along, out, aim.angle + stray.y);
        sw_vec upper = turned(sw_scale(out, -1), along, aim.angle + stray.y);
        if (is_flat) {
            upper = sw_cross(along, out);
            upper = sw_scale(upper, sin(aim.azimuth) < 0 ? -1 : 1);
        }
        direction = sw_unit_or(sw_advance(direction, UP, -aim.hang), direction);
        upper = sw_perpendicular(upper, direction);
        upper = turned(upper, sw_cross(direction, upper), aim.roll + stray.z);
        side = sw_cross(direction, upper);
        sw_store(children.directions, i, direction);
        sw_store(children.sides, i, side);
        sw_store(children.outwards, i, out);
        sw_store_quaternion(children.rotations + 4 * i, side, direction, upper);
    }
}

/* Solves d(angle from straight down) = -sin(angle) d(amount) exactly, so segments do not matter. */
static sw_vec sagged(sw_vec direction, double amount) {
    sw_vec level = {direction.x, direction.y, 0};
    double down = (1 - direction.z) * exp(amount), up = (1 + direction.z) * exp(-amount);
    double rise = (up - down) / (up + down);
    level = sw_scale(sw_unit_or(level, level), sqrt(fmax(1 - rise * rise, 0)));
    return sw_unit_or(sw_advance(level, UP, rise), direction);
}

/* A smooth angle along a stem, of about one radian. */
static double wandering(sw_random random, double share) {
    double slow = sw_uniform(&random), quick = sw_uniform(&random);
    return sin(TAU * (0.7 * share + slow)) + 0.5 * sin(TAU * (1.9 * share + quick));
}

static void grow_stem(sw_stems stems, size_t stem, double power, uint64_t seed) {
    sw_stem_shape shape = stems.shapes[stem];
    size_t first = (size_t)stems.offsets[stem], end = (size_t)stems.offsets[stem + 1];
    sw_random sideways = sw_random_for(seed, (uint32_t)stems.keys[stem]);
    sw_random upward = sw_random_for(seed + 1, (uint32_t)stems.keys[stem]);
    sw_vec at = sw_load(stems.origins, stem), direction = sw_load(stems.directions, stem);
    sw_vec side = sw_load(stems.sides, stem);
    bool may_lie = shape.sag > 0 && at.z >= shape.floor;
    double before = 0, bent = 0;
    for (size_t i = first; i < end; i++) {
        double share = stems.shares[i], step = (share - before) * shape.length;
        if (may_lie && i > first && at.z + direction.z * step < shape.floor) {
            direction = sw_perpendicular(direction, UP);
            side = sw_perpendicular(side, direction);
        }
        at = sw_advance(at, direction, step);
        sw_store(stems.positions, i, at);
        sw_store(stems.point_sides, i, side);
        if (i + 1 == end) {
            break;
        }
        double bend = pow(share / stems.shares[end - 2], power) - bent;
        double left = shape.wander * (wandering(sideways, share) - wandering(sideways, before));
        double down = shape.wander * (wandering(upward, share) - wandering(upward, before));
        sw_vec lower = sw_cross(direction, side);
        side = turned(side, lower, shape.twist * (share - before));
        direction = turned(direction, sw_cross(direction, side), shape.curve * bend + down);
        direction = sagged(turned(direction, side, left), shape.sag * bend);
        side = sw_perpendicular(side, direction);
        before = share;
        bent += bend;
    }
}

void sw_grow_stems(sw_stems stems, double stiffness, uint64_t seed) {
    for (size_t stem = 0; stem < (size_t)stems.count; stem++) {
        grow_stem(stems, stem, 1 + 3 * stiffness, seed);
    }
}
