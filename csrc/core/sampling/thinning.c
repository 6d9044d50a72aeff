/* Dart throwing with a shrinking radius (McCool and Fiume 1992) over given candidates. */
#include "base/random.h"
#include "sampling/spacing.h"

#include <string.h>

#define SHRINK 0.9
enum { MAX_PASSES = 64 };

/* The chosen points, chained by the hash of their cell. A cell is two radii wide, so a point's
 * close neighbours lie in the eight cells round its nearest cell corner. */
typedef struct {
    const float *points;
    int32_t *chosen, *heads, *next;
    size_t table_size;
    double radius;
} grid;

static int32_t *chain_at(const grid *cells, sw_vec at) {
    double edge = 2 * cells->radius, index[3] = {at.x / edge, at.y / edge, at.z / edge};
    uint64_t key = 0;
    for (int axis = 0; axis < 3; axis++) {
        double clamped = index[axis] < -1e18 ? -1e18 : index[axis] > 1e18 ? 1e18 : index[axis];
        key = key * SW_GOLDEN + (uint64_t)(int64_t)floor(clamped);
    }
    return &cells->heads[sw_mix(key) & (cells->table_size - 1)];
}

static bool is_crowded(const grid *cells, sw_vec at) {
    double r = cells->radius;
    for (int corner = 0; corner < 8; corner++) {
        sw_vec probe = {corner & 1 ? r : -r, corner & 2 ? r : -r, corner & 4 ? r : -r};
        for (int32_t i = *chain_at(cells, sw_add(at, probe)); i >= 0; i = cells->next[i]) {
            sw_vec offset = sw_sub(sw_load(cells->points, (size_t)cells->chosen[i]), at);
            if (sw_dot(offset, offset) < r * r) {
                return true;
            }
        }
    }
    return false;
}

static void chain(grid *cells, int32_t rank) {
    int32_t *head = chain_at(cells, sw_load(cells->points, (size_t)cells->chosen[rank]));
    cells->next[rank] = *head;
    *head = rank;
}

static void choose(grid *cells, bool *is_taken, int32_t count, int32_t wanted) {
    int32_t found = 0;
    for (int pass = 0; found < wanted; pass++, cells->radius *= SHRINK) {
        bool takes_any = pass == MAX_PASSES || cells->radius == 0; /* only copies are left */
        memset(cells->heads, 0xFF, cells->table_size * sizeof(int32_t));
        for (int32_t rank = 0; rank < found && !takes_any; rank++) {
            chain(cells, rank);
        }
        for (int32_t i = 0; i < count && found < wanted; i++) {
            if (is_taken[i] ||
                (!takes_any && is_crowded(cells, sw_load(cells->points, (size_t)i)))) {
                continue;
            }
            is_taken[i] = true;
            cells->chosen[found++] = i;
            if (!takes_any) {
                chain(cells, found - 1);
            }
        }
    }
}

sw_status sw_thin_evenly(const float *points, int32_t count, int32_t wanted, int32_t *chosen) {
    grid cells = {.points = points, .chosen = chosen, .table_size = 1};
    /* The candidates come in random order, so the first few have the density that is wanted. */
    sw_status status = sw_point_spacing(points, wanted, &cells.radius);
    cells.radius *= SHRINK;
    while (cells.table_size < 2 * (size_t)wanted) {
        cells.table_size *= 2;
    }
    cells.heads = sw_allocate(cells.table_size, sizeof(int32_t));
    cells.next = sw_allocate((size_t)wanted, sizeof(int32_t));
    bool *is_taken = sw_allocate_zeroed((size_t)count, sizeof(bool));
    if (!cells.heads || !cells.next || !is_taken) {
        status = SW_OUT_OF_MEMORY;
    }
    if (status == SW_OK) {
        choose(&cells, is_taken, count, wanted);
    }
    free(cells.heads);
    free(cells.next);
    free(is_taken);
    return status;
}
