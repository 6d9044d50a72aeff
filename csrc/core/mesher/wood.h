/* Meshes limbs. A limb is a closed tube; or, if it has an anchor, it is grafted: a hole is cut
 * where it leaves its host limb, and a collar joins the two. docs/meshes.md has the method. */
#ifndef SW_WOOD_H
#define SW_WOOD_H

#include "base/base.h"

enum { SW_MOST_SIDES = 64 };

/* Limb i runs through the points from offsets[i] up to offsets[i + 1]: two or more. */
typedef struct {
    const float *positions, *radii;
    const float *distances; /* by point: the bark's v */
    const int32_t *offsets;
    const int32_t *sides;   /* by limb: 3 to SW_MOST_SIDES */
    const int32_t *anchors; /* by limb, for its start and end: a point of an earlier limb, or -1 */
    int32_t count;
} sw_limbs;

/* A wedge is a vertex with a UV; a vertex on a UV seam has one for each side. */
typedef struct {
    int64_t vertices, wedges, triangles;
} sw_wood_size;

typedef struct {
    float *vertices, *normals;
    double *places;     /* by vertex: a point's index, plus the fraction toward the next */
    int32_t *welds;     /* by wedge: its vertex */
    float *uvs;         /* by wedge: u, v and the radius that u goes round */
    int32_t *triangles; /* of wedges */
} sw_wood_mesh;

typedef struct sw_wood sw_wood;

/* Borrows the limbs' arrays. Returns NULL when memory runs out. */
sw_wood *sw_wood_plan(const sw_limbs *limbs);
void sw_wood_destroy(sw_wood *wood);

sw_wood_size sw_wood_measure(const sw_wood *wood);
/* Call it once, and only if there are fewer than 2^31 wedges. */
void sw_wood_write(sw_wood *wood, sw_wood_mesh mesh);

#endif
