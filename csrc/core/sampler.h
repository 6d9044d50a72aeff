/* Random points on or in a mesh. Point i depends only on the seed and on i, so asking for more
 * keeps the earlier ones. */
#ifndef SW_SAMPLER_H
#define SW_SAMPLER_H

#include "mesh.h"

typedef struct {
    bool is_solid;      /* if not, every point is on the surface */
    double shell_share; /* of a solid's points, the share that keeps near its surface */
    double shell_depth;
    uint64_t seed;
} sw_sampler_settings;

typedef struct sw_sampler sw_sampler;

/* Fails with SW_NO_AREA, or with SW_NO_VOLUME if a solid is asked of a mesh with no inside.
 * Destroy the sampler afterwards, whatever the status. */
sw_status sw_sampler_create(const sw_sampler_settings *settings, const sw_mesh *mesh,
                            sw_sampler **sampler);
void sw_sampler_destroy(sw_sampler *sampler);

/* Writes points first to first + count - 1. */
sw_status sw_sampler_draw(const sw_sampler *sampler, int32_t first, int32_t count, float *points);

#endif
