#include "spatial/bvh.h"

#include "base/bits.h"
#include "base/hints.h"
#include "base/thread_pool.h"

enum {
    LEAF_SIZE = 6,
    DISC_SIZE = 24,
    /* Deeper ranges are halved by count, so 2^31 triangles still fit in SW_BVH_MAX_DEPTH. */
    SPATIAL_DEPTH = 48,
    /* One thread splits a large mesh to this depth; the subtrees are built in parallel. */
    PART_DEPTH = 3,
    MOST_PARTS = 1 << PART_DEPTH,
    PARALLEL_THRESHOLD = 20000,
};

static float centre_along(const sw_triangle *triangle, int axis) {
    const float *at = triangle->corners + axis;
    return (at[0] + at[3] + at[6]) / 3;
}

/* Splits the triangles at the mean of their centres. Returns the size of the low part. */
static int32_t partition(sw_triangle *triangles, int32_t *sources, int32_t count, int axis) {
    double sum = 0;
    for (int32_t i = 0; i < count; i++) {
        sum += centre_along(&triangles[i], axis);
    }
    float pivot = (float)(sum / count);
    int32_t low = 0;
    /* Comparing a block before moving any of it avoids mispredictions. */
    for (int32_t first = 0; first < count; first += 64) {
        uint64_t lows = 0;
        for (int32_t i = count - first < 64 ? count - first : 64; i-- > 0;) {
            lows = 2 * lows + (centre_along(&triangles[first + i], axis) < pivot);
        }
        for (; lows; lows &= lows - 1) {
            int32_t i = first + sw_lowest_bit(lows), source = sources[i];
            sw_triangle triangle = triangles[i];
            triangles[i] = triangles[low];
            sources[i] = sources[low];
            triangles[low] = triangle;
            sources[low++] = source;
        }
    }
    return low;
}

/* Long triangles can share a centre along the longest axis, so the other axes are tried too. */
static int32_t split(sw_bvh *bvh, const sw_bvh_box *box, int depth) {
    for (int turn = 0; turn < 3 && depth < SPATIAL_DEPTH; turn++) {
        int axis = (sw_longest_axis(&box->bounds) + turn) % 3;
        int32_t low =
            partition(bvh->triangles + box->first, bvh->sources + box->first, box->count, axis);
        if (low > 0 && low < box->count) {
            return low;
        }
    }
    return box->count / 2;
}

typedef struct {
    int32_t box, depth;
} visit;

typedef struct {
    sw_bvh *bvh;
    const sw_mesh *mesh;
    sw_membership *members;
    sw_status status;
    visit parts[MOST_PARTS];
    size_t part_count;
} build_job;

/* New boxes are numbered from `next`. With `shared`, boxes at PART_DEPTH are queued in it. */
static void build_under(sw_bvh *bvh, visit start, int32_t next, build_job *shared) {
    visit stack[SW_BVH_MAX_DEPTH + 1] = {start};
    for (int top = 1; top > 0;) {
        visit here = stack[--top];
        if (shared && here.depth == PART_DEPTH) {
            shared->parts[shared->part_count++] = here;
            continue;
        }
        sw_bvh_box *box = &bvh->boxes[here.box];
        box->bounds = sw_bounds_of(bvh->triangles + box->first, (size_t)box->count);
        bool has_disc =
            box->count <= LEAF_SIZE || (box->count <= DISC_SIZE && box->count > DISC_SIZE / 2);
        if (has_disc) {
            bvh->discs[here.box] = sw_disc_round(bvh->triangles + box->first, box->count);
        }
        if (box->count <= LEAF_SIZE) {
            continue;
        }
        int32_t low = split(bvh, box, here.depth);
        bvh->boxes[next] = (sw_bvh_box){.first = box->first, .count = low};
        bvh->boxes[next + 1] = (sw_bvh_box){.first = box->first + low, .count = box->count - low};
        box->first = next;
        box->count = has_disc ? -1 : 0;
        stack[top++] = (visit){next++, here.depth + 1};
        stack[top++] = (visit){next++, here.depth + 1};
    }
}

/* A subtree needs under two boxes per triangle, so its first triangle gives a free box range. */
static void build_part(void *job, size_t task, int worker) {
    (void)worker;
    build_job *work = job;
    int32_t first = work->bvh->boxes[work->parts[task].box].first;
    build_under(work->bvh, work->parts[task], 2 * (MOST_PARTS + first), NULL);
}

static void build_top(build_job *work) {
    sw_bvh *bvh = work->bvh;
    for (int32_t i = 0; i < bvh->triangle_count; i++) {
        bvh->triangles[i] = sw_triangle_at(work->mesh, (size_t)i);
        bvh->sources[i] = i;
    }
    bvh->boxes[0] = (sw_bvh_box){.count = bvh->triangle_count};
    build_under(bvh, (visit){0, 0}, 1, work);
}

static void begin_build(void *job, size_t task, int worker) {
    (void)worker;
    build_job *work = job;
    if (task == 0) {
        build_top(work);
    } else {
        work->status = sw_find_pieces(work->mesh, work->members);
    }
}

sw_status sw_bvh_build(sw_bvh *bvh, const sw_mesh *mesh, sw_membership *members) {
    size_t count = (size_t)mesh->triangle_count, boxes = 2 * (count + MOST_PARTS);
    *bvh = (sw_bvh){sw_allocate_large(boxes, sizeof(sw_bvh_box)),
                    sw_allocate_large(boxes, sizeof(sw_disc)),
                    sw_allocate_large(count, sizeof(sw_triangle)),
                    sw_allocate_large(count, sizeof(int32_t)), mesh->triangle_count};
    if (!bvh->boxes || !bvh->discs || !bvh->triangles || !bvh->sources) {
        return SW_OUT_OF_MEMORY;
    }
    build_job work = {.bvh = bvh, .mesh = mesh, .members = members};
    sw_thread_pool pool = sw_pool_of(count < PARALLEL_THRESHOLD ? 1 : 0);
    sw_pool_run(&pool, begin_build, &work, 2);
    sw_pool_run(&pool, build_part, &work, work.part_count);
    sw_pool_stop(&pool);
    return work.status;
}

void sw_bvh_release(sw_bvh *bvh) {
    free(bvh->boxes);
    free(bvh->discs);
    free(bvh->triangles);
    free(bvh->sources);
    *bvh = (sw_bvh){0};
}

static bool plane_cuts(const sw_triangle *triangle, const sw_bounds *cell) {
    sw_vec normal = sw_area_normal(triangle);
    sw_vec slope = {fabs(normal.x), fabs(normal.y), fabs(normal.z)};
    double height = sw_dot(normal, sw_sub(sw_middle(cell), sw_corner(triangle, 0)));
    return fabs(height) <= 0.501 * sw_dot(slope, sw_extent(cell));
}

bool sw_bvh_may_touch(const sw_bvh *bvh, const sw_bounds *cell) {
    sw_bvh_walk path;
    sw_bvh_start_walk(&path, *cell);
    for (const sw_bvh_box *leaf = sw_bvh_next_leaf(bvh, &path); leaf;
         leaf = sw_bvh_next_leaf(bvh, &path)) {
        for (int32_t i = leaf->first; i < leaf->first + leaf->count; i++) {
            sw_bounds bounds = sw_bounds_of(&bvh->triangles[i], 1);
            if (sw_overlap(&bounds, cell) && plane_cuts(&bvh->triangles[i], cell)) {
                return true;
            }
        }
    }
    return false;
}
