/* The cheapest paths from sources, which later sources can lower. For costs that rarely tie.
 *
 * Points wait in a ring of bins by distance, and not in a heap (Dial 1969). One that is taken too
 * early is taken again, so the distances are exact whatever the bins' width. */
#ifndef SW_DISTANCE_FIELD_H
#define SW_DISTANCE_FIELD_H

#include "paths/edges.h"

typedef struct {
    int32_t before, after;
} sw_queue_links;

typedef struct {
    sw_edges edges;
    double *distances;
    int32_t *previous;     /* each point's predecessor, or -1 */
    const bool *is_fixed;  /* the points whose distances no path may lower */
    sw_queue_links *queue; /* circular lists: the points, and then a head for each bin */
    int32_t point_count, queued;
    double bins_per_unit, nearest_source;
} sw_distance_field;

/* Every distance starts infinite. Each link has two costs, forward and back.
 * Release the field afterwards, whatever the status. */
sw_status sw_field_build(sw_distance_field *field, const sw_network *network, const float *costs,
                         const bool *is_fixed);
void sw_field_release(sw_distance_field *field);

void sw_field_add_source(sw_distance_field *field, int32_t point, double distance);

/* Lowers the distances round the sources that were added since the last call. */
void sw_field_spread(sw_distance_field *field);

#endif
