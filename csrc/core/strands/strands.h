/* Thick wood as one surface round bundles of strands, after Li and others (2024), "Interactive
 * Invigoration". docs/close-ups.md has the method. All lengths are in cells of the grid. */
#ifndef SW_STRANDS_H
#define SW_STRANDS_H

#include "base/base.h"

/* Bounds on the input, which bound the work for each sample and each lump. */
enum { SW_MOST_CELLS_AWAY = 500000, SW_MOST_RADIUS = 64, SW_MOST_STEP = 128 };

/* Limb i has the samples from offsets[i] up to offsets[i + 1]: two or more. */
typedef struct {
    const float *positions, *radii;
    const int32_t *offsets;
    const int32_t *hosts; /* by limb: the sample of an earlier limb that it leaves, or -1 */
    int32_t count;
} sw_axes;

/* A cone with round ends. `blend` is the width of its fillet; below zero, it is cut out. */
typedef struct {
    float start[3], end[3], radii[2], blend;
} sw_capsule;

typedef struct {
    sw_axes axes;
    const sw_capsule *lumps;
    int32_t lump_count;
    double flutes; /* 0 to 2 */
    double twist;  /* the slope of the grain against the axis */
    uint64_t seed;
} sw_strand_input;

typedef struct {
    float *vertices;
    int32_t *quads;
    /* By vertex. */
    float *grains;    /* its place in the trunk's section, and the length along the wood */
    float *radii;     /* of the wood under it */
    float *ridges;    /* how far the grains of the limbs that meet there disagree */
    int32_t *samples; /* the nearest one, or -1 */
    /* By sample: the grain's direction, and the direction across it that angles start from. */
    float *alongs, *acrosses;
    size_t vertex_count, quad_count;
} sw_strand_mesh;

/* The mesh is a closed manifold. Release it afterwards, whatever the status. */
sw_status sw_mesh_strands(const sw_strand_input *input, sw_strand_mesh *mesh);
void sw_release_strand_mesh(sw_strand_mesh *mesh);

#endif
