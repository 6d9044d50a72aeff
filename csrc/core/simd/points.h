/* Vectors of points. A lanes_*.h must be included first. */
#ifndef SW_POINTS_H
#define SW_POINTS_H

typedef struct {
    vfloat x, y, z;
} vpoint;

static inline vpoint p_all(float x, float y, float z) {
    return (vpoint){v_all(x), v_all(y), v_all(z)};
}
static inline vpoint p_load(const float *x, const float *y, const float *z, size_t i) {
    return (vpoint){v_load(x + i), v_load(y + i), v_load(z + i)};
}
static inline vpoint p_sub(vpoint a, vpoint b) {
    return (vpoint){v_sub(a.x, b.x), v_sub(a.y, b.y), v_sub(a.z, b.z)};
}
static inline vpoint p_scale(vpoint p, vfloat factor) {
    return (vpoint){v_mul(p.x, factor), v_mul(p.y, factor), v_mul(p.z, factor)};
}
static inline vpoint p_abs(vpoint p) { return (vpoint){v_abs(p.x), v_abs(p.y), v_abs(p.z)}; }
static inline vpoint p_min(vpoint a, vpoint b) {
    return (vpoint){v_min(a.x, b.x), v_min(a.y, b.y), v_min(a.z, b.z)};
}
static inline vpoint p_max(vpoint a, vpoint b) {
    return (vpoint){v_max(a.x, b.x), v_max(a.y, b.y), v_max(a.z, b.z)};
}
static inline vpoint p_pick(vmask mask, vpoint yes, vpoint no) {
    return (vpoint){v_pick(mask, yes.x, no.x), v_pick(mask, yes.y, no.y),
                    v_pick(mask, yes.z, no.z)};
}
static inline vfloat p_dot(vpoint a, vpoint b) {
    return v_add(v_add(v_mul(a.x, b.x), v_mul(a.y, b.y)), v_mul(a.z, b.z));
}
static inline vpoint p_cross(vpoint a, vpoint b) {
    return (vpoint){v_sub(v_mul(a.y, b.z), v_mul(a.z, b.y)),
                    v_sub(v_mul(a.z, b.x), v_mul(a.x, b.z)),
                    v_sub(v_mul(a.x, b.y), v_mul(a.y, b.x))};
}
static inline vfloat p_squared(vpoint p) { return p_dot(p, p); }

#endif
