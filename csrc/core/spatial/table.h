/* A field, sampled on a regular lattice over all that a grower knows of a node. */
#ifndef SW_TABLE_H
#define SW_TABLE_H

#include "base/base.h"

typedef enum {
    SW_AXIS_X,
    SW_AXIS_Y,
    SW_AXIS_Z,
    SW_AXIS_ROOT_DISTANCE,
    SW_AXIS_ORDER,
    SW_AXIS_YEAR,
    SW_AXIS_LIGHT,
    SW_AXIS_COUNT,
} sw_axis;

typedef struct {
    double along[SW_AXIS_COUNT];
} sw_place;

typedef struct {
    const float *values; /* NULL if there is no field. The last axis varies fastest */
    int32_t sizes[SW_AXIS_COUNT];
    double firsts[SW_AXIS_COUNT], spacings[SW_AXIS_COUNT];
    int channels; /* 1 or 3 */
} sw_table;

/* `packed` has a first place, a spacing and a size for each axis, and then the values, to which the
 * table points. None at all is no field. Returns false unless each is from `least` to `most`. */
bool sw_table_open(sw_table *table, const float *packed, size_t count, int channels, double least,
                   double most);

/* Multilinear, and level beyond the lattice. A number is in x. */
sw_vec sw_table_at(const sw_table *table, const sw_place *place);

static inline double sw_number_or(const sw_table *table, const sw_place *place, double plain) {
    return table->values ? sw_table_at(table, place).x : plain;
}

static inline sw_vec sw_vector_or(const sw_table *table, const sw_place *place, sw_vec plain) {
    return table->values ? sw_table_at(table, place) : plain;
}

#endif
