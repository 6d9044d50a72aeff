#include "mesher/simplify.h"

#include "base/thread_pool.h"

#include <string.h>

enum { MOST_NEIGHBOURS = 14, SWEEPS = 5, VERTICES_A_BATCH = 4096 };

/* The least cosine between a new face and the first surface at each of its vertices. */
#define LEAST_COSINE 0.75

/* A vertex's neighbours, anticlockwise. These rings are the whole mesh. */
typedef struct {
    int32_t at[MOST_NEIGHBOURS];
    int32_t count; /* 0 once it is collapsed */
    int32_t sweep; /* the last in which its ring changed */
} ring;

/* The summed squares of distances to planes, by area, as a function of the offset from its vertex.
 * About that vertex, and not the origin, single precision is enough. */
typedef struct {
    float xx, yy, zz, xy, xz, yz, linear[3], constant, area;
    float normal[3];
} quadric;

typedef struct {
    const sw_simplify_input *input;
    ring *rings;
    quadric *quadrics;
    bool *is_put_off; /* by vertex: its ring leaves its batch */
    int32_t sweep;
} mesh;

static sw_vec place_of(const mesh *m, int32_t vertex) {
    return sw_load(m->input->vertices, (size_t)vertex);
}

static int index_in(const ring *own, int32_t vertex) {
    for (int i = 0; i < own->count; i++) {
        if (own->at[i] == vertex) {
            return i;
        }
    }
    return -1;
}

static sw_vec gradient(const quadric *q, sw_vec d) {
    return (sw_vec){q->xx * d.x + q->xy * d.y + q->xz * d.z,
                    q->xy * d.x + q->yy * d.y + q->yz * d.z,
                    q->xz * d.x + q->yz * d.y + q->zz * d.z};
}

static double error_at(const quadric *q, sw_vec offset) {
    return sw_dot(sw_advance(gradient(q, offset), sw_load(q->linear, 0), 2), offset) + q->constant;
}

static void add_plane(quadric *q, sw_vec normal) {
    double area = sw_length(normal);
    sw_vec n = sw_scale(normal, 1 / (area + 1e-30));
    q->xx += (float)(normal.x * n.x);
    q->yy += (float)(normal.y * n.y);
    q->zz += (float)(normal.z * n.z);
    q->xy += (float)(normal.x * n.y);
    q->xz += (float)(normal.x * n.z);
    q->yz += (float)(normal.y * n.z);
    q->area += (float)area;
    sw_store(q->normal, 0, sw_add(sw_load(q->normal, 0), normal));
}

/* `offset` leads from the vertex of `q` to that of `sum`. */
static void add_quadric(quadric *sum, const quadric *q, sw_vec offset) {
    sum->constant += (float)error_at(q, offset);
    sw_vec linear = sw_add(sw_load(q->linear, 0), gradient(q, offset));
    sw_store(sum->linear, 0, sw_add(sw_load(sum->linear, 0), linear));
    sum->xx += q->xx;
    sum->yy += q->yy;
    sum->zz += q->zz;
    sum->xy += q->xy;
    sum->xz += q->xz;
    sum->yz += q->yz;
    sum->area += q->area;
}

/* `own` and `ends` have the second and third vertex of each of a vertex's triangles. Returns
 * whether those go round it once. */
static bool put_in_order(ring *own, const ring *ends) {
    ring ordered = {.count = own->count};
    unsigned seen = 0;
    int i = 0;
    for (int k = 0; k < own->count && i >= 0 && !(seen >> i & 1); k++) {
        seen |= 1u << i;
        ordered.at[k] = own->at[i];
        i = index_in(own, ends->at[i]);
    }
    bool is_closed = !own->count || (own->count > 2 && i == 0 && seen + 1 == 1u << own->count);
    *own = ordered;
    return is_closed;
}

static bool build(mesh *m, ring *ends, const int32_t *triangles, int32_t count) {
    for (const int32_t *corners = triangles; corners < triangles + 3 * (size_t)count;
         corners += 3) {
        sw_vec first = place_of(m, corners[0]);
        sw_vec normal = sw_cross(sw_sub(place_of(m, corners[1]), first),
                                 sw_sub(place_of(m, corners[2]), first));
        for (int i = 0; i < 3; i++) {
            ring *own = &m->rings[corners[i]];
            if (own->count == MOST_NEIGHBOURS || corners[i] == corners[(i + 1) % 3]) {
                return false;
            }
            ends[corners[i]].at[own->count] = corners[(i + 2) % 3];
            own->at[own->count++] = corners[(i + 1) % 3];
            add_plane(&m->quadrics[corners[i]], normal);
        }
    }
    for (int32_t i = 0; i < m->input->vertex_count; i++) {
        float *normal = m->quadrics[i].normal;
        sw_store(normal, 0, sw_unit_or(sw_load(normal, 0), (sw_vec){0, 0, 0}));
        if (!put_in_order(&m->rings[i], &ends[i])) {
            return false;
        }
    }
    return true;
}

/* The ring, from the neighbour at `index` on. */
static ring turned(const ring *own, int index) {
    ring result = {.count = own->count};
    for (int i = 0; i < own->count; i++) {
        result.at[i] = own->at[index + i < own->count ? index + i : index + i - own->count];
    }
    return result;
}

/* For the collapse of a vertex onto the first of its `fan` of neighbours. */
static bool stays_manifold(const mesh *m, const ring *fan) {
    const ring *kept = &m->rings[fan->at[0]];
    if (kept->count + fan->count - 4 > MOST_NEIGHBOURS || kept->count + fan->count - 4 < 3 ||
        m->rings[fan->at[1]].count < 4 || m->rings[fan->at[fan->count - 1]].count < 4) {
        return false;
    }
    for (int i = 2; i < fan->count - 1; i++) {
        if (index_in(kept, fan->at[i]) >= 0) {
            return false;
        }
    }
    return true;
}

static bool keeps_its_shape(const mesh *m, const ring *fan) {
    sw_vec apex = place_of(m, fan->at[0]), before = sw_sub(place_of(m, fan->at[1]), apex);
    for (int i = 2; i < fan->count; i++) {
        sw_vec side = sw_sub(place_of(m, fan->at[i]), apex), normal = sw_cross(before, side);
        double longest = sw_minf(m->input->longest[fan->at[0]], m->input->longest[fan->at[i]]);
        if (i < fan->count - 1 && sw_dot(side, side) > longest * longest) {
            return false;
        }
        double least = LEAST_COSINE * sw_length(normal);
        const int32_t corners[3] = {fan->at[0], fan->at[i - 1], fan->at[i]};
        for (int k = 0; k < 3; k++) {
            if (!(sw_dot(normal, sw_load(m->quadrics[corners[k]].normal, 0)) > least)) {
                return false;
            }
        }
        before = side;
    }
    return true;
}

static void drop_from(ring *own, int32_t vertex) {
    *own = turned(own, (index_in(own, vertex) + 1) % own->count);
    own->count--;
}

static void collapse(mesh *m, int32_t vertex, const ring *fan) {
    int32_t target = fan->at[0];
    ring *kept = &m->rings[target];
    drop_from(kept, vertex);
    for (int i = 2; i < fan->count - 1; i++) {
        ring *other = &m->rings[fan->at[i]];
        other->at[index_in(other, vertex)] = target;
        kept->at[kept->count++] = fan->at[i];
    }
    drop_from(&m->rings[fan->at[1]], vertex);
    drop_from(&m->rings[fan->at[fan->count - 1]], vertex);
    kept->sweep = m->sweep;
    m->rings[vertex].count = 0;
    add_quadric(&m->quadrics[target], &m->quadrics[vertex],
                sw_sub(place_of(m, target), place_of(m, vertex)));
}

/* Onto the neighbour with the least error that keeps the mesh sound, if that is under the limit. */
static void try_collapse(mesh *m, int32_t vertex) {
    /* The limit rises, so that the flattest parts go first, with no queue to keep in order. */
    double limit = m->input->tolerance * fmin((m->sweep + 1.0) / SWEEPS, 1);
    const ring *own = &m->rings[vertex];
    const quadric *q = &m->quadrics[vertex];
    double errors[MOST_NEIGHBOURS];
    sw_vec here = place_of(m, vertex);
    for (int i = 0; i < own->count; i++) {
        errors[i] = error_at(q, sw_sub(place_of(m, own->at[i]), here));
    }
    for (;;) {
        int best = -1;
        double least = limit * limit * q->area;
        for (int i = 0; i < own->count; i++) {
            best = errors[i] < least ? i : best;
            least = errors[i] < least ? errors[i] : least;
        }
        if (best < 0) {
            return;
        }
        ring fan = turned(own, best);
        if (keeps_its_shape(m, &fan) && stays_manifold(m, &fan)) {
            collapse(m, vertex, &fan);
            return;
        }
        errors[best] = INFINITY;
    }
}

static bool is_due(const mesh *m, size_t vertex) {
    return m->rings[vertex].count && m->rings[vertex].sweep != m->sweep;
}

/* A collapse touches only the vertex and its neighbours, so batches do not meet. */
static void sweep_batch(void *job, size_t task, int worker) {
    (void)worker;
    mesh *m = job;
    size_t count = (size_t)m->input->vertex_count, begin = task * VERTICES_A_BATCH;
    for (size_t i = begin; i < begin + VERTICES_A_BATCH && i < count; i++) {
        const ring *own = &m->rings[i];
        bool is_put_off = false;
        for (int k = 0; k < own->count; k++) {
            is_put_off |= (size_t)own->at[k] / VERTICES_A_BATCH != task;
        }
        m->is_put_off[i] = is_put_off;
        if (!is_put_off && is_due(m, i)) {
            try_collapse(m, (int32_t)i);
        }
    }
}

static void sweep_all(mesh *m) {
    size_t count = (size_t)m->input->vertex_count;
    sw_thread_pool pool = sw_pool_of(0);
    for (m->sweep = 1; m->sweep <= SWEEPS; m->sweep++) {
        sw_pool_run(&pool, sweep_batch, m, (count + VERTICES_A_BATCH - 1) / VERTICES_A_BATCH);
        for (size_t i = 0; i < count; i++) {
            if (m->is_put_off[i] && is_due(m, i)) {
                try_collapse(m, (int32_t)i);
            }
        }
    }
    sw_pool_stop(&pool);
}

static int32_t write_triangles(const mesh *m, int32_t *triangles) {
    int32_t count = 0;
    for (int32_t vertex = 0; vertex < m->input->vertex_count; vertex++) {
        const ring *own = &m->rings[vertex];
        for (int i = 0; i < own->count; i++) {
            const int32_t corners[3] = {vertex, own->at[i],
                                        own->at[i + 1 < own->count ? i + 1 : 0]};
            if (vertex < corners[1] && vertex < corners[2]) {
                memcpy(triangles + 3 * (size_t)count++, corners, sizeof corners);
            }
        }
    }
    return count;
}

sw_status sw_simplify(const sw_simplify_input *input, int32_t *triangles, int32_t *triangle_count) {
    size_t count = (size_t)input->vertex_count;
    mesh m = {input, sw_allocate_zeroed(count, sizeof(ring)),
              sw_allocate_zeroed(count, sizeof(quadric)), sw_allocate(count, sizeof(bool))};
    ring *ends = sw_allocate_zeroed(count, sizeof(ring));
    sw_status status = m.rings && m.quadrics && m.is_put_off && ends ? SW_OK : SW_OUT_OF_MEMORY;
    if (!status && build(&m, ends, triangles, *triangle_count)) {
        sweep_all(&m);
        *triangle_count = write_triangles(&m, triangles);
    }
    free(m.rings);
    free(m.quadrics);
    free(m.is_put_off);
    free(ends);
    return status;
}
