/* Surface nets (Gibson 1998): a vertex in each cell that the surface crosses, and a quad across
 * each crossed edge. That is a manifold if no two samples inside, or outside, touch only diagonally
 * (Latecki's well-composed sets, 1997), so such samples are moved outside first. */
#include "base/bits.h"
#include "strands/parts.h"

#include <string.h>

enum { SIDE = SW_BLOCK + 1 };

/* A block's values, with the first of its neighbours'. */
typedef struct {
    float *blocks[8];            /* by corner; NULL where there is none */
    uint16_t inside[SIDE][SIDE]; /* a bit for each x */
} window;

static size_t cell_index(int x, int y, int z) {
    const int mask = SW_BLOCK - 1;
    return ((size_t)(z & mask) * SW_BLOCK + (size_t)(y & mask)) * SW_BLOCK + (size_t)(x & mask);
}

/* The block and its neighbours, by corner: above it if `step` is 1, and below if -1. */
static void find_neighbours(const sw_field *field, size_t block, int step, int32_t found[8]) {
    const int32_t *at = field->blocks[block].corner;
    for (int i = 0; i < 8; i++) {
        found[i] = sw_find_block(field, at[0] + step * (i & 1), at[1] + step * (i >> 1 & 1),
                                 at[2] + step * (i >> 2));
    }
}

static void open_window(window *w, sw_field *field, size_t block) {
    int32_t around[8];
    find_neighbours(field, block, 1, around);
    for (int i = 0; i < 8; i++) {
        w->blocks[i] = around[i] < 0 ? NULL : field->values + (size_t)around[i] * SW_BLOCK_CELLS;
    }
    for (int z = 0; z < SIDE; z++) {
        for (int y = 0; y < SIDE; y++) {
            float *const *pair = &w->blocks[y / SW_BLOCK * 2 + z / SW_BLOCK * 4];
            size_t row = cell_index(0, y, z);
            unsigned inside = (unsigned)(pair[1] && pair[1][row] < 0) << SW_BLOCK;
            for (size_t x = 0; pair[0] && x < SW_BLOCK; x++) {
                inside |= (unsigned)(pair[0][row + x] < 0) << x;
            }
            w->inside[z][y] = (uint16_t)inside;
        }
    }
}

/* A bit for each corner that is inside: x is the lowest bit of a corner's number. */
static unsigned corners_of(const window *w, int x, int y, int z) {
    return (w->inside[z][y] >> x & 3u) | (w->inside[z][y + 1] >> x & 3u) << 2 |
           (w->inside[z + 1][y] >> x & 3u) << 4 | (w->inside[z + 1][y + 1] >> x & 3u) << 6;
}

/* Whether the surface misses the whole row of cells that starts at this one. */
static bool starts_empty_row(const window *w, int cell) {
    int y = cell / SW_BLOCK % SW_BLOCK, z = cell / SW_BLOCK / SW_BLOCK;
    const uint16_t *near = &w->inside[z][y], *far = &w->inside[z + 1][y];
    return cell % SW_BLOCK == 0 && ((near[0] | near[1] | far[0] | far[1]) == 0 ||
                                    (near[0] & near[1] & far[0] & far[1]) == (1 << SIDE) - 1);
}

/* NULL if it is in no block, and so far outside. */
static float *corner_value(const window *w, int x, int y, int z, int corner) {
    x += corner & 1;
    y += corner >> 1 & 1;
    z += corner >> 2;
    float *block = w->blocks[x / SW_BLOCK + y / SW_BLOCK * 2 + z / SW_BLOCK * 4];
    return block ? block + cell_index(x, y, z) : NULL;
}

/* The inside corners of which one must go; none if the cell is well composed. */
static unsigned critical_corners(unsigned corners) {
    static const unsigned faces[6][2] = {{0x09, 0x06}, {0x90, 0x60}, {0x21, 0x12},
                                         {0x84, 0x48}, {0x41, 0x14}, {0x82, 0x28}};
    for (int i = 0; i < 6; i++) {
        unsigned on_face = corners & (faces[i][0] | faces[i][1]);
        if (on_face == faces[i][0] || on_face == faces[i][1]) {
            return on_face;
        }
    }
    for (int i = 0; i < 4; i++) {
        unsigned diagonal = 1u << i | 1u << (7 - i);
        if (corners == diagonal || corners == (diagonal ^ 0xFF)) {
            return corners;
        }
    }
    return 0;
}

/* Moves the shallowest corner of the first critical cell outside. */
static bool repair_one(const window *w, const uint8_t critical[256]) {
    for (int cell = 0; cell < SW_BLOCK_CELLS; cell++) {
        if (starts_empty_row(w, cell)) {
            cell += SW_BLOCK - 1;
            continue;
        }
        int x = cell % SW_BLOCK, y = cell / SW_BLOCK % SW_BLOCK, z = cell / SW_BLOCK / SW_BLOCK;
        float *shallowest = NULL;
        for (unsigned rest = critical[corners_of(w, x, y, z)], i = 0; rest; rest >>= 1, i++) {
            float *value = corner_value(w, x, y, z, (int)i);
            shallowest =
                rest & 1 && value && (!shallowest || *value > *shallowest) ? value : shallowest;
        }
        if (shallowest) {
            *shallowest = 0.05f;
            return true;
        }
    }
    return false;
}

static void mark_around(const sw_field *field, size_t block, bool *is_dirty) {
    const int32_t *at = field->blocks[block].corner;
    for (int i = 0; i < 27; i++) {
        int32_t near =
            sw_find_block(field, at[0] + i % 3 - 1, at[1] + i / 3 % 3 - 1, at[2] + i / 9 - 1);
        if (near >= 0) {
            is_dirty[near] = true;
        }
    }
}

/* It ends, since each repair leaves fewer samples inside. */
static bool compose_well(sw_field *field, window *w) {
    bool *is_dirty = sw_allocate(field->count, sizeof(bool));
    if (!is_dirty) {
        return false;
    }
    uint8_t critical[256];
    for (unsigned i = 0; i < 256; i++) {
        critical[i] = (uint8_t)critical_corners(i);
    }
    memset(is_dirty, true, field->count);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t block = 0; block < field->count; block++) {
            while (is_dirty[block]) {
                is_dirty[block] = false;
                open_window(w, field, block);
                if (repair_one(w, critical)) {
                    has_changed = true;
                    mark_around(field, block, is_dirty);
                }
            }
        }
    }
    free(is_dirty);
    return true;
}

/* The mean of the crossings on the cell's edges, within the cell. */
static sw_vec vertex_in(const window *w, int x, int y, int z, unsigned corners) {
    /* By axis, the corners that an edge starts from. */
    static const unsigned starts[3] = {0x55, 0x33, 0x0F};
    double values[8], sum[3] = {0, 0, 0}, count = 0;
    for (int corner = 0; corner < 8; corner++) {
        const float *value = corner_value(w, x, y, z, corner);
        values[corner] = value ? *value : SW_FAR;
    }
    for (int axis = 0; axis < 3; axis++) {
        unsigned crossed = (corners ^ corners >> (1 << axis)) & starts[axis];
        for (; crossed; crossed &= crossed - 1, count++) {
            int corner = (int)sw_lowest_bit(crossed);
            double share = values[corner] / (values[corner] - values[corner | 1 << axis]);
            sum[0] += corner & 1;
            sum[1] += corner >> 1 & 1;
            sum[2] += corner >> 2;
            sum[axis] += share < 0.02 ? 0.02 : share > 0.98 ? 0.98 : share;
        }
    }
    return (sw_vec){x + sum[0] / count, y + sum[1] / count, z + sum[2] / count};
}

/* A crossed cell. */
typedef struct {
    uint16_t index;
    uint8_t corners;
} crossing;

typedef struct {
    crossing *crossings; /* by vertex */
    uint16_t *ranks;     /* by block and cell: its vertex among those of the block */
    size_t capacities[2];
} net;

static bool add_vertices(net *n, sw_field *field, size_t index, const window *w,
                         sw_strand_mesh *mesh) {
    size_t most = mesh->vertex_count + SW_BLOCK_CELLS;
    float *vertices = sw_reserve(mesh->vertices, &n->capacities[0], most, 3 * sizeof(float));
    mesh->vertices = vertices ? vertices : mesh->vertices;
    crossing *crossings = sw_reserve(n->crossings, &n->capacities[1], most, sizeof *crossings);
    n->crossings = crossings ? crossings : n->crossings;
    if (!vertices || !crossings) {
        return false;
    }
    sw_block *block = &field->blocks[index];
    sw_vec corner = {block->corner[0], block->corner[1], block->corner[2]};
    block->first_vertex = (int32_t)mesh->vertex_count;
    for (int cell = 0; cell < SW_BLOCK_CELLS; cell++) {
        if (starts_empty_row(w, cell)) {
            cell += SW_BLOCK - 1;
            continue;
        }
        int x = cell % SW_BLOCK, y = cell / SW_BLOCK % SW_BLOCK, z = cell / SW_BLOCK / SW_BLOCK;
        unsigned corners = corners_of(w, x, y, z);
        if (corners != 0 && corners != 0xFF) {
            n->ranks[index * SW_BLOCK_CELLS + (size_t)cell] = (uint16_t)block->vertex_count++;
            crossings[mesh->vertex_count] = (crossing){(uint16_t)cell, (uint8_t)corners};
            sw_store(vertices, mesh->vertex_count++,
                     sw_advance(vertex_in(w, x, y, z, corners), corner, SW_BLOCK));
            for (int axis = 0; axis < 3; axis++) {
                mesh->quad_count += (corners ^ corners >> (1 << axis)) & 1;
            }
        }
    }
    return true;
}

/* Each coordinate is from -1. */
static int32_t vertex_at(const net *n, const sw_field *field, const int32_t below[8],
                         const int at[3]) {
    int32_t block = below[(at[0] < 0) + 2 * (at[1] < 0) + 4 * (at[2] < 0)];
    SW_ASSERT(block >= 0); /* blocks reach more than a cell beyond the wood */
    return field->blocks[block].first_vertex +
           n->ranks[(size_t)block * SW_BLOCK_CELLS + cell_index(at[0], at[1], at[2])];
}

static int32_t *add_quads(const net *n, const sw_field *field, size_t index, int32_t *quad) {
    const sw_block *block = &field->blocks[index];
    int32_t below[8];
    find_neighbours(field, index, -1, below);
    for (int32_t i = 0; i < block->vertex_count; i++) {
        crossing own = n->crossings[block->first_vertex + i];
        for (int axis = 0; axis < 3; axis++) {
            if (!((own.corners ^ own.corners >> (1 << axis)) & 1)) {
                continue;
            }
            for (int turn = 0; turn < 4; turn++) {
                int at[3] = {own.index % SW_BLOCK, own.index / SW_BLOCK % SW_BLOCK,
                             own.index / SW_BLOCK / SW_BLOCK};
                at[(axis + 1) % 3] -= turn == 1 || turn == 2;
                at[(axis + 2) % 3] -= turn >= 2;
                quad[own.corners & 1 ? turn : 3 - turn] = vertex_at(n, field, below, at);
            }
            quad += 4;
        }
    }
    return quad;
}

sw_status sw_contour(sw_field *field, sw_strand_mesh *mesh) {
    window w;
    net n = {.ranks = sw_allocate_zeroed(field->count, SW_BLOCK_CELLS * sizeof(uint16_t))};
    bool is_ok = n.ranks && compose_well(field, &w);
    for (size_t block = 0; is_ok && block < field->count; block++) {
        open_window(&w, field, block);
        is_ok = add_vertices(&n, field, block, &w, mesh);
    }
    int32_t *quad = mesh->quads = is_ok ? sw_allocate(mesh->quad_count, 4 * sizeof(int32_t)) : NULL;
    for (size_t block = 0; quad && block < field->count; block++) {
        quad = add_quads(&n, field, block, quad);
    }
    free(n.crossings);
    free(n.ranks);
    return mesh->quads ? SW_OK : SW_OUT_OF_MEMORY;
}
