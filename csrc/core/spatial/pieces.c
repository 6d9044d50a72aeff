#include "spatial/pieces.h"

#include "base/random.h"

#include <string.h>

typedef struct {
    int32_t *slots; /* -1 where free */
    size_t mask;
} table;

static table make_table(size_t count) {
    size_t size = 1;
    while (size < 2 * count) {
        size *= 2;
    }
    table made = {sw_allocate(size, sizeof(int32_t)), size - 1};
    if (made.slots) {
        memset(made.slots, 0xFF, size * sizeof(int32_t));
    }
    return made;
}

static uint64_t hash_position(const float *at) {
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++) {
        float value = at[axis] + 0.0f; /* makes -0 into 0 */
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        hash = sw_mix(hash + bits);
    }
    return hash;
}

static int32_t first_vertex_at(const sw_mesh *mesh, table seen, int32_t vertex) {
    const float *at = mesh->vertices + 3 * (size_t)vertex;
    size_t slot = hash_position(at) & seen.mask;
    for (; seen.slots[slot] >= 0; slot = (slot + 1) & seen.mask) {
        const float *other = mesh->vertices + 3 * (size_t)seen.slots[slot];
        if (at[0] == other[0] && at[1] == other[1] && at[2] == other[2]) {
            return seen.slots[slot];
        }
    }
    return seen.slots[slot] = vertex;
}

/* Writes, for each corner, the first vertex at its position. `firsts` has room for each vertex. */
static void weld(const sw_mesh *mesh, table seen, int32_t *firsts, int32_t *welded) {
    for (int32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        firsts[vertex] = first_vertex_at(mesh, seen, vertex);
    }
    for (size_t corner = 0; corner < 3 * (size_t)mesh->triangle_count; corner++) {
        welded[corner] = firsts[mesh->triangles[corner]];
    }
}

/* A key for the edge that leaves a corner, the same in both directions. */
static uint64_t edge_key(const int32_t *welded, int32_t corner) {
    uint64_t a = (uint32_t)welded[corner];
    uint64_t b = (uint32_t)welded[corner % 3 == 2 ? corner - 2 : corner + 1];
    return a < b ? a << 32 | b : b << 32 | a;
}

enum { UNPAIRED = -1, NON_MANIFOLD = -2, NEAR_TRIES = 12 };

/* Gives the first corner on each edge its partner, or NON_MANIFOLD if it has several. */
static void pair_edges(const int32_t *welded, int32_t corners, table seen, int32_t *partners) {
    for (int32_t corner = 0; corner < corners; corner++) {
        partners[corner] = UNPAIRED;
        const int32_t *own = welded + (corner - corner % 3);
        if (own[0] == own[1] || own[1] == own[2] || own[2] == own[0]) {
            continue;
        }
        uint64_t key = edge_key(welded, corner);
        /* The first tries are near those of vertices with like numbers, and so in the cache. */
        size_t slot = (NEAR_TRIES * (size_t)(key >> 32)) & seen.mask;
        for (int tries = 1; seen.slots[slot] >= 0 && edge_key(welded, seen.slots[slot]) != key;
             tries++) {
            slot = (tries == NEAR_TRIES ? (size_t)sw_mix(key) : slot + 1) & seen.mask;
        }
        int32_t first = seen.slots[slot];
        if (first < 0) {
            seen.slots[slot] = corner;
        } else {
            partners[first] = partners[first] == UNPAIRED ? corner : NON_MANIFOLD;
        }
    }
}

/* Union-find with path halving, carrying the flip along each link. */
static sw_membership find(sw_membership *members, int32_t triangle) {
    sw_membership found = {triangle, false};
    while (members[found.piece].piece != found.piece) {
        sw_membership *link = &members[found.piece], above = members[link->piece];
        *link = (sw_membership){above.piece, link->is_flipped != above.is_flipped};
        found = (sw_membership){link->piece, found.is_flipped != link->is_flipped};
    }
    return found;
}

static void join(const sw_mesh *mesh, const int32_t *welded, const int32_t *partners,
                 sw_membership *members) {
    for (int32_t i = 0; i < mesh->triangle_count; i++) {
        members[i] = (sw_membership){i, false};
    }
    for (int32_t corner = 0; corner < 3 * mesh->triangle_count; corner++) {
        int32_t partner = partners[corner];
        if (partner < 0) {
            continue;
        }
        sw_membership a = find(members, corner / 3), b = find(members, partner / 3);
        bool disagree = welded[corner] == welded[partner]; /* equal if the windings differ */
        if (a.piece != b.piece) {
            members[b.piece] = (sw_membership){a.piece, disagree != (a.is_flipped != b.is_flipped)};
        }
    }
    for (int32_t i = 0; i < mesh->triangle_count; i++) {
        members[i] = find(members, i);
    }
}

sw_status sw_find_pieces(const sw_mesh *mesh, sw_membership *members) {
    size_t corners = 3 * (size_t)mesh->triangle_count;
    int32_t *welded = sw_allocate_zeroed(corners, sizeof *welded);
    int32_t *partners = sw_allocate_zeroed(corners, sizeof *partners);
    int32_t *firsts = sw_allocate_zeroed((size_t)mesh->vertex_count, sizeof *firsts);
    table positions = make_table((size_t)mesh->vertex_count), edges = make_table(corners);
    bool has_room = welded && partners && firsts && positions.slots && edges.slots;
    if (has_room) {
        weld(mesh, positions, firsts, welded);
        pair_edges(welded, (int32_t)corners, edges, partners);
        join(mesh, welded, partners, members);
    }
    free(welded);
    free(partners);
    free(firsts);
    free(positions.slots);
    free(edges.slots);
    return has_room ? SW_OK : SW_OUT_OF_MEMORY;
}
