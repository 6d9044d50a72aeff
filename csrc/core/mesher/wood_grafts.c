/* Where a limb comes out of its host, and the outline that it has there. */
#include "mesher/wood_plan.h"

enum { MOST_SEGMENTS_SEARCHED = 256, EXIT_REFINEMENTS = 5 };

/* A branch that leaves at a flatter angle is fitted as if it left at this one, about 27 degrees. */
#define LEAST_SINE 0.45
/* An outline reaches at most this share of its host's width. */
#define WIDEST 0.95

typedef struct {
    int32_t segment; /* by its first point */
    double station, distance, radius;
} closest_point;

static closest_point to_segment(const sw_wood *wood, int32_t segment, sw_vec point) {
    size_t i = (size_t)segment;
    const float *radii = wood->limbs.radii;
    sw_vec start = sw_load(wood->limbs.positions, i), offset = sw_sub(point, start);
    sw_vec along = sw_sub(sw_load(wood->limbs.positions, i + 1), start);
    double squared = sw_dot(along, along);
    double share = squared > 0 ? sw_clamp(sw_dot(offset, along) / squared, 0, 1) : 0;
    return (closest_point){segment, wood->arcs[i] + share * (wood->arcs[i + 1] - wood->arcs[i]),
                           sw_length(sw_advance(offset, along, -share)),
                           radii[i] + share * ((double)radii[i + 1] - radii[i])};
}

/* The closest point on the host, by local search from a segment. */
static closest_point to_host(const sw_wood *wood, int32_t host, int32_t segment, sw_vec point) {
    closest_point best = to_segment(wood, segment, point);
    for (int32_t direction = -1; direction <= 1; direction += 2) {
        for (int tries = 0; tries < MOST_SEGMENTS_SEARCHED; tries++) {
            int32_t next = best.segment + direction;
            if (next < wood->limbs.offsets[host] || next + 1 >= wood->limbs.offsets[host + 1]) {
                break;
            }
            closest_point other = to_segment(wood, next, point);
            if (other.distance >= best.distance) {
                break;
            }
            best = other;
        }
    }
    return best;
}

typedef struct {
    int32_t limb, end;
} limb_end;

static double from_end(const sw_wood *wood, limb_end branch, double length) {
    return branch.end ? sw_limb_length(wood, branch.limb) - length : length;
}

static sw_graft graft_at(const sw_wood *wood, limb_end branch, int32_t host, double exit,
                         closest_point near) {
    sw_frame own = sw_frame_at(wood, branch.limb, from_end(wood, branch, exit));
    sw_frame host_frame = sw_frame_at(wood, host, near.station);
    sw_vec out = sw_perpendicular(sw_sub(own.centre, host_frame.centre), host_frame.along);
    double turns =
        atan2(sw_dot(out, host_frame.other), sw_dot(out, host_frame.across)) / SW_FULL_TURN;
    double cosine = sw_dot(own.along, host_frame.along) * (branch.end ? -1 : 1);
    double sine = sqrt(sw_clamp(1 - cosine * cosine, LEAST_SINE * LEAST_SINE, 1));
    return (sw_graft){.host = host,
                      .exit = exit,
                      .radius = own.radius,
                      .station = near.station,
                      .column = (turns + (turns < 0)) * wood->limbs.sides[host],
                      .host_radius = near.radius,
                      .sine = sine,
                      .cotangent = copysign(sqrt(1 - sine * sine), cosine) / sine,
                      .sideways = sw_cross(host_frame.along, out)};
}

/* Finds where a branch exits its host. If it never does, `exit` is its whole length. */
static sw_graft find_exit(const sw_wood *wood, limb_end branch, int32_t host, double station) {
    const int32_t *offsets = wood->limbs.offsets;
    int32_t count = offsets[branch.limb + 1] - offsets[branch.limb];
    closest_point near = {offsets[host] + sw_interval_of(wood->arcs + offsets[host],
                                                         offsets[host + 1] - offsets[host],
                                                         station)};
    sw_span lengths = {0, 0}, heights = {0, -1};
    for (int32_t i = 0; i < count && heights.high < 0; i++) {
        size_t point = (size_t)offsets[branch.limb] + (size_t)(branch.end ? count - 1 - i : i);
        near = to_host(wood, host, near.segment, sw_load(wood->limbs.positions, point));
        lengths = (sw_span){lengths.high, from_end(wood, branch, wood->arcs[point])};
        heights = (sw_span){heights.high, near.distance - near.radius};
    }
    double exit = lengths.high;
    for (int i = 0; i < EXIT_REFINEMENTS && heights.high > 0 && lengths.high > 0; i++) {
        double share = heights.low / (heights.low - heights.high);
        exit = lengths.low + share * (lengths.high - lengths.low);
        sw_frame own = sw_frame_at(wood, branch.limb, from_end(wood, branch, exit));
        near = to_host(wood, host, near.segment, own.centre);
        bool is_inside = near.distance < near.radius;
        *(is_inside ? &lengths.low : &lengths.high) = exit;
        *(is_inside ? &heights.low : &heights.high) = near.distance - near.radius;
    }
    return graft_at(wood, branch, host, exit, near);
}

static const sw_graft *attached_graft(const sw_tube *tube) {
    return &tube->grafts[tube->grafts[0].host < 0];
}

/* A fork in the buried part of a limb may come out of that limb's own host. */
static sw_graft find_graft(const sw_wood *wood, limb_end branch) {
    int32_t anchor = wood->limbs.anchors[2 * (size_t)branch.limb + (size_t)branch.end];
    if (anchor < 0) {
        return (sw_graft){.host = -1};
    }
    int32_t host = sw_run_of(wood->limbs.offsets, wood->limbs.count, anchor);
    const sw_tube *tube = &wood->tubes[host];
    if (tube->is_buried) {
        return find_exit(wood, branch, attached_graft(tube)->host, attached_graft(tube)->station);
    }
    sw_graft graft = find_exit(wood, branch, host, wood->arcs[anchor]);
    if (graft.station < tube->shown.low && tube->grafts[0].host >= 0) {
        sw_graft lower = find_exit(wood, branch, tube->grafts[0].host, tube->grafts[0].station);
        return lower.exit >= graft.exit ? lower : graft;
    }
    return graft;
}

/* Far enough out that the ring is clear of the host on the side of the crotch too. */
static double collar_length(const sw_graft *graft) {
    return graft->host < 0 ? 0 : graft->radius * (SW_COLLAR_FLARE * fabs(graft->cotangent) + 0.7);
}

void sw_find_grafts(sw_wood *wood) {
    for (int32_t limb = 0; limb < wood->limbs.count; limb++) {
        sw_tube *tube = &wood->tubes[limb];
        sw_graft *ends = tube->grafts;
        for (int32_t end = 0; end < 2; end++) {
            ends[end] = find_graft(wood, (limb_end){limb, end});
        }
        double length = sw_limb_length(wood, limb), open = length - ends[0].exit - ends[1].exit;
        double most = open * (ends[0].host >= 0 && ends[1].host >= 0 ? 0.4 : 0.7);
        tube->is_buried = open <= 0 && attached_graft(tube)->host >= 0;
        tube->shown = (sw_span){ends[0].exit + fmin(collar_length(&ends[0]), most),
                                length - ends[1].exit - fmin(collar_length(&ends[1]), most)};
    }
}

/* Where two cylinders meet. */
sw_offset sw_outline_at(const sw_graft *graft, double phase, double flare) {
    double radius = graft->radius * flare;
    double width = radius < WIDEST * graft->host_radius ? radius / graft->host_radius : WIDEST;
    double aside = width * cos(phase), sunk = (1 - sqrt(1 - aside * aside)) * graft->host_radius;
    return (sw_offset){asin(aside) / SW_FULL_TURN,
                       radius * sin(phase) / graft->sine - sunk * graft->cotangent};
}

sw_footprint sw_footprint_of(const sw_graft *graft, int32_t host_sides) {
    sw_offset side = sw_outline_at(graft, 0, SW_COLLAR_FLARE);
    /* The sides shift back toward the fork, and widen the outline by about a third as much. */
    double half = SW_COLLAR_FLARE * graft->radius / graft->sine, more = side.length / 3;
    double columns = side.turns * host_sides;
    return (sw_footprint){
        {graft->column - columns, graft->column + columns},
        {graft->station - half + fmin(more, 0), graft->station + half + fmax(more, 0)}};
}
