/* Meshing. */
#include "call.h"

#include "tubes.h"

#define MOST_VERTICES (INT32_MAX / 8)

static int64_t count_vertices(sw_call *call, const sw_tubes *tubes, int32_t points) {
    int64_t vertices = 0;
    for (int32_t i = 0; i < tubes->count && !call->failed; i++) {
        int64_t rings = (int64_t)tubes->offsets[i + 1] - tubes->offsets[i];
        sw_require(call, tubes->offsets[i] >= 0 && rings >= 2 && tubes->offsets[i + 1] <= points,
                   "offsets", "must mark runs of two or more of the points");
        sw_require(call, tubes->sides[i] >= 3, "sides", "must be three or more");
        vertices += rings * tubes->sides[i];
        sw_require(call, vertices <= MOST_VERTICES, "sides", "make too many vertices");
    }
    return vertices;
}

static PyObject *mesh_tubes(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *positions, *radii, *offsets, *sides;
    if (!PyArg_ParseTuple(args, "OOOO", &positions, &radii, &offsets, &sides)) {
        return NULL;
    }
    sw_call call = {0};
    sw_tubes tubes = {.count = -1};
    int32_t points = -1;
    tubes.positions = sw_take_points(&call, positions, "positions", &points);
    tubes.radii = sw_take(&call, radii, (sw_column){"radii", NPY_FLOAT32, 0}, &points);
    tubes.sides = sw_take(&call, sides, (sw_column){"sides", NPY_INT32, 0}, &tubes.count);
    int32_t ends = tubes.count + 1;
    tubes.offsets = sw_take(&call, offsets, (sw_column){"offsets", NPY_INT32, 0}, &ends);
    npy_intp count = (npy_intp)count_vertices(&call, &tubes, points);
    float *vertices = sw_make(&call, NPY_FLOAT32, count, 3);
    float *normals = sw_make(&call, NPY_FLOAT32, count, 3);
    int32_t *triangles = sw_make(&call, NPY_INT32, 2 * count - 4 * (npy_intp)tubes.count, 3);
    if (!call.failed) {
        sw_mesh_tubes(&tubes, vertices, normals, triangles);
    }
    return sw_finish(&call);
}

PyMethodDef sw_mesh_methods[] = {
    {"mesh_tubes", mesh_tubes, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};
