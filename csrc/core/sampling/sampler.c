#include "sampling/sampler.h"

#include "base/bits.h"
#include "base/hints.h"
#include "base/random.h"
#include "base/thread_pool.h"
#include "spatial/solid.h"
#include "spatial/windings.h"

enum { PROBES = 512, MAX_CELLS = 1 << 18, MAX_SPLITS = 72, MAX_TRIES = 1 << 16 };

struct sw_sampler {
    sw_bvh bvh;
    sw_columns columns;
    double *areas;      /* a running sum over the hierarchy's triangles */
    int32_t *guides;    /* the triangle at each of `guide_count` even shares of it, and the last */
    size_t guide_count; /* a power of two, so that those shares are exact */
    sw_bounds *cells;   /* boxes of one size that cover the solid */
    size_t cell_count;
    double wall_depth; /* if the solid is all thin walls, a depth that crosses them; else 0 */
    /* Most meshes are closed and in one piece. Probes detect that, which saves rays. */
    bool rays_agree, has_no_overlap;
    bool has_inside;
};

typedef struct {
    sw_vec at, normal;
} surface_point;

static surface_point at_share(const sw_sampler *sampler, double share, sw_random *random) {
    const int32_t *guide = sampler->guides + (size_t)(share * (double)sampler->guide_count);
    int32_t low = guide[0], high = guide[1];
    double wanted = share * sampler->areas[sampler->bvh.triangle_count - 1];
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (sampler->areas[middle] > wanted) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    const sw_triangle *triangle = &sampler->bvh.triangles[low];
    double across = sqrt(sw_uniform(random)), along = sw_uniform(random);
    sw_vec a = sw_corner(triangle, 0), b = sw_corner(triangle, 1), c = sw_corner(triangle, 2);
    sw_vec far_edge = sw_advance(b, sw_sub(c, b), along);
    return (surface_point){sw_advance(a, sw_sub(far_edge, a), across),
                           sw_unit_or(sw_area_normal(triangle), (sw_vec){0, 0, 1})};
}

static surface_point on_surface(const sw_sampler *sampler, sw_random *random) {
    double share = sw_uniform(random);
    return at_share(sampler, share, random);
}

static bool is_inside(const sw_sampler *sampler, sw_vec point) {
    if (sampler->rays_agree) {
        sw_windings windings = sw_column_windings(&sampler->columns, &sampler->bvh, point);
        if (windings.forward == windings.backward) {
            return windings.forward > 0;
        }
    }
    return sw_is_inside(&sampler->bvh, point);
}

static bool try_volume(const sw_sampler *sampler, sw_random *random, sw_vec *point) {
    const sw_bounds *cell = &sampler->cells[sw_random_bits(random) % sampler->cell_count];
    sw_vec size = sw_extent(cell);
    point->x = cell->low[0] + sw_uniform(random) * size.x;
    point->y = cell->low[1] + sw_uniform(random) * size.y;
    point->z = cell->low[2] + sw_uniform(random) * size.z;
    return is_inside(sampler, *point);
}

/* Where pieces overlap, the surface that is buried has no shell. */
static bool try_shell(const sw_sampler *sampler, sw_random *random, double depth, sw_vec *point) {
    surface_point start = on_surface(sampler, random);
    double skin = sw_skin_depth(&sampler->bvh);
    *point = sw_advance(start.at, start.normal, -skin - depth * sw_uniform(random));
    return is_inside(sampler, *point) &&
           (sampler->has_no_overlap ||
            !is_inside(sampler, sw_advance(start.at, start.normal, skin)));
}

/* Just outside a closed surface, a ray exits as often as it enters, in both directions. */
static void probe_shortcuts(sw_sampler *sampler) {
    sw_random random = {0};
    double skin = sw_skin_depth(&sampler->bvh);
    sampler->rays_agree = sampler->has_no_overlap = true;
    for (int i = 0; i < PROBES && sampler->rays_agree; i++) {
        surface_point start = on_surface(sampler, &random);
        sw_vec outside = sw_advance(start.at, start.normal, skin);
        sw_windings first = sw_bvh_windings(&sampler->bvh, outside, 0);
        sw_windings second = sw_bvh_windings(&sampler->bvh, outside, 1 + i % 2);
        sampler->rays_agree = first.forward == first.backward &&
                              second.forward == second.backward && first.forward == second.forward;
        sampler->has_no_overlap &= sampler->rays_agree && first.forward == 0;
    }
}

static bool has_inside(const sw_sampler *sampler) {
    sw_random random = {0};
    sw_vec point;
    int hits = 0;
    for (int i = 0; i < PROBES; i++) {
        hits += try_shell(sampler, &random, 0, &point);
    }
    return hits >= PROBES / 64;
}

static int cell_hits(const sw_sampler *sampler) {
    sw_random random = {0};
    sw_vec point;
    int hits = 0;
    for (int i = 0; i < PROBES; i++) {
        hits += try_volume(sampler, &random, &point);
    }
    return hits;
}

/* Two depths are tried, since one may be in another wall. A plate's rim may pass, too. */
static bool reaches_depth(const sw_sampler *sampler, double depth) {
    sw_random random = {0};
    int hits = 0;
    for (int i = 0; i < 4 * PROBES && hits <= 2; i++) {
        surface_point start = on_surface(sampler, &random);
        hits += is_inside(sampler, sw_advance(start.at, start.normal, -depth)) &&
                is_inside(sampler, sw_advance(start.at, start.normal, -0.75 * depth));
    }
    return hits > 2;
}

/* Walls far thinner than a cell are rarely hit from the cells. A shell that is as deep as the
 * walls are thick covers them evenly, once from each side. */
static double wall_depth(const sw_sampler *sampler) {
    if (cell_hits(sampler) >= PROBES / 32) {
        return 0;
    }
    for (size_t i = 0; i < sampler->cell_count; i++) {
        if (!sw_bvh_may_touch(&sampler->bvh, &sampler->cells[i])) {
            return 0;
        }
    }
    double depth = 2 * sw_length(sw_extent(sampler->cells));
    while (depth > 2 * sw_skin_depth(&sampler->bvh) && !reaches_depth(sampler, depth / 2)) {
        depth /= 2;
    }
    return depth;
}

static sw_status halve_cells(sw_sampler *sampler) {
    sw_bounds *halves = sw_allocate(2 * sampler->cell_count, sizeof *halves);
    if (!halves) {
        return SW_OUT_OF_MEMORY;
    }
    int axis = sw_longest_axis(sampler->cells);
    size_t kept = 0;
    for (size_t i = 0; i < 2 * sampler->cell_count; i++) {
        sw_bounds half = sampler->cells[i / 2];
        (i % 2 ? half.low : half.high)[axis] = (float)sw_component(sw_middle(&half), axis);
        if (sw_bvh_may_touch(&sampler->bvh, &half) ||
            sw_is_inside(&sampler->bvh, sw_middle(&half))) {
            halves[kept++] = half;
        }
    }
    free(sampler->cells);
    sampler->cells = halves;
    sampler->cell_count = kept;
    return kept > 0 ? SW_OK : SW_NO_VOLUME;
}

/* Thin or far-apart shapes fill little of their bounding box, so it is cut down to fit them. */
static sw_status cover_solid(sw_sampler *sampler) {
    sampler->cells = sw_allocate(1, sizeof(sw_bounds));
    if (!sampler->cells) {
        return SW_OUT_OF_MEMORY;
    }
    sampler->cells[sampler->cell_count++] = sampler->bvh.boxes[0].bounds;
    probe_shortcuts(sampler);
    sw_status status = has_inside(sampler) ? SW_OK : SW_NO_VOLUME;
    for (int splits = 0; status == SW_OK && splits < MAX_SPLITS &&
                         sampler->cell_count < MAX_CELLS && cell_hits(sampler) < PROBES / 10;
         splits++) {
        status = halve_cells(sampler);
    }
    if (status == SW_OK && sampler->cell_count >= MAX_CELLS) {
        sampler->wall_depth = wall_depth(sampler);
    }
    return status;
}

static sw_status lay_guides(sw_sampler *sampler, double total) {
    int32_t triangle = 0, last = sampler->bvh.triangle_count - 1;
    size_t count = sampler->guide_count = (size_t)1 << sw_highest_bit((uint64_t)last + 1);
    sampler->guides = sw_allocate(count + 1, sizeof(int32_t));
    if (!sampler->guides) {
        return SW_OUT_OF_MEMORY;
    }
    for (size_t i = 0; i <= count; i++) {
        double wanted = (double)i / (double)count * total;
        while (triangle < last && sampler->areas[triangle] <= wanted) {
            triangle++;
        }
        sampler->guides[i] = triangle;
    }
    return SW_OK;
}

static sw_status sum_areas(sw_sampler *sampler) {
    sampler->areas = sw_allocate_zeroed((size_t)sampler->bvh.triangle_count, sizeof(double));
    if (!sampler->areas) {
        return SW_OUT_OF_MEMORY;
    }
    double sum = 0;
    for (int32_t i = 0; i < sampler->bvh.triangle_count; i++) {
        sum += sw_length(sw_area_normal(&sampler->bvh.triangles[i]));
        sampler->areas[i] = sum;
    }
    return sum > 0 ? lay_guides(sampler, sum) : SW_NO_AREA;
}

sw_status sw_sampler_create(const sw_mesh *mesh, sw_sampler **sampler) {
    sw_sampler *made = *sampler = sw_allocate_zeroed(1, sizeof *made);
    if (!made) {
        return SW_OUT_OF_MEMORY;
    }
    if (mesh->triangle_count == 0) {
        return SW_NO_AREA;
    }
    sw_membership *members = sw_allocate_large((size_t)mesh->triangle_count, sizeof *members);
    sw_status status = members ? sw_bvh_build(&made->bvh, mesh, members) : SW_OUT_OF_MEMORY;
    status = status == SW_OK ? sum_areas(made) : status;
    status = status == SW_OK ? sw_orient_solid(&made->bvh, members) : status;
    free(members);
    status = status == SW_OK ? sw_columns_build(&made->columns, &made->bvh) : status;
    status = status == SW_OK ? cover_solid(made) : status;
    made->has_inside = status == SW_OK;
    return status == SW_NO_VOLUME ? SW_OK : status;
}

sw_mesh_traits sw_sampler_traits(const sw_sampler *sampler) {
    return (sw_mesh_traits){sampler->areas[sampler->bvh.triangle_count - 1] / 2,
                            sampler->has_inside, sampler->has_inside && sampler->has_no_overlap};
}

const sw_bvh *sw_sampler_hierarchy(const sw_sampler *sampler) { return &sampler->bvh; }

bool sw_sampler_holds(const sw_sampler *sampler, sw_vec point) {
    return sampler->has_inside && is_inside(sampler, point);
}

void sw_sampler_destroy(sw_sampler *sampler) {
    if (sampler) {
        sw_bvh_release(&sampler->bvh);
        sw_columns_release(&sampler->columns);
        free(sampler->areas);
        free(sampler->guides);
        free(sampler->cells);
        free(sampler);
    }
}

static bool try_solid(const sw_sampler *sampler, sw_random *random, sw_vec *point) {
    return sampler->wall_depth > 0 ? try_shell(sampler, random, sampler->wall_depth, point)
                                   : try_volume(sampler, random, point);
}

static bool draw_one(const sw_sampler *sampler, const sw_sampler_settings *settings,
                     sw_random *random, sw_vec *point) {
    if (!settings->is_solid) {
        *point = on_surface(sampler, random).at;
        return true;
    }
    bool in_shell = sw_uniform(random) < settings->shell_share;
    double size = sw_length(sw_extent(&sampler->bvh.boxes[0].bounds));
    double depth = fmin(fmax(settings->shell_depth, 0), size);
    for (int tries = 1; tries <= MAX_TRIES; tries++) {
        if (in_shell ? try_shell(sampler, random, depth, point)
                     : try_solid(sampler, random, point)) {
            return true;
        }
        depth /= tries % 16 == 0 ? 4 : 1; /* the solid may be far thinner than the shell */
    }
    return false;
}

typedef struct {
    const sw_sampler *sampler;
    const sw_sampler_settings *settings;
    size_t first;
    float *points;
} drawing;

/* A batch that fails leaves NaN as its first number. */
static void draw_batch(void *job, size_t begin, size_t end) {
    const drawing *work = job;
    for (size_t i = begin; i < end; i++) {
        sw_random random = sw_random_for(work->settings->seed, work->first + i);
        sw_vec point;
        if (!draw_one(work->sampler, work->settings, &random, &point)) {
            work->points[3 * begin] = NAN;
            return;
        }
        sw_store(work->points, i, point);
    }
}

sw_status sw_sampler_draw(const sw_sampler *sampler, const sw_sampler_settings *settings,
                          int32_t first, int32_t count, float *points) {
    if (settings->is_solid && !sampler->has_inside) {
        return SW_NO_VOLUME;
    }
    sw_in_batches(draw_batch, &(drawing){sampler, settings, (size_t)first, points}, (size_t)count,
                  SW_QUERY_BATCH);
    for (size_t i = 0; i < (size_t)count; i += SW_QUERY_BATCH) {
        if (isnan(points[3 * i])) {
            return SW_NO_VOLUME;
        }
    }
    return SW_OK;
}

typedef struct {
    const sw_sampler *sampler;
    int32_t count;
    float *points, *normals;
} covering;

static void cover_batch(void *job, size_t begin, size_t end) {
    const covering *work = job;
    for (size_t i = begin; i < end; i++) {
        sw_random random = sw_random_for(0, i);
        surface_point found = at_share(work->sampler, ((double)i + 0.5) / work->count, &random);
        sw_store(work->points, i, found.at);
        sw_store(work->normals, i, found.normal);
    }
}

void sw_sampler_cover(const sw_sampler *sampler, int32_t count, float *points, float *normals) {
    sw_in_batches(cover_batch, &(covering){sampler, count, points, normals}, (size_t)count,
                  8 * (size_t)SW_QUERY_BATCH);
}
