/* Random points on or in a mesh. Point i depends only on the seed and on i, so asking for more
 * keeps the earlier ones. */
#ifndef SW_SAMPLER_H
#define SW_SAMPLER_H

#include "spatial/bvh.h"

typedef struct {
    bool is_solid;      /* if not, every point is on the surface */
    double shell_share; /* of a solid's points, the fraction that lies near its surface */
    double shell_depth;
    uint64_t seed;
} sw_sampler_settings;

typedef struct sw_sampler sw_sampler;

/* Indexes the mesh and winds it outward. Fails with SW_NO_AREA if it has none.
 * Destroy the sampler afterwards, whatever the status. */
sw_status sw_sampler_create(const sw_mesh *mesh, sw_sampler **sampler);
void sw_sampler_destroy(sw_sampler *sampler);

typedef struct {
    double area;
    bool has_inside;
    bool is_one_skin; /* closed, and with no piece in another */
} sw_mesh_traits;

sw_mesh_traits sw_sampler_traits(const sw_sampler *sampler);
const sw_bvh *sw_sampler_hierarchy(const sw_sampler *sampler);
bool sw_sampler_holds(const sw_sampler *sampler, sw_vec point);

/* Writes points first to first + count - 1. A solid needs a mesh that has an inside. */
sw_status sw_sampler_draw(const sw_sampler *sampler, const sw_sampler_settings *settings,
                          int32_t first, int32_t count, float *points);

/* Writes points stratified by area, and their normals. Nearby points are mostly consecutive. */
void sw_sampler_cover(const sw_sampler *sampler, int32_t count, float *points, float *normals);

#endif
