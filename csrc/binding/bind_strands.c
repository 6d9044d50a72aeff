/* Wood from strands. */
#include "call.h"

#include "strands/strands.h"

static bool is_in_range(sw_vec start, sw_vec end, double radius) {
    return sw_length(start) <= SW_MOST_CELLS_AWAY &&
           sw_length(sw_sub(end, start)) <= SW_MOST_STEP && radius >= 0.1 &&
           radius <= SW_MOST_RADIUS;
}

static void check_axes(sw_call *call, const sw_axes *axes, int32_t samples) {
    sw_require(call,
               call->failed || (axes->offsets[0] == 0 && axes->offsets[axes->count] == samples),
               "offsets", "must run from zero to the number of samples");
    for (int32_t limb = 0; limb < axes->count && !call->failed; limb++) {
        int32_t first = axes->offsets[limb], end = axes->offsets[limb + 1];
        sw_require(call, (int64_t)end - first >= 2 && end <= samples, "offsets",
                   "must mark runs of two or more of the samples");
        sw_require(call, axes->hosts[limb] >= -1 && axes->hosts[limb] < first, "hosts",
                   "must each be -1 or a sample of an earlier limb");
        for (int32_t i = first; i < end && !call->failed; i++) {
            sw_vec own = sw_load(axes->positions, (size_t)i);
            sw_vec before = sw_load(axes->positions, (size_t)i - (i > first));
            sw_require(call, is_in_range(own, before, axes->radii[i]), "the samples",
                       "are too thick, thin or far apart for the grid");
        }
    }
}

static void check_lumps(sw_call *call, const sw_strand_input *input) {
    for (int32_t i = 0; i < input->lump_count && !call->failed; i++) {
        const sw_capsule *lump = &input->lumps[i];
        sw_vec start = sw_load(lump->start, 0), end = sw_load(lump->end, 0);
        sw_require(call,
                   is_in_range(start, end, lump->radii[0]) &&
                       is_in_range(start, end, lump->radii[1]) &&
                       fabsf(lump->blend) <= SW_MOST_RADIUS,
                   "lumps", "are too thick, thin or long for the grid");
    }
}

static PyObject *mesh_strands(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *positions, *radii, *offsets, *hosts, *lumps;
    sw_strand_input input = {.axes.count = -1, .lump_count = -1};
    unsigned long long seed;
    if (!PyArg_ParseTuple(args, "OOOOOddK", &positions, &radii, &offsets, &hosts, &lumps,
                          &input.flutes, &input.twist, &seed)) {
        return NULL;
    }
    input.seed = seed;
    sw_call call = {0};
    sw_axes *axes = &input.axes;
    int32_t samples = -1;
    axes->positions = sw_take_points(&call, positions, "positions", &samples);
    axes->radii = sw_take(&call, radii, (sw_column){"radii", NPY_FLOAT32, 0}, &samples);
    axes->hosts = sw_take(&call, hosts, (sw_column){"hosts", NPY_INT32, 0}, &axes->count);
    int32_t ends = axes->count + 1;
    axes->offsets = sw_take(&call, offsets, (sw_column){"offsets", NPY_INT32, 0}, &ends);
    input.lumps = sw_take(&call, lumps, (sw_column){"lumps", NPY_FLOAT32, 9}, &input.lump_count);
    sw_require(&call, input.flutes >= 0 && input.flutes <= 2, "flutes", "must be 0 to 2");
    sw_require(&call, fabs(input.twist) <= 2, "twist", "must be -2 to 2");
    sw_require(&call, axes->count > 0, "hosts", "must have a limb");
    check_axes(&call, axes, samples);
    check_lumps(&call, &input);
    sw_strand_mesh mesh = {0};
    if (!call.failed) {
        SW_CHECK_WITHOUT_GIL(&call, sw_mesh_strands(&input, &mesh));
    }
    npy_intp count = (npy_intp)mesh.vertex_count;
    sw_make_copy(&call, mesh.vertices, NPY_FLOAT32, count, 3);
    sw_make_copy(&call, mesh.quads, NPY_INT32, (npy_intp)mesh.quad_count, 4);
    sw_make_copy(&call, mesh.grains, NPY_FLOAT32, count, 3);
    sw_make_copy(&call, mesh.radii, NPY_FLOAT32, count, 0);
    sw_make_copy(&call, mesh.ridges, NPY_FLOAT32, count, 0);
    sw_make_copy(&call, mesh.samples, NPY_INT32, count, 0);
    sw_make_copy(&call, mesh.alongs, NPY_FLOAT32, samples, 3);
    sw_make_copy(&call, mesh.acrosses, NPY_FLOAT32, samples, 3);
    sw_release_strand_mesh(&mesh);
    return sw_finish(&call);
}

PyMethodDef sw_strand_methods[] = {
    {"mesh_strands", mesh_strands, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};
