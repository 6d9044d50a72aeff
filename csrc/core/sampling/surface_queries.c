#include "sampling/surface_queries.h"

#include "base/thread_pool.h"
#include "spatial/crossing.h"
#include "spatial/proximity.h"

typedef struct {
    const sw_sampler *surface;
    const float *points, *ends;
    double limit;
    sw_closest_points results;
    unsigned char *answers;
    const int32_t *links;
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

static bool is_cramped(const query *work, size_t link) {
    const float *first = work->points + 3 * (size_t)work->links[2 * link];
    const float *second = work->points + 3 * (size_t)work->links[2 * link + 1];
    sw_vec middle = {(first[0] + second[0]) / 2, (first[1] + second[1]) / 2,
                     (first[2] + second[2]) / 2};
    const sw_bvh *bvh = sw_sampler_hierarchy(work->surface);
    return work->limit > 0 && sw_find_closest_point(bvh, middle, work->limit, -1).triangle >= 0;
}

static void open_links_batch(void *job, size_t begin, size_t end) {
    const query *work = job;
    for (size_t first = begin, next = begin; first < end; first = next) {
        int32_t start = work->links[2 * first];
        sw_vec ends[SW_MOST_IN_FAN];
        for (; next < end && next - first < SW_MOST_IN_FAN && work->links[2 * next] == start;
             next++) {
            ends[next - first] = sw_load(work->points, (size_t)work->links[2 * next + 1]);
        }
        uint32_t crossing =
            sw_fan_crosses(sw_sampler_hierarchy(work->surface),
                           sw_load(work->points, (size_t)start), ends, (int)(next - first));
        for (size_t i = first; i < next; i++) {
            work->answers[i] = !(crossing >> (i - first) & 1) && !is_cramped(work, i);
        }
    }
}

void sw_find_open_links(const sw_sampler *surface, const float *points, const int32_t *links,
                        int32_t count, double room, unsigned char *is_open) {
    query work = {surface, points, .limit = room, .answers = is_open, .links = links};
    sw_in_batches(open_links_batch, &work, (size_t)count, 4 * (size_t)SW_QUERY_BATCH);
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
