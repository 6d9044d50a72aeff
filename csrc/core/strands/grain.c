/* A vertex's grain is the mean of what the frames near it make of its position. The weights are
 * smooth, so it has no seam. Where limbs disagree, as in a crotch, it is squeezed like real bark.
 */
#include "base/thread_pool.h"
#include "strands/parts.h"

typedef struct {
    sw_vec grain;
    double squares, radius, weight, heaviest;
} sums;

static double reach_of(const sw_sample *sample) { return 1.8 * sample->radius + 5; }

static void add_to_block(const sw_sample *own, int32_t sample, double length, const sw_block *block,
                         sums *totals, sw_strand_mesh *mesh) {
    double squared_reach = reach_of(own) * reach_of(own);
    for (int32_t i = block->first_vertex; i < block->first_vertex + block->vertex_count; i++) {
        sw_vec offset = sw_sub(sw_load(mesh->vertices, (size_t)i), own->centre);
        double squared = sw_dot(offset, offset), window = 1 - squared / squared_reach;
        if (window <= 0) {
            continue;
        }
        /* By the height above this sample's surface, so that a thin limb counts on its own bark. */
        double height = sqrt(squared) - own->radius;
        double nearness = 1 / (2 + (height + sqrt(height * height + 1)) / 2);
        nearness *= nearness * nearness;
        double weight = nearness * nearness * window * window;
        sums *total = &totals[i];
        if (weight > total->heaviest) {
            total->heaviest = weight;
            mesh->samples[i] = sample;
        }
        weight *= length;
        sw_vec grain = sw_grain_at(own, sw_add(own->centre, offset));
        total->grain = sw_advance(total->grain, grain, weight);
        total->squares += weight * (grain.x * grain.x + grain.y * grain.y);
        total->radius += weight * own->radius;
        total->weight += weight;
    }
}

typedef struct {
    const sw_frames *frames;
    const sw_field *field;
    sums *totals;
    sw_strand_mesh *mesh;
    size_t shares; /* the work on the blocks is dealt out in this many */
} laying;

static void add_sample(const laying *job, int32_t sample, double length, size_t share) {
    const sw_sample *own = &job->frames->samples[sample];
    double reach = reach_of(own);
    sw_vec at = own->centre;
    for (int32_t z = sw_block_of(at.z - reach); z <= sw_block_of(at.z + reach); z++) {
        if ((uint32_t)z % job->shares != share) {
            continue;
        }
        for (int32_t y = sw_block_of(at.y - reach); y <= sw_block_of(at.y + reach); y++) {
            for (int32_t x = sw_block_of(at.x - reach); x <= sw_block_of(at.x + reach); x++) {
                int32_t block = sw_find_block(job->field, x, y, z);
                if (block >= 0) {
                    add_to_block(own, sample, length, &job->field->blocks[block], job->totals,
                                 job->mesh);
                }
            }
        }
    }
}

/* Each share has its own layers of blocks, and so its own vertices. */
static void add_samples(void *context, size_t share, size_t end) {
    (void)end;
    const laying *job = context;
    const sw_axes *axes = &job->frames->input->axes;
    for (int32_t limb = 0; limb < axes->count; limb++) {
        int32_t first = axes->offsets[limb], last = axes->offsets[limb + 1] - 1;
        for (int32_t i = first; i <= last; i++) {
            const sw_sample *own = &job->frames->samples[i];
            double length = own[i < last].arc - own[-(i > first)].arc;
            add_sample(job, i, length / sqrt(own->radius) + 1e-9, share);
        }
    }
}

sw_status sw_lay_grain(const sw_frames *frames, const sw_field *field, sw_strand_mesh *mesh) {
    size_t count = mesh->vertex_count;
    mesh->grains = sw_allocate(count, 3 * sizeof(float));
    mesh->radii = sw_allocate(count, sizeof(float));
    mesh->ridges = sw_allocate(count, sizeof(float));
    mesh->samples = sw_allocate(count, sizeof(int32_t));
    sums *totals = sw_allocate_zeroed(count, sizeof *totals);
    if (!mesh->grains || !mesh->radii || !mesh->ridges || !mesh->samples || !totals) {
        free(totals);
        return SW_OUT_OF_MEMORY;
    }
    for (size_t i = 0; i < count; i++) {
        mesh->samples[i] = -1;
    }
    laying job = {frames, field, totals, mesh, count > SW_QUERY_BATCH ? SW_MAX_WORKERS : 1};
    sw_in_batches(add_samples, &job, job.shares, 1);
    for (size_t i = 0; i < count; i++) {
        double share = totals[i].weight > 0 ? 1 / totals[i].weight : 0;
        sw_vec grain = sw_scale(totals[i].grain, share);
        double variance = totals[i].squares * share - grain.x * grain.x - grain.y * grain.y;
        sw_store(mesh->grains, i, grain);
        mesh->radii[i] = (float)(totals[i].radius * share);
        mesh->ridges[i] = (float)sqrt(variance > 0 ? variance : 0);
    }
    free(totals);
    return SW_OK;
}
