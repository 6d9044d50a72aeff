/* Rotations as unit quaternions, w first. */
#ifndef SW_QUATERNION_H
#define SW_QUATERNION_H

#include "base/base.h"

/* From the rotation whose columns are x, y and z, by its largest component (Shepperd 1978). */
static inline void sw_store_quaternion(float *out, sw_vec x, sw_vec y, sw_vec z) {
    double rows[4][4] = {{1 + x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x},
                         {y.z - z.y, 1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z},
                         {z.x - x.z, x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y},
                         {x.y - y.x, z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z}};
    int best = 0;
    for (int i = 1; i < 4; i++) {
        best = rows[i][i] > rows[best][best] ? i : best;
    }
    double scale = 0.5 / sqrt(rows[best][best]);
    for (int i = 0; i < 4; i++) {
        out[i] = (float)(rows[best][i] * scale);
    }
}

#endif
