#include "raster.h"

#include "base/bits.h"
#include "simd/baseline.h"

#include <float.h>
#include <string.h>

typedef struct {
    int32_t first, last;
} span;

static inline float least(float a, float b) { return a < b ? a : b; }
static inline float greatest(float a, float b) { return a > b ? a : b; }

static inline float times_row(const float *row, const float *point) {
    return row[0] * point[0] + row[1] * point[1] + row[2] * point[2] + row[3];
}

static void compose(const float *outer, const float *inner, float *both) {
    for (size_t i = 0; i < 12; i++) {
        const float *row = outer + i / 4 * 4, *column = inner + i % 4;
        both[i] = row[0] * column[0] + row[1] * column[4] + row[2] * column[8];
        both[i] += i % 4 == 3 ? row[3] : 0;
    }
}

/* The pixels whose middles lie between three coordinates. */
static inline span pixels_between(const float at[3], int32_t size) {
    float low = least(least(at[0], at[1]), at[2]), high = greatest(greatest(at[0], at[1]), at[2]);
    if (!(high >= 0.5f && low <= (float)size)) {
        return (span){0, -1};
    }
    return (span){(int32_t)(greatest(low, 0) + 0.4999f),
                  (int32_t)(least(high, (float)size) - 0.5f)};
}

static inline int32_t texel(float coordinate, int32_t size) {
    float share = coordinate - floorf(coordinate);
    return share > 0 ? (int32_t)least(share * (float)size, (float)size - 1) : 0;
}

static bool is_cut_out(const sw_forms *forms, int32_t triangle, float u, float v) {
    int32_t mask = forms->masked_by[triangle], size = forms->mask_size;
    if (mask < 0) {
        return false;
    }
    size_t row = (size_t)mask * (size_t)size + (size_t)texel(v, size);
    return forms->masks[row * (size_t)size + (size_t)texel(u, size)] < 128;
}

static const float LANE_MIDDLES[] = {0.5f, 1.5f, 2.5f, 3.5f};
_Static_assert(LANES <= sizeof LANE_MIDDLES / sizeof(float), "each lane needs its middle");

/* By lane: the share of each corner in a pixel, and its depth. */
typedef struct {
    float shares[3][LANES], depths[LANES];
} fragments;

static inline vfloat depths_from(sw_picture picture, size_t pixel) {
    size_t left = (size_t)picture.width * (size_t)picture.height - pixel;
    if (left >= LANES) {
        return v_load(picture.depths + pixel);
    }
    float last[LANES] = {0};
    memcpy(last, picture.depths + pixel, left * sizeof(float));
    return v_load(last);
}

/* `seen` has a bit for each lane that is in the triangle and in front. */
static inline void paint(const sw_forms *forms, int32_t copy, int32_t triangle,
                         const fragments *found, uint64_t seen, sw_picture picture, size_t first) {
    const float *uvs = forms->uvs + 6 * (size_t)triangle;
    for (; seen; seen &= seen - 1) {
        size_t lane = (size_t)sw_lowest_bit(seen), pixel = first + lane;
        float a = found->shares[0][lane], b = found->shares[1][lane], c = found->shares[2][lane];
        float u = a * uvs[0] + b * uvs[2] + c * uvs[4], v = a * uvs[1] + b * uvs[3] + c * uvs[5];
        if (!is_cut_out(forms, triangle, u, v)) {
            picture.depths[pixel] = found->depths[lane];
            picture.hits[2 * pixel] = copy;
            picture.hits[2 * pixel + 1] = triangle;
            picture.uvs[2 * pixel] = u;
            picture.uvs[2 * pixel + 1] = v;
        }
    }
}

static void draw(const sw_forms *forms, int32_t copy, int32_t triangle, const float *matrix,
                 sw_picture picture) {
    const float *corners = forms->corners + 9 * (size_t)triangle;
    float x[3], y[3], z[3];
    for (size_t i = 0; i < 3; i++) {
        x[i] = times_row(matrix, corners + 3 * i);
        y[i] = times_row(matrix + 4, corners + 3 * i);
    }
    span columns = pixels_between(x, picture.width), rows = pixels_between(y, picture.height);
    if (columns.first > columns.last || rows.first > rows.last) {
        return;
    }
    for (size_t i = 0; i < 3; i++) {
        z[i] = times_row(matrix + 8, corners + 3 * i);
    }
    float bx = x[1] - x[0], by = y[1] - y[0], cx = x[2] - x[0], cy = y[2] - y[0];
    vfloat per_area = v_all(1 / (bx * cy - by * cx)), least_share = v_all(-1e-6f);
    for (int32_t column = columns.first; column <= columns.last; column += LANES) {
        vfloat at = v_add(v_all((float)column), v_load(LANE_MIDDLES));
        vmask is_within = v_less(at, v_all((float)columns.last + 1));
        vfloat dx = v_sub(at, v_all(x[0]));
        for (int32_t row = rows.first; row <= rows.last; row++) {
            float dy = (float)row + 0.5f - y[0];
            vfloat b = v_mul(v_sub(v_mul(dx, v_all(cy)), v_all(dy * cx)), per_area);
            vfloat c = v_mul(v_sub(v_all(bx * dy), v_mul(v_all(by), dx)), per_area);
            vfloat a = v_sub(v_sub(v_all(1), b), c);
            vfloat depth =
                v_add(v_add(v_mul(a, v_all(z[0])), v_mul(b, v_all(z[1]))), v_mul(c, v_all(z[2])));
            size_t pixel = (size_t)row * (size_t)picture.width + (size_t)column;
            vmask is_inside = m_and(m_and(v_at_most(least_share, a), v_at_most(least_share, b)),
                                    m_and(v_at_most(least_share, c), is_within));
            uint64_t seen = m_bits(m_and(is_inside, v_less(depths_from(picture, pixel), depth)));
            if (seen) {
                fragments found;
                v_store(found.shares[0], a);
                v_store(found.shares[1], b);
                v_store(found.shares[2], c);
                v_store(found.depths, depth);
                paint(forms, copy, triangle, &found, seen, picture, pixel);
            }
        }
    }
}

void sw_rasterize(const sw_forms *forms, const int32_t *kinds, const float *matrices, int32_t count,
                  const float *view, sw_picture picture) {
    for (size_t i = 0; i < (size_t)picture.width * (size_t)picture.height; i++) {
        picture.hits[2 * i] = picture.hits[2 * i + 1] = -1;
        picture.uvs[2 * i] = picture.uvs[2 * i + 1] = 0;
        picture.depths[i] = -FLT_MAX;
    }
    for (int32_t copy = 0; copy < count; copy++) {
        const int32_t *own = forms->offsets + kinds[copy];
        float matrix[12];
        compose(view, matrices + 12 * (size_t)copy, matrix);
        for (int32_t triangle = own[0]; triangle < own[1]; triangle++) {
            draw(forms, copy, triangle, matrix, picture);
        }
    }
}
