/* Puts rings round each graft, and divides a host's cells among its branches. No two holes share
 * a cell, and none encircles the host: that keeps the mesh manifold. */
#include "mesher/wood_plan.h"

enum { ROWS_SEARCHED = 6 };

/* The margin round a footprint, as a fraction of it; and the least gap between rings, in radii. */
#define MARGIN 0.15
#define LEAST_GAP 0.4

typedef struct {
    sw_graft *graft;
    int32_t number;
} branch;

/* By host, and then the thickest first. */
static int compare_branches(const void *first, const void *second) {
    const branch *a = first, *b = second;
    if (a->graft->host != b->graft->host) {
        return a->graft->host < b->graft->host ? -1 : 1;
    }
    if (a->graft->radius != b->graft->radius) {
        return a->graft->radius > b->graft->radius ? -1 : 1;
    }
    return a->number < b->number ? -1 : 1;
}

static int compare_stations(const void *first, const void *second) {
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

typedef struct {
    const branch *branches;
    size_t count;
} branch_list;

static branch_list branches_of(int32_t host, const branch *next, const branch *end) {
    branch_list found = {next, 0};
    while (next + found.count < end && next[found.count].graft->host == host) {
        found.count++;
    }
    return found;
}

/* Writes at most two stations per branch, and one per point. */
static int32_t set_rings(const sw_wood *wood, int32_t limb, branch_list hosted, double *stations) {
    const sw_span shown = wood->tubes[limb].shown;
    int32_t sides = wood->limbs.sides[limb];
    size_t count = 0, kept = 1;
    stations[count++] = shown.low;
    for (int32_t i = wood->limbs.offsets[limb] + 1; i < wood->limbs.offsets[limb + 1] - 1; i++) {
        stations[count++] = wood->arcs[i];
    }
    for (size_t i = 0; i < hosted.count; i++) {
        sw_span span = sw_footprint_of(hosted.branches[i].graft, sides).stations;
        stations[count++] = span.low - MARGIN * (span.high - span.low);
        stations[count++] = span.high + MARGIN * (span.high - span.low);
    }
    if (hosted.count) {
        qsort(stations + 1, count - 1, sizeof *stations, compare_stations);
    }
    bool is_plain = !hosted.count && shown.high - shown.low == sw_limb_length(wood, limb);
    for (size_t i = 1; i < count; i++) {
        double gap = is_plain ? 0 : LEAST_GAP * sw_frame_at(wood, limb, stations[i]).radius;
        if (stations[i] > stations[kept - 1] + gap && stations[i] < shown.high - gap) {
            stations[kept++] = stations[i];
        }
    }
    if (kept * (size_t)sides < hosted.count) { /* every branch needs a cell */
        kept = (hosted.count + (size_t)sides - 1) / (size_t)sides;
        for (size_t i = 1; i < kept; i++) {
            stations[i] = shown.low + (shown.high - shown.low) * (double)i / (double)kept;
        }
    }
    stations[kept++] = shown.high;
    return (int32_t)kept;
}

typedef struct {
    int32_t *cells;
    const double *stations;
    int32_t rows, sides;
    size_t first_free; /* no cell before it is free */
    int64_t spare;     /* the free cells, less one for each branch that has no hole yet */
} grid;

static int32_t *cell_at(const grid *host, int32_t row, int32_t column) {
    size_t wrapped = (size_t)((column % host->sides + host->sides) % host->sides);
    return host->cells + (size_t)row * (size_t)host->sides + wrapped;
}

static int32_t row_at(const grid *host, double station) {
    return sw_interval_of(host->stations, host->rows + 1, station);
}

static sw_hole nearest_free_cell(grid *host, const sw_graft *graft) {
    int32_t row = row_at(host, graft->station), column = (int32_t)graft->column;
    sw_hole best = {row, 1, column, 1};
    if (!*cell_at(host, row, column)) {
        return best;
    }
    double least = INFINITY, width = SW_FULL_TURN * graft->host_radius / host->sides;
    int32_t first = row > ROWS_SEARCHED ? row - ROWS_SEARCHED : 0;
    for (int32_t r = first; r <= row + ROWS_SEARCHED && r < host->rows; r++) {
        double up = (host->stations[r] + host->stations[r + 1]) / 2 - graft->station;
        for (int32_t c = column - host->sides / 2; c <= column + host->sides / 2; c++) {
            double aside = (c + 0.5 - graft->column) * width;
            if (up * up + aside * aside < least && !*cell_at(host, r, c)) {
                least = up * up + aside * aside;
                best = (sw_hole){r, 1, c, 1};
            }
        }
    }
    if (least < INFINITY) {
        return best;
    }
    while (host->cells[host->first_free]) {
        host->first_free++;
    }
    size_t sides = (size_t)host->sides;
    return (sw_hole){(int32_t)(host->first_free / sides), 1, (int32_t)(host->first_free % sides),
                     1};
}

static void fill(grid *host, sw_hole cells, int32_t number) {
    for (int32_t i = 0; i < cells.rows * cells.columns; i++) {
        *cell_at(host, cells.row + i / cells.columns, cells.column + i % cells.columns) = number;
    }
}

static bool take(grid *host, sw_hole strip, int32_t number) {
    int32_t area = strip.rows * strip.columns;
    if (area > host->spare) {
        return false;
    }
    for (int32_t i = 0; i < area; i++) {
        if (*cell_at(host, strip.row + i / strip.columns, strip.column + i % strip.columns)) {
            return false;
        }
    }
    fill(host, strip, number);
    host->spare -= area;
    return true;
}

/* Starts from one cell, and widens it over the footprint for as long as the cells are free. */
static void cut_hole(grid *host, branch item) {
    sw_footprint ideal = sw_footprint_of(item.graft, host->sides);
    double inset = (ideal.stations.high - ideal.stations.low) / 8;
    double slack = fmin((ideal.columns.high - ideal.columns.low) / 4, 0.25);
    int32_t low = row_at(host, ideal.stations.low + inset);
    int32_t high = row_at(host, ideal.stations.high - inset);
    sw_hole h = nearest_free_cell(host, item.graft);
    fill(host, h, item.number);
    while (h.column > ideal.columns.low + slack && h.columns < host->sides - 1 &&
           take(host, (sw_hole){h.row, 1, h.column - 1, 1}, item.number)) {
        h.column--;
        h.columns++;
    }
    while (h.column + h.columns < ideal.columns.high - slack && h.columns < host->sides - 1 &&
           take(host, (sw_hole){h.row, 1, h.column + h.columns, 1}, item.number)) {
        h.columns++;
    }
    while (h.row > low && take(host, (sw_hole){h.row - 1, 1, h.column, h.columns}, item.number)) {
        h.row--;
        h.rows++;
    }
    while (h.row + h.rows <= high &&
           take(host, (sw_hole){h.row + h.rows, 1, h.column, h.columns}, item.number)) {
        h.rows++;
    }
    item.graft->hole = h;
}

static size_t list_branches(sw_wood *wood, branch *branches) {
    size_t count = 0;
    for (int32_t i = 0; i < 2 * wood->limbs.count; i++) {
        sw_tube *tube = &wood->tubes[i / 2];
        if (!tube->is_buried && tube->grafts[i % 2].host >= 0) {
            branches[count++] = (branch){&tube->grafts[i % 2], i + 1};
        }
    }
    qsort(branches, count, sizeof *branches, compare_branches);
    return count;
}

static sw_status lay_out(sw_wood *wood, const branch *branches, size_t count) {
    size_t points = (size_t)wood->limbs.offsets[wood->limbs.count], rings = 0, slots = 0;
    wood->stations = sw_allocate_zeroed(points + 2 * count, sizeof(double));
    if (!wood->stations) {
        return SW_OUT_OF_MEMORY;
    }
    branch_list hosted = {branches, 0};
    for (int32_t limb = 0; limb < wood->limbs.count; limb++) {
        sw_tube *tube = &wood->tubes[limb];
        hosted = branches_of(limb, hosted.branches + hosted.count, branches + count);
        tube->first_ring = rings;
        tube->first_slot = slots;
        tube->ring_count =
            tube->is_buried ? 0 : set_rings(wood, limb, hosted, wood->stations + rings);
        rings += (size_t)tube->ring_count;
        slots += (size_t)tube->ring_count * (size_t)wood->limbs.sides[limb];
    }
    wood->slots = sw_allocate_zeroed(slots, sizeof(int32_t));
    if (!wood->slots) {
        return SW_OUT_OF_MEMORY;
    }
    for (const branch *next = branches; next < branches + count; next += hosted.count) {
        const sw_tube *tube = &wood->tubes[next->graft->host];
        hosted = branches_of(next->graft->host, next, branches + count);
        grid host = {wood->slots + tube->first_slot, wood->stations + tube->first_ring,
                     tube->ring_count - 1, wood->limbs.sides[next->graft->host]};
        host.spare = (int64_t)host.rows * host.sides - (int64_t)hosted.count;
        for (size_t i = 0; i < hosted.count; i++) {
            cut_hole(&host, next[i]);
        }
    }
    return SW_OK;
}

sw_status sw_lay_out_grids(sw_wood *wood) {
    branch *branches = sw_allocate(2 * (size_t)wood->limbs.count, sizeof *branches);
    sw_status status =
        branches ? lay_out(wood, branches, list_branches(wood, branches)) : SW_OUT_OF_MEMORY;
    free(branches);
    return status;
}
