/* Spacing, neighbours and seeded randomness. */
#include "call.h"

#include "base/random.h"
#include "sampling/spacing.h"
#include "spatial/neighbours.h"

static PyObject *point_spacing(PyObject *Py_UNUSED(module), PyObject *points_in) {
    sw_call call = {0};
    int32_t count = -1;
    const float *points = sw_take_points(&call, points_in, "points", &count);
    double spacing = 0;
    if (!call.failed) {
        SW_CHECK_WITHOUT_GIL(&call, sw_point_spacing(points, count, &spacing));
    }
    return sw_finish_with(&call, call.failed ? NULL : PyFloat_FromDouble(spacing));
}

static PyObject *thin_evenly(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *points_in;
    int wanted;
    if (!PyArg_ParseTuple(args, "Oi", &points_in, &wanted)) {
        return NULL;
    }
    sw_call call = {0};
    int32_t count = -1;
    const float *points = sw_take_points(&call, points_in, "points", &count);
    sw_require(&call, wanted <= count, "wanted", "is more than there are");
    int32_t *chosen = sw_make(&call, NPY_INT32, wanted, 0);
    if (!call.failed) {
        SW_CHECK_WITHOUT_GIL(&call, sw_thin_evenly(points, count, wanted, chosen));
    }
    return sw_finish(&call);
}

static PyObject *nearest_points(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *points_in, *queries_in;
    int columns = 0;
    if (!PyArg_ParseTuple(args, "OO|i", &points_in, &queries_in, &columns)) {
        return NULL;
    }
    sw_call call = {0};
    int32_t count = -1, query_count = -1;
    const float *points = sw_take_points(&call, points_in, "points", &count);
    const float *queries = sw_take_points(&call, queries_in, "queries", &query_count);
    int wanted = columns ? columns : 1;
    sw_require(&call, wanted > 0 && wanted <= SW_MOST_NEAREST && wanted <= count, "points",
               "are too few, or too many are wanted");
    int32_t *nearest = sw_make(&call, NPY_INT32, query_count, columns);
    if (!call.failed) {
        SW_CHECK_WITHOUT_GIL(
            &call, sw_nearest_points(points, count, queries, query_count, wanted, nearest));
    }
    return sw_finish(&call);
}

static PyObject *shuffle(PyObject *Py_UNUSED(module), PyObject *args) {
    int count;
    unsigned long long seed;
    if (!PyArg_ParseTuple(args, "iK", &count, &seed)) {
        return NULL;
    }
    sw_call call = {0};
    int32_t *order = sw_make(&call, NPY_INT32, count, 0);
    if (!call.failed) {
        sw_shuffle(order, count, seed);
    }
    return sw_finish(&call);
}

static PyObject *uniform_by_key(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *keys_in;
    unsigned long long seed;
    if (!PyArg_ParseTuple(args, "OK", &keys_in, &seed)) {
        return NULL;
    }
    sw_call call = {0};
    int32_t count = -1;
    const int32_t *keys = sw_take(&call, keys_in, (sw_column){"keys", NPY_INT32, 0}, &count);
    double *values = sw_make(&call, NPY_FLOAT64, count, 0);
    if (!call.failed) {
        sw_uniform_by_key(keys, count, seed, values);
    }
    return sw_finish(&call);
}

static PyObject *smooth_noise(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *points_in;
    unsigned long long seed;
    if (!PyArg_ParseTuple(args, "OK", &points_in, &seed)) {
        return NULL;
    }
    sw_call call = {0};
    int32_t count = -1;
    const double *points = sw_take(&call, points_in, (sw_column){"points", NPY_FLOAT64, 3}, &count);
    double *values = sw_make(&call, NPY_FLOAT64, count, 0);
    if (!call.failed) {
        SW_WITHOUT_GIL(sw_smooth_noise(points, count, seed, values));
    }
    return sw_finish(&call);
}

PyMethodDef sw_point_methods[] = {
    {"point_spacing", point_spacing, METH_O, NULL},
    {"thin_evenly", thin_evenly, METH_VARARGS, NULL},
    {"nearest_points", nearest_points, METH_VARARGS, NULL},
    {"smooth_noise", smooth_noise, METH_VARARGS, NULL},
    {"shuffle", shuffle, METH_VARARGS, NULL},
    {"uniform_by_key", uniform_by_key, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};
