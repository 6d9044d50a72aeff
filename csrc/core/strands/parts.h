/* What the steps from axes to a surface share. */
#ifndef SW_STRAND_PARTS_H
#define SW_STRAND_PARTS_H

#include "strands/strands.h"

typedef struct {
    sw_vec centre, along, across, other;
    sw_vec grain; /* of the centre */
    double radius, arc;
} sw_sample;

static inline sw_vec sw_grain_at(const sw_sample *sample, sw_vec point) {
    sw_vec offset = sw_sub(point, sample->centre);
    return sw_add(sample->grain,
                  (sw_vec){sw_dot(offset, sample->across), sw_dot(offset, sample->other),
                           sw_dot(offset, sample->along)});
}

/* How a limb leaves its host. */
typedef struct {
    int32_t host;   /* a limb, or -1 */
    int32_t exit;   /* its first sample outside the host */
    int32_t beside; /* the host's sample that is nearest to that */
    sw_vec outward; /* a unit vector in the host's section */
    double sign;    /* -1 on a root, which runs against the grain */
    double trunk_radius;
} sw_fork;

typedef struct {
    const sw_strand_input *input;
    sw_sample *samples;
    sw_fork *forks; /* by limb */
} sw_frames;

void sw_frame_axes(sw_frames *frames);

/* The capsules of one strand are joined as they are, and the strands with fillets. */
typedef struct {
    sw_capsule capsule;
    int32_t strand;
} sw_piece;

typedef struct {
    sw_piece *items;
    size_t count, capacity;
    int32_t strands;
} sw_pieces;

/* Adds each limb's core, the strands round it, and then the lumps. */
sw_status sw_trace_bundles(const sw_frames *frames, sw_pieces *pieces);

enum { SW_BLOCK = 8, SW_BLOCK_CELLS = SW_BLOCK * SW_BLOCK * SW_BLOCK };

/* The value of whatever is well outside the wood. */
#define SW_FAR 100.0f

typedef struct {
    int32_t corner[3];               /* in blocks */
    int32_t first_entry, last_entry; /* of the pieces that reach it */
    int32_t first_vertex, vertex_count;
} sw_block;

/* The signed distance to the wood, kept only in blocks that some piece reaches. */
typedef struct {
    sw_block *blocks;
    size_t count, capacity;
    int32_t *table; /* open addressing; -1 is free */
    size_t table_size;
    float *values; /* by block, then z, y and x */
} sw_field;

sw_status sw_fill_field(sw_field *field, const sw_pieces *pieces);
void sw_release_field(sw_field *field);
/* -1 if there is none. */
int32_t sw_find_block(const sw_field *field, int32_t x, int32_t y, int32_t z);

static inline int32_t sw_block_of(double coordinate) {
    return (int32_t)floor(coordinate / SW_BLOCK);
}

/* Makes the vertices, in order of block, and the quads. */
sw_status sw_contour(sw_field *field, sw_strand_mesh *mesh);
/* Makes the values by vertex. */
sw_status sw_lay_grain(const sw_frames *frames, const sw_field *field, sw_strand_mesh *mesh);

static inline double sw_ease(double value, double low, double high) {
    double t = value <= low ? 0 : value >= high ? 1 : (value - low) / (high - low);
    return t * t * (3 - 2 * t);
}

#endif
