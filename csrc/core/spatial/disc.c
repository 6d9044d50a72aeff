#include "spatial/disc.h"

sw_disc sw_disc_round(const sw_triangle *triangles, int32_t count) {
    sw_vec normal = {0, 0, 0}, sum = {0, 0, 0};
    for (int32_t i = 0; i < count; i++) {
        sw_vec own = sw_area_normal(&triangles[i]);
        normal = sw_advance(normal, own, copysign(1, sw_dot(own, normal)));
        sum = sw_add(sum, sw_centroid(&triangles[i]));
    }
    sw_disc disc;
    sw_store(disc.centre, 0, sw_scale(sum, 1.0 / count));
    sw_store(disc.axis, 0, sw_unit_or(normal, (sw_vec){0, 0, 1}));
    double highest = 0, widest = 0;
    for (int32_t i = 0; i < count; i++) {
        for (size_t corner = 0; corner < 3; corner++) {
            sw_vec offset = sw_sub(sw_corner(&triangles[i], corner), sw_load(disc.centre, 0));
            double height = fabs(sw_dot(offset, sw_load(disc.axis, 0)));
            double squared = sw_dot(offset, offset);
            highest = height > highest ? height : highest;
            widest = squared > widest ? squared : widest;
        }
    }
    disc.radius = (float)(1.001 * sqrt(widest));
    disc.half_height = (float)highest + disc.radius / 1000;
    return disc;
}
