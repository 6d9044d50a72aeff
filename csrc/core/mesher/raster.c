#include "raster.h"

#include <float.h>

typedef struct {
    int32_t first, last;
} span;

static inline float least(float a, float b) { return a < b ? a : b; }
static inline float greatest(float a, float b) { return a > b ? a : b; }

static inline float times_row(const float *row, const float *point) {
    return row[0] * point[0] + row[1] * point[1] + row[2] * point[2] + row[3];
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
    const float *uvs = forms->uvs + 6 * (size_t)triangle;
    float bx = x[1] - x[0], by = y[1] - y[0], cx = x[2] - x[0], cy = y[2] - y[0];
    float per_area = 1 / (bx * cy - by * cx);
    for (int32_t row = rows.first; row <= rows.last; row++) {
        for (int32_t column = columns.first; column <= columns.last; column++) {
            float dx = (float)column + 0.5f - x[0], dy = (float)row + 0.5f - y[0];
            float b = (dx * cy - dy * cx) * per_area, c = (bx * dy - by * dx) * per_area;
            float a = 1 - b - c, depth = a * z[0] + b * z[1] + c * z[2];
            size_t pixel = (size_t)row * (size_t)picture.width + (size_t)column;
            if (!(a >= -1e-6f && b >= -1e-6f && c >= -1e-6f && depth > picture.depths[pixel])) {
                continue;
            }
            float u = a * uvs[0] + b * uvs[2] + c * uvs[4];
            float v = a * uvs[1] + b * uvs[3] + c * uvs[5];
            if (!is_cut_out(forms, triangle, u, v)) {
                picture.depths[pixel] = depth;
                picture.hits[2 * pixel] = copy;
                picture.hits[2 * pixel + 1] = triangle;
                picture.uvs[2 * pixel] = u;
                picture.uvs[2 * pixel + 1] = v;
            }
        }
    }
}

void sw_rasterize(const sw_forms *forms, const int32_t *kinds, const float *matrices, int32_t count,
                  sw_picture picture) {
    for (size_t i = 0; i < (size_t)picture.width * (size_t)picture.height; i++) {
        picture.hits[2 * i] = picture.hits[2 * i + 1] = -1;
        picture.uvs[2 * i] = picture.uvs[2 * i + 1] = 0;
        picture.depths[i] = -FLT_MAX;
    }
    for (int32_t copy = 0; copy < count; copy++) {
        const int32_t *own = forms->offsets + kinds[copy];
        for (int32_t triangle = own[0]; triangle < own[1]; triangle++) {
            draw(forms, copy, triangle, matrices + 12 * (size_t)copy, picture);
        }
    }
}
