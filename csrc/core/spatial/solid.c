#include "spatial/solid.h"

#include "spatial/windings.h"

/* A piece whose volume is below this share of area^1.5 is a sheet, with no inside to orient by. */
#define FLAT 1e-4
enum { CAVITY_PROBES = 64 };

typedef struct {
    sw_vec moment; /* of area */
    double area, volume;
    double agreement; /* the area wound like the piece's first triangle, minus the rest */
    int32_t triangles, seen;
    bool needs_flip, is_cavity;
} piece;

bool sw_is_inside(const sw_bvh *bvh, sw_vec point) {
    int inside_votes = 0, outside_votes = 0;
    for (int axis = 0; inside_votes < 4 && outside_votes < 3; axis++) {
        sw_windings windings = sw_bvh_windings(bvh, point, axis);
        int votes = (windings.forward > 0) + (windings.backward > 0);
        inside_votes += votes;
        outside_votes += 2 - votes;
    }
    return inside_votes >= 4;
}

static double cone_volume(const sw_triangle *triangle, sw_vec apex) {
    return sw_dot(sw_area_normal(triangle), sw_sub(sw_corner(triangle, 0), apex)) / 6;
}

/* Measures each piece, and returns the whole mesh's volume as it was wound. */
static double measure(const sw_bvh *bvh, const sw_membership *members, piece *pieces) {
    double volume = 0;
    for (int32_t i = 0; i < bvh->triangle_count; i++) {
        sw_membership member = members[bvh->sources[i]];
        piece *own = &pieces[member.piece];
        double area = sw_length(sw_area_normal(&bvh->triangles[i])) / 2;
        own->moment = sw_advance(own->moment, sw_centroid(&bvh->triangles[i]), area);
        own->area += area;
        own->agreement += member.is_flipped ? -area : area;
        own->triangles++;
        volume += cone_volume(&bvh->triangles[i], sw_middle(&bvh->boxes[0].bounds));
    }
    for (int32_t i = 0; i < bvh->triangle_count; i++) {
        sw_membership member = members[bvh->sources[i]];
        piece *own = &pieces[member.piece];
        if (own->area > 0) {
            double cone = cone_volume(&bvh->triangles[i], sw_scale(own->moment, 1 / own->area));
            own->volume += member.is_flipped ? -cone : cone;
        }
    }
    return volume;
}

/* A piece is not a cavity if any point just outside it is outside the solid. */
static void probe_cavities(const sw_bvh *bvh, const sw_membership *members, piece *pieces) {
    for (int32_t i = 0; i < bvh->triangle_count; i++) {
        piece *own = &pieces[members[bvh->sources[i]].piece];
        if (own->is_cavity && own->seen++ % (own->triangles / CAVITY_PROBES + 1) == 0) {
            sw_vec normal = sw_unit_or(sw_area_normal(&bvh->triangles[i]), (sw_vec){0, 0, 1});
            sw_vec outside =
                sw_advance(sw_centroid(&bvh->triangles[i]), normal, sw_skin_depth(bvh));
            own->is_cavity = sw_is_inside(bvh, outside);
        }
    }
}

static void orient(sw_bvh *bvh, const sw_membership *members, piece *pieces) {
    bool is_inside_out = measure(bvh, members, pieces) < 0;
    for (int32_t i = 0; i < bvh->triangle_count; i++) {
        if (members[i].piece != i) {
            continue;
        }
        piece *each = &pieces[i];
        bool flip_as_given = (each->agreement < 0) != is_inside_out;
        bool is_sheet = fabs(each->volume) <= FLAT * each->area * sqrt(each->area);
        each->needs_flip = is_sheet ? flip_as_given : each->volume < 0;
        each->is_cavity = each->needs_flip != flip_as_given;
    }
    for (int32_t i = 0; i < bvh->triangle_count; i++) {
        sw_membership member = members[bvh->sources[i]];
        if (member.is_flipped != pieces[member.piece].needs_flip) {
            sw_flip(&bvh->triangles[i]);
        }
    }
    probe_cavities(bvh, members, pieces);
    for (int32_t i = 0; i < bvh->triangle_count; i++) {
        if (pieces[members[bvh->sources[i]].piece].is_cavity) {
            sw_flip(&bvh->triangles[i]);
        }
    }
}

sw_status sw_orient_solid(sw_bvh *bvh, const sw_membership *members) {
    piece *pieces = sw_allocate_zeroed((size_t)bvh->triangle_count, sizeof *pieces);
    if (!pieces) {
        return SW_OUT_OF_MEMORY;
    }
    orient(bvh, members, pieces);
    free(pieces);
    return SW_OK;
}
