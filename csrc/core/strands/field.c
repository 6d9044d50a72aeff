/* The distance to the strands, in sparse blocks. */
#include "base/bits.h"
#include "base/hints.h"
#include "base/processor.h"
#include "base/random.h"
#include "base/thread_pool.h"
#include "strands/parts.h"

/* About a gigabyte of values. */
enum { MOST_BLOCKS = 500000, MOST_ENTRIES = 50000000, BLOCKS_A_BATCH = 16 };

/* The contour reads values up to a cell's diagonal from the surface. */
#define MARGIN 1.8f

typedef struct {
    int32_t piece, next;
} entry;

typedef struct {
    sw_field *field;
    const sw_pieces *pieces;
    entry *entries;
    size_t count, capacity;
} filling;

static size_t slot_of(const sw_field *field, int32_t x, int32_t y, int32_t z) {
    uint64_t key = (uint64_t)x + ((uint64_t)y << 21) + ((uint64_t)z << 42);
    for (size_t slot = (size_t)sw_mix(key);; slot++) {
        slot &= field->table_size - 1;
        const int32_t *at =
            field->table[slot] < 0 ? NULL : field->blocks[field->table[slot]].corner;
        if (!at || (at[0] == x && at[1] == y && at[2] == z)) {
            return slot;
        }
    }
}

int32_t sw_find_block(const sw_field *field, int32_t x, int32_t y, int32_t z) {
    return field->table_size ? field->table[slot_of(field, x, y, z)] : -1;
}

static bool grow_table(sw_field *field) {
    size_t size = field->table_size ? 4 * field->table_size : 1024;
    int32_t *table = sw_allocate(size, sizeof *table);
    if (!table) {
        return false;
    }
    free(field->table);
    field->table = table;
    field->table_size = size;
    for (size_t i = 0; i < size; i++) {
        table[i] = -1;
    }
    for (size_t i = 0; i < field->count; i++) {
        const int32_t *at = field->blocks[i].corner;
        table[slot_of(field, at[0], at[1], at[2])] = (int32_t)i;
    }
    return true;
}

static sw_block *block_at(sw_field *field, int32_t x, int32_t y, int32_t z) {
    int32_t found = sw_find_block(field, x, y, z);
    if (found >= 0) {
        return &field->blocks[found];
    }
    if (field->count == MOST_BLOCKS ||
        (2 * field->count >= field->table_size && !grow_table(field))) {
        return NULL;
    }
    sw_block *blocks =
        sw_reserve(field->blocks, &field->capacity, field->count + 1, sizeof *blocks);
    if (!blocks) {
        return NULL;
    }
    field->blocks = blocks;
    field->table[slot_of(field, x, y, z)] = (int32_t)field->count;
    blocks[field->count] = (sw_block){{x, y, z}, -1, -1};
    return &blocks[field->count++];
}

static float reach_of(const sw_capsule *capsule) {
    return sw_maxf(capsule->radii[0], capsule->radii[1]) + fabsf(capsule->blend) + MARGIN;
}

static bool reaches(const sw_capsule *capsule, int32_t x, int32_t y, int32_t z) {
    const double half = (SW_BLOCK - 1) / 2.0;
    sw_vec start = sw_load(capsule->start, 0), along = sw_sub(sw_load(capsule->end, 0), start);
    sw_vec middle = sw_advance((sw_vec){half, half, half}, (sw_vec){x, y, z}, SW_BLOCK);
    sw_vec offset = sw_sub(middle, start);
    double share = fmin(fmax(sw_dot(offset, along) / (sw_dot(along, along) + 1e-12), 0), 1);
    return sw_length(sw_advance(offset, along, -share)) < reach_of(capsule) + 1.74 * half;
}

static bool enter(filling *job, sw_block *block, size_t piece) {
    entry *entries = sw_reserve(job->entries, &job->capacity, job->count + 1, sizeof *entries);
    job->entries = entries ? entries : job->entries;
    if (!entries || !block || job->count == MOST_ENTRIES) {
        return false;
    }
    entries[job->count] = (entry){(int32_t)piece, -1};
    *(block->last_entry < 0 ? &block->first_entry : &entries[block->last_entry].next) =
        (int32_t)job->count;
    block->last_entry = (int32_t)job->count++;
    return true;
}

static bool bin_piece(filling *job, size_t piece) {
    const sw_capsule *capsule = &job->pieces->items[piece].capsule;
    int32_t low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        low[axis] =
            sw_block_of(sw_minf(capsule->start[axis], capsule->end[axis]) - reach_of(capsule));
        high[axis] =
            sw_block_of(sw_maxf(capsule->start[axis], capsule->end[axis]) + reach_of(capsule));
    }
    for (int32_t z = low[2]; z <= high[2]; z++) {
        for (int32_t y = low[1]; y <= high[1]; y++) {
            for (int32_t x = low[0]; x <= high[0]; x++) {
                if (reaches(capsule, x, y, z) &&
                    !enter(job, block_at(job->field, x, y, z), piece)) {
                    return false;
                }
            }
        }
    }
    return true;
}

/* The least distance to one strand, in the rows of a block that it has reached so far. */
typedef struct {
    float distances[SW_BLOCK_CELLS], blends[SW_BLOCK_CELLS];
    uint64_t rows;
} strand_values;

/* What one row of a block is to a capsule. */
typedef struct {
    float start_x, along[3], dy, dz, inverse, radius, widening, blend;
} row_view;

/* Without branches, so that it is vectorized. */
SW_INLINED void measure_row(float *restrict distances, float *restrict blends, row_view view) {
    const float ahead = view.dy * view.along[1] + view.dz * view.along[2];
    SW_KEEP_LOOP
    for (int x = 0; x < SW_BLOCK; x++) {
        float dx = (float)x - view.start_x, t = (dx * view.along[0] + ahead) * view.inverse;
        t = 0.5f * (fabsf(t) - fabsf(t - 1) + 1);
        float ex = dx - t * view.along[0], ey = view.dy - t * view.along[1],
              ez = view.dz - t * view.along[2];
        float found = sqrtf(ex * ex + ey * ey + ez * ez) - view.radius - t * view.widening;
        float distance = distances[x], blend = blends[x];
        blends[x] = found < distance ? view.blend : blend;
        distances[x] = sw_minf(found, distance);
    }
}

SW_INLINED void measure(strand_values *own, const sw_block *block, const sw_capsule *capsule) {
    float start[3], squared = 1e-12f, reach = reach_of(capsule);
    row_view view = {.radius = capsule->radii[0],
                     .widening = capsule->radii[1] - capsule->radii[0],
                     .blend = fabsf(capsule->blend)};
    int low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        float along = view.along[axis] = capsule->end[axis] - capsule->start[axis];
        start[axis] = capsule->start[axis] - (float)(SW_BLOCK * block->corner[axis]);
        squared += along * along;
        low[axis] = (int)sw_maxf(start[axis] + sw_minf(along, 0) - reach + 1, 0);
        high[axis] = (int)sw_minf(start[axis] + sw_maxf(along, 0) + reach, SW_BLOCK - 1);
    }
    view.inverse = 1 / squared;
    view.start_x = start[0];
    for (int z = low[2]; z <= high[2]; z++) {
        view.dz = (float)z - start[2];
        for (int y = low[1]; y <= high[1]; y++) {
            size_t row = (size_t)z * SW_BLOCK + (size_t)y;
            view.dy = (float)y - start[1];
            own->rows |= (uint64_t)1 << row;
            measure_row(own->distances + row * SW_BLOCK, own->blends + row * SW_BLOCK, view);
        }
    }
}

/* The quadratic smooth minimum; or, with a sign of -1, the maximum with what is outside. */
SW_INLINED void join_row(float *restrict values, float *restrict distances,
                         const float *restrict blends, float sign) {
    SW_KEEP_LOOP
    for (int x = 0; x < SW_BLOCK; x++) {
        float a = sign * values[x], b = distances[x], blend = blends[x] + 1e-3f;
        float overlap = blend - fabsf(a - b);
        overlap = 0.5f * (overlap + fabsf(overlap));
        values[x] = sign * (sw_minf(a, b) - 0.25f * overlap * overlap / blend);
        distances[x] = INFINITY;
    }
}

SW_INLINED void fill_some(const filling *job, size_t begin, size_t end) {
    strand_values own = {0};
    for (int i = 0; i < SW_BLOCK_CELLS; i++) {
        own.distances[i] = INFINITY;
    }
    for (size_t index = begin; index < end; index++) {
        const sw_block *block = &job->field->blocks[index];
        float *values = job->field->values + index * SW_BLOCK_CELLS;
        for (int i = 0; i < SW_BLOCK_CELLS; i++) {
            values[i] = SW_FAR;
        }
        for (int32_t at = block->first_entry; at >= 0; at = job->entries[at].next) {
            const sw_piece *piece = &job->pieces->items[job->entries[at].piece];
            int32_t next = job->entries[at].next;
            measure(&own, block, &piece->capsule);
            if (next >= 0 && job->pieces->items[job->entries[next].piece].strand == piece->strand) {
                continue;
            }
            for (; own.rows; own.rows &= own.rows - 1) {
                size_t first = (size_t)sw_lowest_bit(own.rows) * SW_BLOCK;
                join_row(values + first, own.distances + first, own.blends + first,
                         piece->capsule.blend < 0 ? -1 : 1);
            }
        }
    }
}

static void fill_blocks(void *job, size_t begin, size_t end) { fill_some(job, begin, end); }

SW_FOR_AVX2 static void fill_blocks_avx2(void *job, size_t begin, size_t end) {
    fill_some(job, begin, end);
}

sw_status sw_fill_field(sw_field *field, const sw_pieces *pieces) {
    filling job = {field, pieces};
    bool is_ok = true;
    for (size_t i = 0; is_ok && i < pieces->count; i++) {
        is_ok = bin_piece(&job, i);
    }
    field->values = is_ok ? sw_allocate(field->count, SW_BLOCK_CELLS * sizeof(float)) : NULL;
    if (field->values) {
        sw_in_batches(sw_can_run(SW_KERNEL_AVX2) ? fill_blocks_avx2 : fill_blocks, &job,
                      field->count, BLOCKS_A_BATCH);
    }
    free(job.entries);
    return field->values ? SW_OK : SW_OUT_OF_MEMORY;
}

void sw_release_field(sw_field *field) {
    free(field->blocks);
    free(field->table);
    free(field->values);
}
