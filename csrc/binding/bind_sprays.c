/* Sprays, and the points of the limbs that carry them. */
#include "call.h"

#include "skeleton/bends.h"
#include "sprays/clusters.h"
#include "sprays/sprays.h"

static const float *take_floats(sw_call *call, PyObject *object, const char *name, int32_t *rows) {
    return sw_take(call, object, (sw_column){name, NPY_FLOAT32, 0}, rows);
}

static PyObject *find_sprays(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *parents, *positions, *radii, *dead, *is_fixed;
    sw_spray_input input = {.count = -1};
    if (!PyArg_ParseTuple(args, "OOOOOd", &parents, &positions, &radii, &dead, &is_fixed,
                          &input.length)) {
        return NULL;
    }
    sw_call call = {0};
    input.parents = sw_take_parents(&call, parents, &input.count);
    input.positions = sw_take_points(&call, positions, "positions", &input.count);
    input.radii = take_floats(&call, radii, "radii", &input.count);
    input.dead = take_floats(&call, dead, "dead", &input.count);
    input.is_fixed = sw_take(&call, is_fixed, (sw_column){"is_fixed", NPY_BOOL, 0}, &input.count);
    sw_require(&call, input.length > 1e-20 && input.length < 1e20, "length", "is out of range");
    int32_t *owners = sw_make(&call, NPY_INT32, input.count, 0);
    float *reaches = sw_make(&call, NPY_FLOAT32, input.count, 0);
    sw_spray_measures sprays = {0};
    if (!call.failed) {
        SW_WITHOUT_GIL(sprays.count = sw_find_sprays(&input, reaches, owners));
    }
    sprays.firsts = sw_make(&call, NPY_INT32, sprays.count, 0);
    sprays.rotations = sw_make(&call, NPY_FLOAT32, sprays.count, 4);
    sprays.sizes = sw_make(&call, NPY_FLOAT32, sprays.count, 0);
    sprays.lengths = sw_make(&call, NPY_FLOAT32, sprays.count, 0);
    sprays.features = sw_make(&call, NPY_FLOAT32, sprays.count, SW_SPRAY_FEATURES);
    if (!call.failed) {
        SW_CHECK_WITHOUT_GIL(&call, sw_measure_sprays(&input, owners, sprays));
    }
    return sw_finish(&call);
}

static PyObject *cluster_sprays(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *features, *weights;
    sw_cluster_input input = {.count = -1, .width = SW_SPRAY_FEATURES};
    if (!PyArg_ParseTuple(args, "OOii", &features, &weights, &input.fitted, &input.clusters)) {
        return NULL;
    }
    sw_call call = {0};
    input.features =
        sw_take(&call, features, (sw_column){"features", NPY_FLOAT32, input.width}, &input.count);
    input.weights = take_floats(&call, weights, "weights", &input.count);
    sw_require(&call, input.clusters >= 1 && input.clusters <= SW_MOST_CLUSTERS, "clusters",
               "must be 1 to 256");
    sw_require(&call, input.clusters <= input.fitted && input.fitted <= input.count, "fitted",
               "must be from the number of clusters to the number of items");
    int32_t *models = sw_make(&call, NPY_INT32, input.count, 0);
    if (!call.failed) {
        SW_WITHOUT_GIL(sw_cluster(&input, models));
    }
    return sw_finish(&call);
}

static PyObject *mark_bends(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *positions, *radii, *tolerances, *marks;
    sw_runs runs = {.count = -1};
    if (!PyArg_ParseTuple(args, "OOOOi", &positions, &radii, &tolerances, &marks, &runs.longest)) {
        return NULL;
    }
    sw_call call = {0};
    runs.positions = sw_take_points(&call, positions, "positions", &runs.count);
    runs.radii = take_floats(&call, radii, "radii", &runs.count);
    runs.tolerances = take_floats(&call, tolerances, "tolerances", &runs.count);
    const uint8_t *given = sw_take(&call, marks, (sw_column){"is_kept", NPY_BOOL, 0}, &runs.count);
    sw_require(&call, call.failed || !runs.count || (given[0] && given[runs.count - 1]), "is_kept",
               "must mark the first and the last point");
    sw_require(&call, runs.longest >= 1 && runs.longest <= 64, "longest", "must be 1 to 64");
    uint8_t *is_kept = sw_make_copy(&call, given, NPY_BOOL, runs.count, 0);
    if (!call.failed) {
        SW_WITHOUT_GIL(sw_mark_bends(&runs, is_kept));
    }
    return sw_finish(&call);
}

PyMethodDef sw_spray_methods[] = {
    {"find_sprays", find_sprays, METH_VARARGS, NULL},
    {"cluster_sprays", cluster_sprays, METH_VARARGS, NULL},
    {"mark_bends", mark_bends, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};
