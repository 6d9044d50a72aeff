/* Weighted k-means (Lloyd 1982), which ends on items that stand for their clusters. */
#ifndef SW_CLUSTERS_H
#define SW_CLUSTERS_H

#include "base/base.h"

enum { SW_MOST_CLUSTERS = 256, SW_MOST_FEATURES = 16 };

typedef struct {
    const float *features; /* a row for each item */
    const float *weights;
    int32_t count, width;
    int32_t fitted;   /* the centres are fitted to this many of the first items */
    int32_t clusters; /* and start at this many of those */
} sw_cluster_input;

/* Writes, for each item, the nearest of the items that stand for a cluster. */
void sw_cluster(const sw_cluster_input *input, int32_t *models);

#endif
