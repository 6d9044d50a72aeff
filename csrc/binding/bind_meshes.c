/* Meshing. */
#include "call.h"

#include "mesher/raster.h"
#include "mesher/simplify.h"
#include "mesher/unfold.h"
#include "mesher/wood.h"

#define MOST_PIXELS 8192
/* A bound on the planner's memory. The limit that users meet is lower, and is Python's. */
#define MOST_SLOTS (INT32_MAX / 16)

static void check_limbs(sw_call *call, const sw_limbs *limbs, int32_t points) {
    int64_t slots = 0;
    sw_require(call, call->failed || limbs->offsets[0] == 0, "offsets", "must start at zero");
    for (int32_t i = 0; i < limbs->count && !call->failed; i++) {
        int64_t rings = (int64_t)limbs->offsets[i + 1] - limbs->offsets[i];
        sw_require(call, rings >= 2 && limbs->offsets[i + 1] <= points, "offsets",
                   "must mark runs of two or more of the points");
        sw_require(call, limbs->sides[i] >= 3 && limbs->sides[i] <= SW_MOST_SIDES, "sides",
                   "must be 3 to 64");
        for (size_t end = 0; end < 2; end++) {
            int32_t anchor = limbs->anchors[2 * (size_t)i + end];
            sw_require(call, anchor >= -1 && anchor < limbs->offsets[i], "anchors",
                       "must each be -1 or a point of an earlier limb");
        }
        slots += call->failed ? 0 : rings * limbs->sides[i];
        sw_require(call, slots <= MOST_SLOTS, "sides", "make too many vertices");
    }
    for (int32_t i = 0; i < points && !call->failed; i++) {
        sw_require(call, limbs->radii[i] >= 0 && limbs->radii[i] <= 1e15f, "radii",
                   "must be finite, and not negative");
    }
}

static sw_wood *plan(sw_call *call, PyObject *args) {
    PyObject *positions, *radii, *distances, *offsets, *sides, *anchors;
    call->failed = !PyArg_ParseTuple(args, "OOOOOO", &positions, &radii, &distances, &offsets,
                                     &sides, &anchors);
    if (call->failed) {
        return NULL;
    }
    sw_limbs limbs = {.count = -1};
    int32_t points = -1;
    limbs.positions = sw_take_points(call, positions, "positions", &points);
    limbs.radii = sw_take(call, radii, (sw_column){"radii", NPY_FLOAT32, 0}, &points);
    limbs.distances = sw_take(call, distances, (sw_column){"distances", NPY_FLOAT32, 0}, &points);
    limbs.sides = sw_take(call, sides, (sw_column){"sides", NPY_INT32, 0}, &limbs.count);
    limbs.anchors = sw_take(call, anchors, (sw_column){"anchors", NPY_INT32, 2}, &limbs.count);
    int32_t ends = limbs.count + 1;
    limbs.offsets = sw_take(call, offsets, (sw_column){"offsets", NPY_INT32, 0}, &ends);
    check_limbs(call, &limbs, points);
    if (call->failed) {
        return NULL;
    }
    sw_wood *wood;
    SW_WITHOUT_GIL(wood = sw_wood_plan(&limbs));
    sw_check_status(call, wood ? SW_OK : SW_OUT_OF_MEMORY);
    return wood;
}

static PyObject *count_wood(PyObject *Py_UNUSED(module), PyObject *args) {
    sw_call call = {0};
    sw_wood *wood = plan(&call, args);
    PyObject *count = wood ? PyLong_FromLongLong(sw_wood_measure(wood).triangles) : NULL;
    sw_wood_destroy(wood);
    return sw_finish_with(&call, count);
}

static PyObject *mesh_wood(PyObject *Py_UNUSED(module), PyObject *args) {
    sw_call call = {0};
    sw_wood *wood = plan(&call, args);
    sw_wood_size size = wood ? sw_wood_measure(wood) : (sw_wood_size){0};
    sw_require(&call, size.wedges <= INT32_MAX / 4, "sides", "make too many vertices");
    sw_wood_mesh mesh;
    mesh.vertices = sw_make(&call, NPY_FLOAT32, (npy_intp)size.vertices, 3);
    mesh.normals = sw_make(&call, NPY_FLOAT32, (npy_intp)size.vertices, 3);
    mesh.places = sw_make(&call, NPY_FLOAT64, (npy_intp)size.vertices, 0);
    mesh.welds = sw_make(&call, NPY_INT32, (npy_intp)size.wedges, 0);
    mesh.uvs = sw_make(&call, NPY_FLOAT32, (npy_intp)size.wedges, 3);
    mesh.triangles = sw_make(&call, NPY_INT32, (npy_intp)size.triangles, 3);
    if (!call.failed) {
        SW_WITHOUT_GIL(sw_wood_write(wood, mesh));
    }
    sw_wood_destroy(wood);
    return sw_finish(&call);
}

static PyObject *unfold(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *points, *faces;
    if (!PyArg_ParseTuple(args, "OO", &points, &faces)) {
        return NULL;
    }
    sw_call call = {0};
    int32_t count = -1, face_count = -1;
    const float *given = sw_take(&call, points, (sw_column){"vertices", NPY_FLOAT32, 3}, &count);
    const int32_t *triangles =
        sw_take(&call, faces, (sw_column){"triangles", NPY_INT32, 3}, &face_count);
    sw_check_indices(&call, "triangles", triangles, 3 * (size_t)face_count, count);
    float *vertices = sw_make_copy(&call, given, NPY_FLOAT32, count, 3);
    float *normals = sw_make(&call, NPY_FLOAT32, count, 3);
    if (!call.failed) {
        SW_CHECK_WITHOUT_GIL(&call, sw_unfold(vertices, count, triangles, face_count, normals));
    }
    return sw_finish(&call);
}

static PyObject *simplify(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *points, *faces, *lengths;
    sw_simplify_input input = {.vertex_count = -1};
    if (!PyArg_ParseTuple(args, "OOOd", &points, &faces, &lengths, &input.tolerance)) {
        return NULL;
    }
    sw_call call = {0};
    int32_t count = -1;
    input.vertices = sw_take_points(&call, points, "vertices", &input.vertex_count);
    input.longest =
        sw_take(&call, lengths, (sw_column){"longest", NPY_FLOAT32, 0}, &input.vertex_count);
    const int32_t *given = sw_take(&call, faces, (sw_column){"triangles", NPY_INT32, 3}, &count);
    sw_check_indices(&call, "triangles", given, 3 * (size_t)count, input.vertex_count);
    int32_t *triangles = sw_make_copy(&call, given, NPY_INT32, count, 3);
    if (!call.failed) {
        SW_CHECK_WITHOUT_GIL(&call, sw_simplify(&input, triangles, &count));
    }
    sw_make_copy(&call, &count, NPY_INT32, 1, 0);
    return sw_finish(&call);
}

static PyObject *rasterize(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *corners, *uvs, *offsets, *masked_by, *masks, *copied, *placed, *seen;
    sw_forms forms;
    sw_picture picture;
    if (!PyArg_ParseTuple(args, "OOOOOiOOOii", &corners, &uvs, &offsets, &masked_by, &masks,
                          &forms.mask_size, &copied, &placed, &seen, &picture.width,
                          &picture.height)) {
        return NULL;
    }
    sw_call call = {0};
    int32_t triangles = -1, ends = -1, texels = -1, count = -1, size = forms.mask_size;
    forms.corners = sw_take(&call, corners, (sw_column){"corners", NPY_FLOAT32, 9}, &triangles);
    forms.uvs = sw_take(&call, uvs, (sw_column){"uvs", NPY_FLOAT32, 6}, &triangles);
    forms.offsets = sw_take(&call, offsets, (sw_column){"offsets", NPY_INT32, 0}, &ends);
    forms.masked_by = sw_take(&call, masked_by, (sw_column){"masked_by", NPY_INT32, 0}, &triangles);
    forms.masks = sw_take(&call, masks, (sw_column){"masks", NPY_UINT8, 0}, &texels);
    const int32_t *kinds = sw_take(&call, copied, (sw_column){"kinds", NPY_INT32, 0}, &count);
    const float *matrices =
        sw_take(&call, placed, (sw_column){"matrices", NPY_FLOAT32, 12}, &count);
    int32_t view_rows = 3;
    const float *view = sw_take(&call, seen, (sw_column){"view", NPY_FLOAT32, 4}, &view_rows);
    const int32_t sizes[] = {size, picture.width, picture.height};
    for (size_t i = 0; i < 3; i++) {
        sw_require(&call, sizes[i] > 0 && sizes[i] <= MOST_PIXELS, "sizes", "must be 1 to 8192");
    }
    sw_check_indices(&call, "offsets", forms.offsets, (size_t)ends, triangles + 1);
    sw_check_indices(&call, "kinds", kinds, (size_t)count, ends > 0 ? ends - 1 : 0);
    for (int32_t i = 0; i < triangles && !call.failed; i++) {
        sw_require(&call, forms.masked_by[i] < texels / (size * size), "masked_by",
                   "must name one of the masks");
    }
    npy_intp pixels = call.failed ? 0 : (npy_intp)picture.width * picture.height;
    picture.hits = sw_make(&call, NPY_INT32, pixels, 2);
    picture.uvs = sw_make(&call, NPY_FLOAT32, pixels, 2);
    picture.depths = sw_make(&call, NPY_FLOAT32, pixels, 0);
    if (!call.failed) {
        SW_WITHOUT_GIL(sw_rasterize(&forms, kinds, matrices, count, view, picture));
    }
    return sw_finish(&call);
}

PyMethodDef sw_mesh_methods[] = {
    {"count_wood", count_wood, METH_VARARGS, NULL}, {"mesh_wood", mesh_wood, METH_VARARGS, NULL},
    {"rasterize", rasterize, METH_VARARGS, NULL},   {"simplify", simplify, METH_VARARGS, NULL},
    {"unfold", unfold, METH_VARARGS, NULL},         {NULL, NULL, 0, NULL},
};
