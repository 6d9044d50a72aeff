/* The light that reaches each node through the leaves.
 *
 * Leaf area is summed in a grid. Each sky direction is a whole number of cells sideways for one
 * cell up, so a sweep from the top gives every cell its light in one pass: what leaves a cell is
 * what left the one toward the sky, times exp(-density * path). */
#include "base/processor.h"
#include "spatial/crossing.h"
#include "years/year.h"

enum { DIRECTIONS = 13, MARGIN = 2, MOST_CELLS = 1 << 24 };

/* The share of the light that comes from a direction which an obstacle blocks. */
#define REFLECTED 0.5f
/* The optical depth of a metre of a neighbour's crown. */
#define CROWN_DENSITY 0.6

static const int SKY[DIRECTIONS][2] = {{0, 0},  {1, 1},  {-1, 1}, {1, -1},  {-1, -1},
                                       {2, 1},  {-2, 1}, {2, -1}, {-2, -1}, {1, 2},
                                       {-1, 2}, {1, -2}, {-1, -2}};

/* One for each group of plants. The margin round it and the layer above it stay empty. */
typedef struct {
    sw_bounds bounds;
    sw_vec origin;
    double cell, per_cell;
    size_t size[3], first, first_block;
} grid;

/* The share of each direction's light that obstacles and neighbours let through. */
typedef struct {
    float shares[DIRECTIONS];
} sky_view;

typedef struct {
    grid *grids;
    float *depths;           /* by cell: the optical depth straight across it */
    float *passed;           /* by cell: the share that it lets through, at one slope */
    float *leaving;          /* by cell, for one direction */
    int32_t *sample_of_cell; /* counted from 1 */
    int32_t *view_of_block;  /* for 2 x 2 x 2 cells; counted from 1 */
    sky_view *views;
    float *shoots; /* by view */
    sw_light_sample *samples;
    /* By sample, in columns so that the sums are vectorized. */
    int32_t *cells, *view_numbers;
    float *sums[4]; /* of the direction to the light, and of the light */
    size_t sample_count, view_count, cell_count, block_count;
} canopy;

static sw_vec sky_direction(int index) {
    return sw_unit_or((sw_vec){SKY[index][0], SKY[index][1], 1}, (sw_vec){0, 0, 1});
}

static float transmitted(float depth) { return 1 / (1 + depth * (1 + 0.5f * depth)); }

/* The grids move at random each year, or their cells would show in the crown. */
static void lay_out_grids(const sw_year *year, canopy *sky) {
    for (int32_t i = 0; i < year->site->plant_count; i++) {
        sky->grids[i].bounds = sw_bounds_of(NULL, 0);
    }
    for (int32_t i = 0; i < year->site->plant_count; i++) {
        sw_bounds *bounds = &sky->grids[year->site->groups[i]].bounds;
        const sw_bounds *own = &year->old->sizes[i].bounds;
        for (int axis = 0; axis < 3; axis++) {
            bounds->low[axis] = sw_minf(bounds->low[axis], own->low[axis]);
            bounds->high[axis] = sw_maxf(bounds->high[axis], own->high[axis]);
        }
    }
    sw_random random = sw_draws(year, 0, SW_DRAW_GRID);
    sw_vec shift;
    shift.x = sw_uniform(&random) + MARGIN;
    shift.y = sw_uniform(&random) + MARGIN;
    shift.z = sw_uniform(&random);
    for (int32_t i = 0; i < year->site->plant_count; i++) {
        grid *own = &sky->grids[i];
        if (own->bounds.low[0] > own->bounds.high[0]) {
            continue;
        }
        sw_vec extent = sw_extent(&own->bounds);
        /* Coarser cells, where wood is spread so thinly that the grid would cost far more. */
        double share = (double)MOST_CELLS / year->site->plant_count + (1 << 19);
        share = sw_least(share, 300.0 * (double)year->old->node_count + 1e5);
        own->cell = sw_least(0.45, year->species->reach / (year->site->waypoints ? 25 : 40));
        while ((extent.x / own->cell + 6) * (extent.y / own->cell + 6) *
                   (extent.z / own->cell + 3) >
               share) {
            own->cell *= 1.25;
        }
        own->per_cell = 1 / own->cell;
        own->origin = sw_advance(sw_load(own->bounds.low, 0), shift, -own->cell);
        own->size[0] = (size_t)(extent.x / own->cell) + 2 + 2 * (size_t)MARGIN;
        own->size[1] = (size_t)(extent.y / own->cell) + 2 + 2 * (size_t)MARGIN;
        own->size[2] = (size_t)(extent.z / own->cell) + 3;
        own->first = sky->cell_count;
        own->first_block = sky->block_count;
        sky->cell_count += own->size[0] * own->size[1] * own->size[2];
        sky->block_count +=
            (own->size[0] / 2 + 1) * (own->size[1] / 2 + 1) * (own->size[2] / 2 + 1);
    }
}

static void shade_by(const sw_neighbour *tree, int32_t age, sw_vec at, sky_view *view) {
    double life =
        sw_least((age - (double)tree->planted) / sw_most(tree->grown - tree->planted, 1), 1);
    double size = life * (1.5 - 0.5 * life);
    double wide = tree->radius * size, tall = 0.45 * tree->height * size;
    if (!(life > 0 && wide > 1e-3 && tall > 1e-3)) {
        return;
    }
    /* Scaled, so that the crown is the unit ball. */
    sw_vec from = sw_sub(at, sw_load(tree->foot, 0));
    from = (sw_vec){from.x / wide, from.y / wide, (from.z - tree->height * size) / tall + 1};
    for (int d = 0; d < DIRECTIONS; d++) {
        sw_vec way = sky_direction(d);
        way = (sw_vec){way.x / wide, way.y / wide, way.z / tall};
        double middle = -sw_dot(from, way) / sw_dot(way, way);
        double half_squared = middle * middle - (sw_dot(from, from) - 1) / sw_dot(way, way);
        if (half_squared > 0) {
            double half = sqrt(half_squared);
            double chord = sw_most(middle + half, 0) - sw_most(middle - half, 0);
            view->shares[d] *= transmitted((float)(CROWN_DENSITY * chord));
        }
    }
}

/* Rays and not opaque cells, so that what stands outside the grid casts its shadow too. */
static sky_view view_from(const sw_year *year, sw_vec at) {
    const sw_site *site = year->site;
    sw_vec from = {at.x, at.y, at.z + 0.05};
    sky_view view;
    for (int d = 0; d < DIRECTIONS; d++) {
        bool is_blocked = false;
        for (int i = 0; i < site->obstacle_count && !is_blocked; i++) {
            sw_vec to = sw_advance(from, sky_direction(d), 4 * site->species.reach);
            is_blocked = sw_segment_crosses(sw_sampler_hierarchy(site->obstacles[i]), from, to);
        }
        view.shares[d] = is_blocked ? REFLECTED : 1;
    }
    for (int32_t i = 0; i < site->neighbour_count; i++) {
        shade_by(&site->neighbours[i], year->old->age, at, &view);
    }
    return view;
}

static size_t index_along(double offset, const grid *own, int axis) {
    size_t margin = axis < 2 ? MARGIN : 0, last = own->size[axis] - 1 - (axis < 2 ? MARGIN : 1);
    return (size_t)(int)sw_least(sw_most(offset, (int)margin), (int)last);
}

static void add_leaves(const sw_year *year, canopy *sky) {
    for (size_t i = 0; i < year->old->node_count; i++) {
        const sw_internode *node = &year->old->nodes[i];
        SW_PREFETCH(node + SW_LOOK_AHEAD);
        year->branches[i] = (sw_branch_state){.favour = 1};
        if (!sw_is_alive(year, node)) {
            continue;
        }
        const grid *own = &sky->grids[year->site->groups[node->plant]];
        sw_vec offset = sw_scale(sw_sub(sw_at(node), own->origin), own->per_cell);
        size_t x = index_along(offset.x, own, 0), y = index_along(offset.y, own, 1);
        size_t z = index_along(offset.z, own, 2);
        size_t cell = own->first + (z * own->size[1] + y) * own->size[0] + x;
        if (!sky->sample_of_cell[cell]) {
            size_t row = z / 2 * (own->size[1] / 2 + 1) + y / 2;
            int32_t *view =
                &sky->view_of_block[own->first_block + row * (own->size[0] / 2 + 1) + x / 2];
            if (!*view) {
                sky->views[sky->view_count++] = view_from(year, sw_at(node));
                *view = (int32_t)sky->view_count;
            }
            sky->cells[sky->sample_count] = (int32_t)cell;
            sky->view_numbers[sky->sample_count++] = *view - 1;
            sky->sample_of_cell[cell] = (int32_t)sky->sample_count;
        }
        year->branches[i].sample = sky->sample_of_cell[cell] - 1;
        if (year->species->most_shoots > 0 && node->year == year->year - 1) {
            sky->shoots[sky->view_numbers[year->branches[i].sample]] +=
                (float)(own->per_cell * own->per_cell * own->per_cell / 8);
        }
        if (sw_has_leaves(year, node)) { /* leaves at random angles show half their area */
            sky->depths[cell] +=
                (float)(0.5 * year->species->leaf_area * own->per_cell * own->per_cell);
        }
    }
}

SW_INLINED void sweep(const canopy *sky, const grid *own, int direction) {
    size_t width = own->size[0], layer = width * own->size[1];
    ptrdiff_t skyward = (ptrdiff_t)layer + SKY[direction][1] * (ptrdiff_t)width + SKY[direction][0];
    for (size_t z = own->size[2] - 1; z-- > 0;) {
        for (size_t y = MARGIN; y < own->size[1] - MARGIN; y++) {
            size_t row = own->first + z * layer + y * width;
            float *restrict leaving = sky->leaving + row;
            const float *restrict entering = sky->leaving + row + skyward;
            const float *restrict passed = sky->passed + row;
            for (size_t x = MARGIN; x < width - MARGIN; x++) {
                leaving[x] = entering[x] * passed[x];
            }
        }
    }
}

/* The sky is brighter toward the zenith, and much brighter toward the light. */
static void weigh_sky(const sw_species *species, double weights[DIRECTIONS]) {
    sw_vec light = {species->light_x, species->light_y, species->light_z};
    double total = 0;
    for (int d = 0; d < DIRECTIONS; d++) {
        double facing = sw_most(sw_dot(sky_direction(d), light), 0);
        total += weights[d] = 0.2 + facing * facing;
    }
    for (int d = 0; d < DIRECTIONS; d++) {
        weights[d] /= total;
    }
}

SW_INLINED void dim_cells(float *restrict passed, const float *restrict depths, size_t count,
                          float path) {
    for (size_t cell = 0; cell < count; cell++) {
        passed[cell] = transmitted(depths[cell] * path);
    }
}

/* A sample's light is the mean of what enters its cell and what leaves it. */
SW_INLINED void add_light(const canopy *sky, int direction, float weight, float *restrict x,
                          float *restrict y, float *restrict z, float *restrict lights) {
    const sw_vec toward = sky_direction(direction);
    const float *leaving = sky->leaving, *passed = sky->passed;
    const float *shares = sky->views[0].shares + direction;
    const int32_t *cells = sky->cells, *views = sky->view_numbers;
    for (size_t i = 0, count = sky->sample_count; i < count; i++) {
        float light = weight * (leaving[cells[i]] + leaving[cells[i]] / passed[cells[i]]);
        light *= shares[(size_t)views[i] * DIRECTIONS];
        lights[i] += light;
        x[i] = (float)(x[i] + toward.x * light);
        y[i] = (float)(y[i] + toward.y * light);
        z[i] = (float)(z[i] + toward.z * light);
    }
}

SW_INLINED void gather(const sw_year *year, canopy *sky) {
    double weights[DIRECTIONS];
    weigh_sky(year->species, weights);
    for (size_t cell = 0; cell < sky->cell_count; cell++) {
        sky->leaving[cell] = 1;
    }
    for (int d = 0; d < DIRECTIONS; d++) {
        if (d == 0 || sky_direction(d).z != sky_direction(d - 1).z) {
            dim_cells(sky->passed, sky->depths, sky->cell_count, (float)(1 / sky_direction(d).z));
        }
        for (int32_t i = 0; i < year->site->plant_count; i++) {
            if (sky->grids[i].size[0]) {
                sweep(sky, &sky->grids[i], d);
            }
        }
        float *const *sums = sky->sums;
        add_light(sky, d, (float)(weights[d] / 2), sums[0], sums[1], sums[2], sums[3]);
    }
    for (size_t i = 0; i < sky->sample_count; i++) {
        sw_vec sum = {sky->sums[0][i], sky->sums[1][i], sky->sums[2][i]};
        sw_store(sky->samples[i].to_light, 0, sw_unit_or(sum, (sw_vec){0, 0, 1}));
        sky->samples[i].light = sky->sums[3][i];
        sky->samples[i].shoots = sky->shoots[sky->view_numbers[i]];
    }
}

static void gather_light(const sw_year *year, canopy *sky) { gather(year, sky); }

SW_FOR_AVX2 static void gather_light_avx2(const sw_year *year, canopy *sky) { gather(year, sky); }

sw_status sw_cast_light(sw_year *year) {
    size_t count = year->old->node_count;
    canopy sky = {.grids = sw_allocate_zeroed((size_t)year->site->plant_count, sizeof(grid))};
    if (!sky.grids) {
        return SW_OUT_OF_MEMORY;
    }
    lay_out_grids(year, &sky);
    size_t most = count < sky.cell_count ? count : sky.cell_count;
    void *scratch[] = {
        sky.grids,
        sky.depths = sw_allocate_zeroed(sky.cell_count, sizeof(float)),
        sky.passed = sw_allocate(sky.cell_count, sizeof(float)),
        sky.leaving = sw_allocate(sky.cell_count, sizeof(float)),
        sky.sample_of_cell = sw_allocate_zeroed(sky.cell_count, sizeof(int32_t)),
        sky.view_of_block = sw_allocate_zeroed(sky.block_count, sizeof(int32_t)),
        sky.views =
            sw_allocate(count < sky.block_count ? count : sky.block_count, sizeof(sky_view)),
        sky.shoots = sw_allocate_zeroed(most, sizeof(float)),
        sky.cells = sw_allocate(most, sizeof(int32_t)),
        sky.view_numbers = sw_allocate(most, sizeof(int32_t)),
        sky.sums[0] = sw_allocate_zeroed(most, 4 * sizeof(float)),
    };
    year->samples = sky.samples = sw_allocate(most, sizeof(sw_light_sample));
    bool has_memory = sky.samples != NULL;
    for (size_t i = 0; i < sizeof scratch / sizeof(void *); i++) {
        has_memory = has_memory && scratch[i];
    }
    if (has_memory) {
        add_leaves(year, &sky);
        for (size_t i = 1; i < 4; i++) {
            sky.sums[i] = sky.sums[0] + i * sky.sample_count;
        }
        (sw_can_run(SW_KERNEL_AVX2) ? gather_light_avx2 : gather_light)(year, &sky);
    }
    for (size_t i = 0; i < sizeof scratch / sizeof(void *); i++) {
        free(scratch[i]);
    }
    return has_memory ? SW_OK : SW_OUT_OF_MEMORY;
}
