/* Writes the planned mesh. A ring of n vertices has n + 1 wedges, the last across the seam. */
#include "mesher/wood_plan.h"

#include <string.h>

/* An outline fills at most this share of its hole. */
#define FULLEST 0.88

typedef struct {
    const sw_wood *wood;
    sw_wood_mesh mesh;
    int32_t vertices, wedges;
    size_t triangles;
    int32_t limb, sides;
    double cosines[SW_MOST_SIDES], sines[SW_MOST_SIDES];
} mesh_writer;

static int32_t add_vertex(mesh_writer *p, sw_vec at, double place) {
    sw_store(p->mesh.vertices, (size_t)p->vertices, at);
    p->mesh.places[p->vertices] = place;
    return p->vertices++;
}

static int32_t add_wedge(mesh_writer *p, int32_t vertex, double turns, double v, double radius) {
    p->mesh.welds[p->wedges] = vertex;
    sw_vec uv = {(turns - 0.5) * SW_FULL_TURN * radius, v, radius};
    sw_store(p->mesh.uvs, (size_t)p->wedges, uv);
    return p->wedges++;
}

static void add_triangle(mesh_writer *p, int32_t a, int32_t b, int32_t c) {
    int32_t *corners = p->mesh.triangles + 3 * p->triangles++;
    corners[0] = a;
    corners[1] = b;
    corners[2] = c;
}

/* Joins two rings, given by their first wedges, and skips the cells that are holes. */
static void add_band(mesh_writer *p, int32_t low, int32_t high, const int32_t *holes) {
    for (int32_t i = 0; i < p->sides; i++) {
        if (!holes || !holes[i]) {
            add_triangle(p, low + i, low + i + 1, high + i + 1);
            add_triangle(p, low + i, high + i + 1, high + i);
        }
    }
}

static void close_ring(mesh_writer *p) {
    size_t first = (size_t)(p->wedges - p->sides);
    add_wedge(p, p->mesh.welds[first], 1, p->mesh.uvs[3 * first + 1], p->mesh.uvs[3 * first + 2]);
}

static sw_vec on_ring(const mesh_writer *p, const sw_frame *frame, int32_t side) {
    sw_vec out =
        sw_advance(sw_scale(frame->across, p->cosines[side]), frame->other, p->sines[side]);
    return sw_advance(frame->centre, out, frame->radius);
}

static bool is_amid_hole(const int32_t *below, int32_t sides, int32_t side) {
    int32_t left = (side ? side : sides) - 1, hole = below[side];
    return hole && below[left] == hole && below[sides + side] == hole &&
           below[sides + left] == hole;
}

static void add_grid(mesh_writer *p, const sw_tube *tube) {
    for (int32_t ring = 0; ring < tube->ring_count; ring++) {
        double station = p->wood->stations[tube->first_ring + (size_t)ring];
        sw_frame frame = sw_frame_at(p->wood, p->limb, station);
        size_t row = ring ? (size_t)ring - 1 : 0;
        const int32_t *below = p->wood->slots + tube->first_slot + row * (size_t)p->sides;
        int32_t first = p->wedges;
        for (int32_t i = 0; i < p->sides; i++) {
            bool is_unused = ring && is_amid_hole(below, p->sides, i);
            int32_t vertex = is_unused ? 0 : add_vertex(p, on_ring(p, &frame, i), frame.place);
            add_wedge(p, vertex, (double)i / p->sides, frame.distance, frame.radius);
        }
        close_ring(p);
        if (ring) {
            add_band(p, first - p->sides - 1, first, below);
        }
    }
}

/* An end of the grid. `sign` is 1 at the start, and -1 at the end. */
typedef struct {
    sw_frame frame;
    int32_t wedge, sign;
} tube_end;

/* The cap is flat at the start of a limb, and pointed at its tip. */
static void add_cap(mesh_writer *p, const tube_end *end) {
    const sw_frame *frame = &end->frame;
    sw_vec at = sw_advance(frame->centre, frame->along, end->sign < 0 ? frame->radius : 0);
    int32_t apex = add_wedge(p, add_vertex(p, at, frame->place), 0.5,
                             frame->distance - end->sign * frame->radius, frame->radius);
    for (int32_t i = 0; i < p->sides; i++) {
        add_triangle(p, apex, end->wedge + i + (end->sign > 0), end->wedge + i + (end->sign < 0));
    }
}

/* A point on the host's grid, and the host's frame there. */
typedef struct {
    sw_vec at;
    sw_frame frame;
    double turns;
} host_point;

static sw_span fitted(sw_span ideal, sw_span room) {
    double half = FULLEST * (room.high - room.low) / 2, middle = (room.low + room.high) / 2;
    double own = fmin((ideal.high - ideal.low) / 2, half);
    middle += sw_clamp((ideal.low + ideal.high) / 2 - middle, own - half, half - own);
    return (sw_span){middle - own, middle + own};
}

static double mapped(double value, sw_span from, sw_span to) {
    double share = from.high > from.low ? (value - from.low) / (from.high - from.low) : 0.5;
    return to.low + sw_clamp(share, 0, 1) * (to.high - to.low);
}

/* A graft's ideal footprint, and the one that fits in its hole. */
typedef struct {
    const sw_graft *graft;
    sw_footprint ideal, given;
} hole_fit;

static hole_fit fit_in_hole(const sw_wood *wood, const sw_graft *graft) {
    sw_hole hole = graft->hole;
    const double *stations = wood->stations + wood->tubes[graft->host].first_ring + hole.row;
    sw_footprint ideal = sw_footprint_of(graft, wood->limbs.sides[graft->host]);
    return (hole_fit){graft,
                      ideal,
                      {fitted(ideal.columns, (sw_span){hole.column, hole.column + hole.columns}),
                       fitted(ideal.stations, (sw_span){stations[0], stations[hole.rows]})}};
}

static host_point on_outline(const sw_wood *wood, const hole_fit *s, double phase, double flare) {
    double sides = wood->limbs.sides[s->graft->host];
    sw_offset offset = sw_outline_at(s->graft, phase, flare);
    double column =
        mapped(s->graft->column + offset.turns * sides, s->ideal.columns, s->given.columns);
    double station =
        mapped(s->graft->station + offset.length, s->ideal.stations, s->given.stations);
    sw_frame frame = sw_frame_at(wood, s->graft->host, station);
    /* On the polygon's flat side, and not on the circle round it. */
    double angle = SW_FULL_TURN * column / sides, half = SW_FULL_TURN / sides / 2;
    double reach = frame.radius * cos(half) / cos((column - floor(column) - 0.5) * 2 * half);
    sw_vec out = sw_advance(sw_scale(frame.across, cos(angle)), frame.other, sin(angle));
    return (host_point){sw_advance(frame.centre, out, reach), frame, column / sides};
}

/* Adds wedges round the hole, anticlockwise from its lower left corner. */
static void add_rim(mesh_writer *p, const sw_graft *graft) {
    sw_hole hole = graft->hole;
    int32_t sides = p->wood->limbs.sides[graft->host], row = hole.row, column = hole.column;
    const int32_t lengths[4] = {hole.columns, hole.rows, hole.columns, hole.rows};
    for (int edge = 0; edge < 4; edge++) {
        for (int32_t i = 0; i < lengths[edge]; i++) {
            size_t wedge = (size_t)p->wood->tubes[graft->host].first_wedge +
                           (size_t)row * (size_t)(sides + 1) +
                           (size_t)((column % sides + sides) % sides);
            const float *uv = p->mesh.uvs + 3 * wedge;
            add_wedge(p, p->mesh.welds[wedge], (double)column / sides, uv[1], uv[2]);
            column += (edge == 0) - (edge == 2);
            row += (edge == 1) - (edge == 3);
        }
    }
}

/* How far round the rim, in turns, the middle of one of its edges is. Each side is a quarter. */
static double rim_turns(sw_hole hole, int32_t edge) {
    int32_t half = hole.columns + hole.rows, rest = edge % half;
    double sides = rest < hole.columns ? (rest + 0.5) / hole.columns
                                       : 1 + (rest - hole.columns + 0.5) / hole.rows;
    return (edge < half ? 0 : 0.5) + sides / 4;
}

/* Triangulates the host's surface between the rim and the outline. The outline's wedges follow
 * the rim's, and start at `phase`. */
static void stitch(mesh_writer *p, sw_hole hole, int32_t rim, double phase) {
    int32_t edges = 2 * (hole.columns + hole.rows), n = p->sides, outline = rim + edges;
    double corner = (0.625 - phase / SW_FULL_TURN) * n, lead = round(corner) - corner;
    int32_t first = (int32_t)round(corner);
    for (int32_t k = 0, j = 0; k < edges || j < n;) {
        int32_t outer = rim + k % edges, inner = outline + (first + j) % n;
        if (j == n || (k < edges && rim_turns(hole, k) < (lead + j + 0.5) / n)) {
            add_triangle(p, outer, rim + ++k % edges, inner);
        } else {
            add_triangle(p, outer, outline + (first + ++j) % n, inner);
        }
    }
}

/* Each line of the collar is a parabola: it starts tangent to the host's surface, and ends tangent
 * to the branch's. */
static void add_collar(mesh_writer *p, const tube_end *end, const sw_graft *graft) {
    const sw_frame *own = &end->frame;
    int32_t n = p->sides, rings = sw_collar_rings(n), first = p->wedges;
    sw_vec out = sw_scale(own->along, end->sign), sideways = sw_perpendicular(graft->sideways, out);
    double phase =
        atan2(sw_dot(own->across, sw_cross(out, sideways)), sw_dot(own->across, sideways));
    hole_fit s = fit_in_hole(p->wood, graft);
    host_point bases[SW_MOST_SIDES];
    sw_vec bends[SW_MOST_SIDES];
    for (int32_t i = 0; i < n; i++) {
        double angle = phase + end->sign * SW_FULL_TURN * i / n;
        bases[i] = on_outline(p->wood, &s, angle, SW_COLLAR_FLARE);
        bends[i] = rings > 1 ? on_outline(p->wood, &s, angle, 1).at : bases[i].at;
    }
    for (int32_t ring = 0; ring < rings; ring++) {
        double t = (double)ring / rings;
        for (int32_t i = 0; i < n; i++) {
            sw_vec top = on_ring(p, own, i), at = sw_scale(bases[i].at, (1 - t) * (1 - t));
            at = sw_advance(sw_advance(at, bends[i], 2 * t * (1 - t)), top, t * t);
            add_wedge(p, add_vertex(p, at, own->place), (double)i / n,
                      own->distance - end->sign * sw_length(sw_sub(top, at)), own->radius);
        }
        close_ring(p);
    }
    for (int32_t ring = 0; ring < rings; ring++) {
        int32_t near = first + ring * (n + 1), far = ring + 1 < rings ? near + n + 1 : end->wedge;
        add_band(p, end->sign > 0 ? near : far, end->sign > 0 ? far : near, NULL);
    }
    int32_t rim = p->wedges;
    add_rim(p, graft);
    for (int32_t j = 0; j < n; j++) {
        int32_t i = (n + end->sign * j) % n;
        add_wedge(p, p->mesh.welds[first + i], bases[i].turns, bases[i].frame.distance,
                  bases[i].frame.radius);
    }
    stitch(p, graft->hole, rim, phase);
}

static void add_tube(mesh_writer *p, const sw_tube *tube) {
    if (p->sides != p->wood->limbs.sides[p->limb]) {
        p->sides = p->wood->limbs.sides[p->limb];
        for (int32_t i = 0; i < p->sides; i++) {
            p->cosines[i] = cos(SW_FULL_TURN * i / p->sides);
            p->sines[i] = sin(SW_FULL_TURN * i / p->sides);
        }
    }
    add_grid(p, tube);
    const tube_end ends[2] = {
        {sw_frame_at(p->wood, p->limb, tube->shown.low), tube->first_wedge, 1},
        {sw_frame_at(p->wood, p->limb, tube->shown.high), p->wedges - p->sides - 1, -1}};
    for (int i = 0; i < 2; i++) {
        if (tube->grafts[i].host < 0) {
            add_cap(p, &ends[i]);
        } else {
            add_collar(p, &ends[i], &tube->grafts[i]);
        }
    }
}

/* Weighted by area. */
static void add_normals(const mesh_writer *p) {
    const sw_wood_mesh *mesh = &p->mesh;
    memset(mesh->normals, 0, 3 * sizeof(float) * (size_t)p->vertices);
    for (const int32_t *wedges = mesh->triangles; wedges < mesh->triangles + 3 * p->triangles;
         wedges += 3) {
        size_t corners[3];
        for (int i = 0; i < 3; i++) {
            corners[i] = (size_t)mesh->welds[wedges[i]];
        }
        sw_vec a = sw_load(mesh->vertices, corners[0]);
        sw_vec normal = sw_cross(sw_sub(sw_load(mesh->vertices, corners[1]), a),
                                 sw_sub(sw_load(mesh->vertices, corners[2]), a));
        for (int i = 0; i < 3; i++) {
            sw_store(mesh->normals, corners[i], sw_add(sw_load(mesh->normals, corners[i]), normal));
        }
    }
    for (size_t i = 0; i < (size_t)p->vertices; i++) {
        sw_store(mesh->normals, i, sw_unit_or(sw_load(mesh->normals, i), (sw_vec){0, 0, 1}));
    }
}

void sw_wood_write(sw_wood *wood, sw_wood_mesh mesh) {
    mesh_writer p = {wood, mesh};
    for (; p.limb < wood->limbs.count; p.limb++) {
        sw_tube *tube = &wood->tubes[p.limb];
        tube->first_wedge = p.wedges;
        if (!tube->is_buried) {
            add_tube(&p, tube);
        }
    }
    add_normals(&p);
}
