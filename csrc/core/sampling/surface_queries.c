#include "sampling/surface_queries.h"

#include "base/thread_pool.h"
#include "spatial/proximity.h"

typedef struct {
    const sw_sampler *surface;
    const float *points, *ends;
    double limit;
    sw_closest_points results;
    unsigned char *answers;
} query;

static void closest_batch(void *job, size_t begin, size_t end) {
    const query *work = job;
    const sw_bvh *bvh = sw_sampler_hierarchy(work->surface);
    sw_closest_point closest = {.triangle = -1};
    for (size_t i = begin; i < end; i++) {
        closest =
            sw_find_closest_point(bvh, sw_load(work->points, i), work->limit, closest.triangle);
        sw_vec normal = {0, 0, 1};
        work->results.triangles[i] = -1;
        if (closest.triangle >= 0) {
            normal = sw_unit_or(sw_area_normal(&bvh->triangles[closest.triangle]), normal);
            work->results.triangles[i] = bvh->sources[closest.triangle];
        }
        sw_store(work->results.places, i, closest.at);
        sw_store(work->results.normals, i, normal);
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

void sw_find_closest_points(const sw_sampler *surface, const float *points, int32_t count,
                            double limit, sw_closest_points results) {
    query work = {surface, points, .limit = limit, .results = results};
    sw_in_batches(closest_batch, &work, (size_t)count, SW_QUERY_BATCH);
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
