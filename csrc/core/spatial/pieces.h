/* The connected pieces of a mesh, and a consistent winding for each. */
#ifndef SW_PIECES_H
#define SW_PIECES_H

#include "spatial/mesh.h"

typedef struct {
    int32_t piece;   /* the index of one triangle of the piece, the same for all of them */
    bool is_flipped; /* is this triangle wound opposite to that one? */
} sw_membership;

/* Triangles join where exactly two share an edge. Vertices at one position count as one, because
 * many files split them at seams. Writes one membership for each triangle. */
sw_status sw_find_pieces(const sw_mesh *mesh, sw_membership *members);

#endif
