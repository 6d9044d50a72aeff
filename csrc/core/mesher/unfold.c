/* A random local search. A move is kept only if it leaves less folding round the vertex, so
 * nothing spreads, as it would with plain smoothing on thin tubes. */
#include "mesher/unfold.h"

#include "base/random.h"

#include <string.h>

enum { MOST_ROUNDS = 2000, TRIES = 6, MOST_FACES = 256 };

/* Cosines between a face and a normal: the least that passes, which is above zero so that rounding
 * cannot undo it, and the one that the search aims for. */
#define LEAST_AGREEMENT 0.01
#define AIM 0.08

typedef struct {
    int32_t next, previous; /* the triangle's other two vertices */
} corner;

typedef struct {
    float *vertices, *normals;
    int64_t *firsts; /* by vertex: where its corners begin */
    corner *corners;
    float *shortfalls; /* by vertex */
    bool *is_folded;
} unfolding;

/* Within 0.002 of atan2 for a positive `sine`, and several times faster. */
static double angle_of(double sine, double cosine) {
    double steep = fabs(cosine), t = sine < steep ? sine / steep : steep / sine;
    double angle = t * (0.7853982 + (1 - t) * (0.2447 + 0.0663 * t));
    angle = sine < steep ? angle : 1.5707963 - angle;
    return cosine < 0 ? 3.1415927 - angle : angle;
}

typedef struct {
    sw_vec normal;
    double shortfall; /* of all its faces, from the aim */
    bool is_folded;
} verdict;

static verdict judge(const unfolding *u, int32_t vertex) {
    sw_vec at = sw_load(u->vertices, (size_t)vertex), sum = {0, 0, 0}, faces[MOST_FACES];
    int count = 0;
    for (int64_t i = u->firsts[vertex]; i < u->firsts[vertex + 1] && count < MOST_FACES; i++) {
        sw_vec a = sw_sub(sw_load(u->vertices, (size_t)u->corners[i].next), at);
        sw_vec b = sw_sub(sw_load(u->vertices, (size_t)u->corners[i].previous), at);
        sw_vec face = sw_cross(a, b);
        double area = sw_length(face);
        if (area > 0) {
            faces[count] = sw_scale(face, 1 / area);
            sum = sw_advance(sum, faces[count++], angle_of(area, sw_dot(a, b)));
        }
    }
    verdict found = {sw_unit_or(sum, (sw_vec){0, 0, 1})};
    for (int i = 0; i < count; i++) {
        double agreement = sw_dot(faces[i], found.normal);
        found.shortfall += agreement < AIM ? AIM - agreement : 0;
        found.is_folded |= agreement < LEAST_AGREEMENT;
    }
    return found;
}

static void record(const unfolding *u, int32_t vertex, verdict found) {
    sw_store(u->normals, (size_t)vertex, found.normal);
    u->shortfalls[vertex] = (float)found.shortfall;
    u->is_folded[vertex] = found.is_folded;
}

/* `folded` is judged first, since most moves do not help it. */
static void try_move(const unfolding *u, int32_t vertex, sw_vec step, int32_t folded,
                     double slack) {
    const corner *ring = u->corners + u->firsts[vertex];
    int64_t count = u->firsts[vertex + 1] - u->firsts[vertex];
    if (count > MOST_FACES) {
        return;
    }
    sw_vec old = sw_load(u->vertices, (size_t)vertex);
    sw_store(u->vertices, (size_t)vertex, sw_add(old, step));
    double allowed = u->shortfalls[vertex] + slack;
    for (int64_t i = 0; i < count; i++) {
        allowed += u->shortfalls[ring[i].next];
    }
    verdict found[MOST_FACES + 1];
    allowed = judge(u, folded).shortfall < u->shortfalls[folded] + slack ? allowed : 0;
    for (int64_t i = 0; i <= count && allowed > 0; i++) {
        found[i] = judge(u, i < count ? ring[i].next : vertex);
        allowed -= found[i].shortfall;
    }
    for (int64_t i = 0; i <= count && allowed > 0; i++) {
        record(u, i < count ? ring[i].next : vertex, found[i]);
    }
    if (!(allowed > 0)) {
        sw_store(u->vertices, (size_t)vertex, old);
    }
}

static double signed_draw(uint64_t key, uint64_t which) {
    return (double)(sw_hash(key, which) >> 40) * 0x1p-23 - 1;
}

/* Partly toward its neighbours and partly at random, on the scale of its shorter edges. */
static sw_vec step_for(const unfolding *u, int32_t vertex, uint64_t key) {
    sw_vec at = sw_load(u->vertices, (size_t)vertex), pull = {0, 0, 0};
    double weights = 1e-30, count = 0;
    for (int64_t i = u->firsts[vertex]; i < u->firsts[vertex + 1]; i++) {
        sw_vec edge = sw_sub(sw_load(u->vertices, (size_t)u->corners[i].next), at);
        double length = sw_length(edge);
        if (length > 0) {
            pull = sw_advance(pull, edge, 1 / length);
            weights += 1 / length;
            count++;
        }
    }
    sw_vec noise = {signed_draw(key, 0), signed_draw(key, 1), signed_draw(key, 2)};
    sw_vec step = sw_advance(sw_scale(pull, 1 + signed_draw(key, 3)), noise, 0.5 * count);
    return sw_scale(step, (0.35 + 0.3 * signed_draw(key, 4)) / weights);
}

static void mend(const unfolding *u, int32_t vertex, int round) {
    /* Now and then a worse move is kept, to get out of a dead end. */
    double slack = round % 16 == 15 ? 0.4 * (1 + round / 16 % 4) : 0;
    uint64_t faces = (uint64_t)(u->firsts[vertex + 1] - u->firsts[vertex]);
    for (int i = 0; i < TRIES && u->is_folded[vertex]; i++) {
        uint64_t key = sw_hash((uint64_t)vertex, (uint64_t)round * TRIES + (uint64_t)i);
        int32_t moved =
            i % 3 ? u->corners[u->firsts[vertex] + (int64_t)(key % faces)].next : vertex;
        try_move(u, moved, step_for(u, moved, key), vertex, slack);
    }
}

/* The work is bounded, since not every mesh can be mended. */
static void search(const unfolding *u, size_t count) {
    size_t visits = 0, most_visits = count / 2 + 3000;
    const bool *end = u->is_folded + count;
    for (int round = 0; round < MOST_ROUNDS && visits < most_visits; round++) {
        const bool *at = memchr(u->is_folded, true, count);
        if (!at) {
            return;
        }
        for (; at; at = memchr(at + 1, true, (size_t)(end - at - 1)), visits++) {
            mend(u, (int32_t)(at - u->is_folded), round);
        }
    }
}

sw_status sw_unfold(float *vertices, int32_t vertex_count, const int32_t *triangles,
                    int32_t triangle_count, float *normals) {
    size_t count = (size_t)vertex_count, corners = 3 * (size_t)triangle_count;
    unfolding u = {vertices,
                   normals,
                   sw_allocate_zeroed(count + 2, sizeof(int64_t)),
                   sw_allocate_zeroed(corners, sizeof(corner)),
                   sw_allocate_zeroed(count, sizeof(float)),
                   sw_allocate_zeroed(count, sizeof(bool))};
    bool is_ok = u.firsts && u.corners && u.shortfalls && u.is_folded;
    if (is_ok) {
        for (size_t i = 0; i < corners; i++) {
            u.firsts[(size_t)triangles[i] + 2]++;
        }
        for (size_t i = 0; i < count; i++) {
            u.firsts[i + 2] += u.firsts[i + 1];
        }
        for (size_t i = 0; i < corners; i++) {
            const int32_t *own = triangles + i - i % 3;
            u.corners[u.firsts[(size_t)triangles[i] + 1]++] =
                (corner){own[(i + 1) % 3], own[(i + 2) % 3]};
        }
        for (int32_t i = 0; i < vertex_count; i++) {
            record(&u, i, judge(&u, i));
        }
        search(&u, count);
    }
    free(u.firsts);
    free(u.corners);
    free(u.shortfalls);
    free(u.is_folded);
    return is_ok ? SW_OK : SW_OUT_OF_MEMORY;
}
