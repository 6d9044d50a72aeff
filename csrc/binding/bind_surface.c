/* An indexed mesh, as a capsule that never changes: scattering on it, and queries against it. */
#include "call.h"

#include "sampling/surface_queries.h"

#define CAPSULE "sapwood.surface"

static void free_capsule(PyObject *capsule) {
    sw_sampler_destroy(PyCapsule_GetPointer(capsule, CAPSULE));
}

/* A converter for PyArg_ParseTuple. */
static int as_surface(PyObject *capsule, void *out) {
    const sw_sampler **surface = out;
    *surface = PyCapsule_GetPointer(capsule, CAPSULE);
    return *surface != NULL;
}

static PyObject *surface_create(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *vertices, *triangles;
    if (!PyArg_ParseTuple(args, "OO", &vertices, &triangles)) {
        return NULL;
    }
    sw_call call = {0};
    sw_mesh mesh = {.vertex_count = -1, .triangle_count = -1};
    mesh.vertices = sw_take_points(&call, vertices, "vertices", &mesh.vertex_count);
    mesh.triangles =
        sw_take(&call, triangles, (sw_column){"triangles", NPY_INT32, 3}, &mesh.triangle_count);
    sw_check_indices(&call, "triangles", mesh.triangles, 3 * (size_t)mesh.triangle_count,
                     mesh.vertex_count);
    if (call.failed) {
        return sw_finish(&call);
    }
    sw_sampler *surface;
    sw_status status;
    SW_WITHOUT_GIL(status = sw_sampler_create(&mesh, &surface));
    sw_check_status(&call, status);
    PyObject *capsule = status == SW_OK ? PyCapsule_New(surface, CAPSULE, free_capsule) : NULL;
    if (!capsule) {
        sw_sampler_destroy(surface);
        return sw_finish_with(&call, NULL);
    }
    sw_mesh_traits traits = sw_sampler_traits(surface);
    return sw_finish_with(&call, Py_BuildValue("Ndii", capsule, traits.area, (int)traits.has_inside,
                                               (int)traits.is_one_skin));
}

static PyObject *surface_draw(PyObject *Py_UNUSED(module), PyObject *args) {
    const sw_sampler *surface;
    sw_sampler_settings settings;
    int is_solid, first, count;
    unsigned long long seed;
    if (!PyArg_ParseTuple(args, "O&pddKii", as_surface, &surface, &is_solid, &settings.shell_share,
                          &settings.shell_depth, &seed, &first, &count)) {
        return NULL;
    }
    settings.is_solid = is_solid;
    settings.seed = seed;
    sw_call call = {0};
    float *points = sw_make(&call, NPY_FLOAT32, count, 3);
    if (!call.failed) {
        SW_CHECK_WITHOUT_GIL(&call, sw_sampler_draw(surface, &settings, first, count, points));
    }
    return sw_finish(&call);
}

static PyObject *surface_cover(PyObject *Py_UNUSED(module), PyObject *args) {
    const sw_sampler *surface;
    int count;
    if (!PyArg_ParseTuple(args, "O&i", as_surface, &surface, &count)) {
        return NULL;
    }
    sw_call call = {0};
    float *points = sw_make(&call, NPY_FLOAT32, count, 3);
    float *normals = sw_make(&call, NPY_FLOAT32, count, 3);
    if (!call.failed) {
        SW_WITHOUT_GIL(sw_sampler_cover(surface, count, points, normals));
    }
    return sw_finish(&call);
}

static PyObject *surface_closest_points(PyObject *Py_UNUSED(module), PyObject *args) {
    const sw_sampler *surface;
    PyObject *points_in;
    double limit;
    if (!PyArg_ParseTuple(args, "O&Od", as_surface, &surface, &points_in, &limit)) {
        return NULL;
    }
    sw_call call = {0};
    int32_t count = -1;
    const float *points = sw_take_points(&call, points_in, "points", &count);
    float *results = sw_make(&call, NPY_FLOAT32, count, 3);
    float *normals = sw_make(&call, NPY_FLOAT32, count, 3);
    int32_t *triangles = sw_make(&call, NPY_INT32, count, 0);
    if (!call.failed) {
        SW_WITHOUT_GIL(sw_find_closest_points(surface, points, count, limit,
                                              (sw_closest_points){results, normals, triangles}));
    }
    return sw_finish(&call);
}

static PyObject *surface_holds(PyObject *Py_UNUSED(module), PyObject *args) {
    const sw_sampler *surface;
    PyObject *points_in;
    if (!PyArg_ParseTuple(args, "O&O", as_surface, &surface, &points_in)) {
        return NULL;
    }
    sw_call call = {0};
    int32_t count = -1;
    const float *points = sw_take_points(&call, points_in, "points", &count);
    npy_bool *is_inside = sw_make(&call, NPY_BOOL, count, 0);
    if (!call.failed) {
        SW_WITHOUT_GIL(sw_find_inside(surface, points, count, is_inside));
    }
    return sw_finish(&call);
}

static PyObject *surface_blocks(PyObject *Py_UNUSED(module), PyObject *args) {
    const sw_sampler *surface;
    PyObject *starts_in, *ends_in;
    if (!PyArg_ParseTuple(args, "O&OO", as_surface, &surface, &starts_in, &ends_in)) {
        return NULL;
    }
    sw_call call = {0};
    int32_t count = -1;
    const float *starts = sw_take_points(&call, starts_in, "starts", &count);
    const float *ends = sw_take_points(&call, ends_in, "ends", &count);
    npy_bool *is_blocked = sw_make(&call, NPY_BOOL, count, 0);
    if (!call.failed) {
        SW_WITHOUT_GIL(sw_find_blocked(surface, starts, ends, count, is_blocked));
    }
    return sw_finish(&call);
}

static PyObject *surface_opens(PyObject *Py_UNUSED(module), PyObject *args) {
    const sw_sampler *surface;
    PyObject *points_in, *links_in;
    double room;
    if (!PyArg_ParseTuple(args, "O&OOd", as_surface, &surface, &points_in, &links_in, &room)) {
        return NULL;
    }
    sw_call call = {0};
    int32_t point_count = -1, count = -1;
    const float *points = sw_take_points(&call, points_in, "points", &point_count);
    const int32_t *links = sw_take(&call, links_in, (sw_column){"links", NPY_INT32, 2}, &count);
    sw_check_indices(&call, "links", links, 2 * (size_t)count, point_count);
    npy_bool *is_open = sw_make(&call, NPY_BOOL, count, 0);
    if (!call.failed) {
        SW_WITHOUT_GIL(sw_find_open_links(surface, points, links, count, room, is_open));
    }
    return sw_finish(&call);
}

PyMethodDef sw_surface_methods[] = {
    {"surface_create", surface_create, METH_VARARGS, NULL},
    {"surface_draw", surface_draw, METH_VARARGS, NULL},
    {"surface_cover", surface_cover, METH_VARARGS, NULL},
    {"surface_closest_points", surface_closest_points, METH_VARARGS, NULL},
    {"surface_holds", surface_holds, METH_VARARGS, NULL},
    {"surface_blocks", surface_blocks, METH_VARARGS, NULL},
    {"surface_opens", surface_opens, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};
