#include "surface_queries.h"

#include "crew.h"
#include "proximity.h"

typedef struct {
    const sw_sampler *surface;
    const float *points, *ends;
    double limit;
    sw_feet feet;
    unsigned char *answers;
} query;

static void feet_batch(void *job, size_t begin, size_t end) {
    const query *work = job;
    const sw_bvh *bvh = sw_sampler_hierarchy(work->surface);
    sw_foot foot = {.triangle = -1};
    for (size_t i = begin; i < end; i++) {
        foot = sw_nearest_foot(bvh, sw_load(work->points, i), work->limit, foot.triangle);
        sw_vec normal = {0, 0, 1};
        work->feet.triangles[i] = -1;
        if (foot.triangle >= 0) {
            normal = sw_unit_or(sw_area_normal(&bvh->triangles[foot.triangle]), normal);
            work->feet.triangles[i] = bvh->sources[foot.triangle];
        }
        sw_store(work->feet.places, i, foot.at);
        sw_store(work->feet.normals, i, normal);
    }
}

static void inside_batch(void *job, size_t begin, size_t end) {
    const query *work = job;
    for (size_t i = begin; i < end; i++) {
        work->answers[i] = sw_sampler_holds(work->surface, sw_load(work->points, i));
    }
}

static void blocked_batch(void *job, size_t begin, size_t end) {
    const query *work = job;
    const sw_bvh *bvh = sw_sampler_hierarchy(work->surface);
    for (size_t i = begin; i < end; i++) {
        work->answers[i] =
            sw_segment_crosses(bvh, sw_load(work->points, i), sw_load(work->ends, i));
    }
}

void sw_find_feet(const sw_sampler *surface, const float *points, int32_t count, double limit,
                  sw_feet feet) {
    query work = {surface, points, .limit = limit, .feet = feet};
    sw_in_batches(feet_batch, &work, (size_t)count, SW_QUERY_BATCH);
}

void sw_find_inside(const sw_sampler *surface, const float *points, int32_t count,
                    unsigned char *is_inside) {
    query work = {surface, points, .answers = is_inside};
    sw_in_batches(inside_batch, &work, (size_t)count, SW_QUERY_BATCH);
}

void sw_find_blocked(const sw_sampler *surface, const float *starts, const float *ends,
                     int32_t count, unsigned char *is_blocked) {
    query work = {surface, starts, ends, .answers = is_blocked};
    sw_in_batches(blocked_batch, &work, (size_t)count, SW_QUERY_BATCH);
}
