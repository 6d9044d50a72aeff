/* Whether segments cross a mesh. */
#ifndef SW_CROSSING_H
#define SW_CROSSING_H

#include "spatial/bvh.h"

/* Conservative at edges, so that no segment passes between two adjacent triangles. */
bool sw_segment_crosses(const sw_bvh *bvh, sw_vec from, sw_vec to);

enum { SW_MOST_IN_FAN = 8 };

/* The same for segments that share a start, in one walk. Returns a bit for each. */
uint32_t sw_fan_crosses(const sw_bvh *bvh, sw_vec from, const sw_vec *ends, int count);

#endif
