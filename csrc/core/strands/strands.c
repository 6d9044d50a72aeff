#include "strands/parts.h"

static sw_status fill(const sw_frames *frames, sw_field *field) {
    sw_pieces pieces = {0};
    sw_status status = sw_trace_bundles(frames, &pieces);
    status = status == SW_OK ? sw_fill_field(field, &pieces) : status;
    free(pieces.items);
    return status;
}

sw_status sw_mesh_strands(const sw_strand_input *input, sw_strand_mesh *mesh) {
    size_t count = (size_t)input->axes.offsets[input->axes.count];
    sw_frames frames = {input, sw_allocate_zeroed(count, sizeof(sw_sample)),
                        sw_allocate_zeroed((size_t)input->axes.count, sizeof(sw_fork))};
    *mesh = (sw_strand_mesh){.alongs = sw_allocate(count, 3 * sizeof(float)),
                             .acrosses = sw_allocate(count, 3 * sizeof(float))};
    sw_field field = {0};
    sw_status status = SW_OUT_OF_MEMORY;
    if (frames.samples && frames.forks && mesh->alongs && mesh->acrosses) {
        sw_frame_axes(&frames);
        for (size_t i = 0; i < count; i++) {
            sw_store(mesh->alongs, i, frames.samples[i].along);
            sw_store(mesh->acrosses, i, frames.samples[i].across);
        }
        status = fill(&frames, &field);
    }
    status = status == SW_OK ? sw_contour(&field, mesh) : status;
    status = status == SW_OK ? sw_lay_grain(&frames, &field, mesh) : status;
    sw_release_field(&field);
    free(frames.samples);
    free(frames.forks);
    return status;
}

void sw_release_strand_mesh(sw_strand_mesh *mesh) {
    void *arrays[] = {mesh->vertices, mesh->quads,   mesh->grains, mesh->radii,
                      mesh->ridges,   mesh->samples, mesh->alongs, mesh->acrosses};
    for (size_t i = 0; i < sizeof arrays / sizeof(void *); i++) {
        free(arrays[i]);
    }
}
