/* Passes over a skeleton. The quick ones keep the GIL. */
#include "call.h"

#include "skeleton/gnarl.h"
#include "skeleton/hierarchy.h"
#include "skeleton/leaves.h"
#include "skeleton/radii.h"
#include "skeleton/relax.h"

enum { MOST_PASSES = 1000000 };

static const double *take_doubles(sw_call *call, PyObject *object, const char *name,
                                  int32_t *rows) {
    return sw_take(call, object, (sw_column){name, NPY_FLOAT64, 0}, rows);
}

static const int32_t *take_ints(sw_call *call, PyObject *object, const char *name, int32_t *rows) {
    return sw_take(call, object, (sw_column){name, NPY_INT32, 0}, rows);
}

static const int32_t *take_main_children(sw_call *call, PyObject *object, const int32_t *parents,
                                         int32_t *rows) {
    const int32_t *children = take_ints(call, object, "main_children", rows);
    bool fits = true;
    for (int32_t i = 0; !call->failed && i < *rows; i++) {
        int32_t child = children[i];
        fits &= child == -1 || (child > i && child < *rows && parents[child] == i);
    }
    sw_require(call, fits, "main_children", "must each be -1 or a child of its node");
    return children;
}

static PyObject *scan_inward(PyObject *args, void (*scan)(const int32_t *, int32_t, double *)) {
    PyObject *parents_in, *values_in;
    if (!PyArg_ParseTuple(args, "OO", &parents_in, &values_in)) {
        return NULL;
    }
    sw_call call = {0};
    int32_t count = -1;
    const int32_t *parents = sw_take_parents(&call, parents_in, &count);
    const double *values = take_doubles(&call, values_in, "values", &count);
    double *result = sw_make_copy(&call, values, NPY_FLOAT64, count, 0);
    if (!call.failed) {
        scan(parents, count, result);
    }
    return sw_finish(&call);
}

static PyObject *sum_beyond(PyObject *Py_UNUSED(module), PyObject *args) {
    return scan_inward(args, sw_sum_beyond);
}

static PyObject *max_beyond(PyObject *Py_UNUSED(module), PyObject *args) {
    return scan_inward(args, sw_max_beyond);
}

static PyObject *sum_from_root(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *parents_in;
    PyArrayObject *values_in;
    if (!PyArg_ParseTuple(args, "OO!", &parents_in, &PyArray_Type, &values_in)) {
        return NULL;
    }
    sw_call call = {0};
    int32_t count = -1;
    sw_column column = {"values", NPY_FLOAT64, PyArray_NDIM(values_in) == 2 ? 3 : 0};
    const int32_t *parents = sw_take_parents(&call, parents_in, &count);
    const double *values = sw_take(&call, (PyObject *)values_in, column, &count);
    double *result = sw_make_copy(&call, values, NPY_FLOAT64, count, column.columns);
    if (!call.failed) {
        sw_sum_from_root(parents, count, column.columns ? 3 : 1, result);
    }
    return sw_finish(&call);
}

static PyObject *segment_lengths(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *parents_in, *positions_in;
    if (!PyArg_ParseTuple(args, "OO", &parents_in, &positions_in)) {
        return NULL;
    }
    sw_call call = {0};
    int32_t count = -1;
    const int32_t *parents = sw_take_parents(&call, parents_in, &count);
    const float *positions = sw_take_points(&call, positions_in, "positions", &count);
    double *lengths = sw_make(&call, NPY_FLOAT64, count, 0);
    if (!call.failed) {
        sw_segment_lengths(parents, count, positions, lengths);
    }
    return sw_finish(&call);
}

static PyObject *relative_radii(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *parents_in;
    int by_descendants;
    double exponent;
    if (!PyArg_ParseTuple(args, "Opd", &parents_in, &by_descendants, &exponent)) {
        return NULL;
    }
    sw_call call = {0};
    int32_t count = -1;
    const int32_t *parents = sw_take_parents(&call, parents_in, &count);
    double *radii = sw_make(&call, NPY_FLOAT64, count, 0);
    if (!call.failed) {
        sw_radii_model model = by_descendants ? SW_RADII_BY_DESCENDANTS : SW_RADII_BY_TIPS;
        sw_relative_radii(parents, count, model, exponent, radii);
    }
    return sw_finish(&call);
}

static PyObject *blend_radii(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *parents_in, *children_in, *lengths_in, *radii_in;
    double reach;
    if (!PyArg_ParseTuple(args, "OOOOd", &parents_in, &children_in, &lengths_in, &radii_in,
                          &reach)) {
        return NULL;
    }
    sw_call call = {0};
    int32_t count = -1;
    const int32_t *parents = sw_take_parents(&call, parents_in, &count);
    const int32_t *children = take_main_children(&call, children_in, parents, &count);
    const double *lengths = take_doubles(&call, lengths_in, "lengths", &count);
    const double *radii = take_doubles(&call, radii_in, "radii", &count);
    double *blended = sw_make_copy(&call, radii, NPY_FLOAT64, count, 0);
    if (!call.failed) {
        sw_blend_radii(parents, count, children, lengths, reach, blended);
    }
    return sw_finish(&call);
}

static PyObject *main_children(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *parents_in, *weights_in, *ties_in;
    if (!PyArg_ParseTuple(args, "OOO", &parents_in, &weights_in, &ties_in)) {
        return NULL;
    }
    sw_call call = {0};
    int32_t count = -1;
    const int32_t *parents = sw_take_parents(&call, parents_in, &count);
    const double *weights = take_doubles(&call, weights_in, "weights", &count);
    const double *ties = take_doubles(&call, ties_in, "tie_weights", &count);
    int32_t *children = sw_make(&call, NPY_INT32, count, 0);
    if (!call.failed) {
        sw_main_children(parents, count, weights, ties, children);
    }
    return sw_finish(&call);
}

static PyObject *split_limbs(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *parents_in, *children_in;
    if (!PyArg_ParseTuple(args, "OO", &parents_in, &children_in)) {
        return NULL;
    }
    sw_call call = {0};
    int32_t count = -1;
    const int32_t *parents = sw_take_parents(&call, parents_in, &count);
    const int32_t *children = take_main_children(&call, children_in, parents, &count);
    if (call.failed) {
        return sw_finish(&call);
    }
    int32_t *nodes = sw_allocate(3 * (size_t)count + 1, sizeof *nodes);
    sw_check_status(&call, nodes ? SW_OK : SW_OUT_OF_MEMORY);
    if (nodes) {
        int32_t *offsets = nodes + 2 * (size_t)count;
        sw_limb_counts made = sw_split_limbs(parents, count, children, nodes, offsets);
        sw_make_copy(&call, nodes, NPY_INT32, made.points, 0);
        sw_make_copy(&call, offsets, NPY_INT32, made.limbs + 1, 0);
    }
    free(nodes);
    return sw_finish(&call);
}

static PyObject *relax(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *parents_in, *children_in, *passes_in, *positions_in;
    if (!PyArg_ParseTuple(args, "OOOO", &parents_in, &children_in, &passes_in, &positions_in)) {
        return NULL;
    }
    sw_call call = {0};
    int32_t count = -1;
    const int32_t *parents = sw_take_parents(&call, parents_in, &count);
    const int32_t *children = take_main_children(&call, children_in, parents, &count);
    const int32_t *passes = take_ints(&call, passes_in, "passes", &count);
    sw_check_indices(&call, "passes", passes, (size_t)count, MOST_PASSES + 1);
    const float *positions = sw_take_points(&call, positions_in, "positions", &count);
    float *moved = sw_make_copy(&call, positions, NPY_FLOAT32, count, 3);
    if (!call.failed) {
        SW_CHECK_WITHOUT_GIL(&call, sw_relax(parents, children, passes, count, moved));
    }
    return sw_finish(&call);
}

static PyObject *gnarl(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *parents, *children, *ids, *positions, *wavelengths, *amounts;
    unsigned long long seed;
    if (!PyArg_ParseTuple(args, "OOOOOOK", &parents, &children, &ids, &positions, &wavelengths,
                          &amounts, &seed)) {
        return NULL;
    }
    sw_call call = {0};
    sw_gnarl_input input = {.count = -1, .seed = seed};
    input.parents = sw_take_parents(&call, parents, &input.count);
    input.main_children = take_main_children(&call, children, input.parents, &input.count);
    input.ids = take_ints(&call, ids, "ids", &input.count);
    input.positions = sw_take_points(&call, positions, "positions", &input.count);
    input.wavelengths = take_doubles(&call, wavelengths, "wavelengths", &input.count);
    input.amounts = take_doubles(&call, amounts, "amounts", &input.count);
    for (int32_t i = 0; i < input.count && !call.failed; i++) {
        sw_require(&call, input.wavelengths[i] > 0, "wavelengths", "must be above zero");
    }
    float *moved = sw_make(&call, NPY_FLOAT32, input.count, 3);
    if (!call.failed) {
        SW_CHECK_WITHOUT_GIL(&call, sw_gnarl(&input, moved));
    }
    return sw_finish(&call);
}

static PyObject *place_leaves(PyObject *Py_UNUSED(module), PyObject *args, PyObject *keywords) {
    static char *names[] = {"parents",      "positions", "bare",  "nodes",   "keys",        "ranks",
                            "spread",       "splay",     "hang",  "jitter",  "faces_light", "light",
                            "crown_centre", "seed",      "cloud", "normals", "lights",      NULL};
    PyObject *parents, *positions, *bare, *nodes, *keys, *ranks, *normals, *lights;
    sw_leaf_settings s;
    int faces_light;
    unsigned long long seed;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "OOOOOOddddp(ddd)(ddd)KdOO", names, &parents,
                                     &positions, &bare, &nodes, &keys, &ranks, &s.spread, &s.splay,
                                     &s.hang, &s.jitter, &faces_light, &s.light.x, &s.light.y,
                                     &s.light.z, &s.crown_centre.x, &s.crown_centre.y,
                                     &s.crown_centre.z, &seed, &s.cloud, &normals, &lights)) {
        return NULL;
    }
    s.faces_light = faces_light;
    s.seed = seed;
    sw_call call = {0};
    int32_t count = -1;
    sw_twigs twigs;
    twigs.parents = sw_take_parents(&call, parents, &count);
    twigs.positions = sw_take_points(&call, positions, "positions", &count);
    twigs.bare = take_ints(&call, bare, "bare", &count);
    twigs.normals = normals == Py_None ? NULL : sw_take_points(&call, normals, "normals", &count);
    twigs.lights = lights == Py_None ? NULL : sw_take_points(&call, lights, "lights", &count);
    sw_leaves leaves = {.count = -1};
    const int32_t *ends = take_ints(&call, nodes, "nodes", &leaves.count);
    leaves.keys = take_ints(&call, keys, "keys", &leaves.count);
    leaves.ranks = take_ints(&call, ranks, "ranks", &leaves.count);
    sw_check_indices(&call, "nodes", ends, (size_t)leaves.count, count);
    leaves.nodes = sw_make_copy(&call, ends, NPY_INT32, leaves.count, 0);
    leaves.positions = sw_make(&call, NPY_FLOAT32, leaves.count, 3);
    leaves.rotations = sw_make(&call, NPY_FLOAT32, leaves.count, 4);
    leaves.draws = sw_make(&call, NPY_FLOAT32, leaves.count, SW_LEAF_DRAWS);
    if (!call.failed) {
        SW_WITHOUT_GIL(sw_place_leaves(&s, &twigs, leaves));
    }
    return sw_finish(&call);
}

PyMethodDef sw_skeleton_methods[] = {
    {"sum_beyond", sum_beyond, METH_VARARGS, NULL},
    {"max_beyond", max_beyond, METH_VARARGS, NULL},
    {"sum_from_root", sum_from_root, METH_VARARGS, NULL},
    {"segment_lengths", segment_lengths, METH_VARARGS, NULL},
    {"relative_radii", relative_radii, METH_VARARGS, NULL},
    {"blend_radii", blend_radii, METH_VARARGS, NULL},
    {"main_children", main_children, METH_VARARGS, NULL},
    {"split_limbs", split_limbs, METH_VARARGS, NULL},
    {"relax", relax, METH_VARARGS, NULL},
    {"gnarl", gnarl, METH_VARARGS, NULL},
    {"place_leaves", (PyCFunction)(void (*)(void))place_leaves, METH_VARARGS | METH_KEYWORDS, NULL},
    {NULL, NULL, 0, NULL},
};
