/* Plants that are built level by level: seats along limbs, and the children on them. */
#include "call.h"

#include "levels/seats.h"
#include "levels/stems.h"

static const int32_t *take_ints(sw_call *call, PyObject *object, const char *name, int32_t *rows) {
    return sw_take(call, object, (sw_column){name, NPY_INT32, 0}, rows);
}

static void *take_doubles(sw_call *call, PyObject *object, const char *name, size_t row_size,
                          int32_t *rows) {
    int columns = (int)(row_size / sizeof(double));
    return sw_take(call, object, (sw_column){name, NPY_FLOAT64, columns > 1 ? columns : 0}, rows);
}

/* Where each of `runs` runs begins among `items`, and then their end. */
static const int32_t *take_offsets(sw_call *call, PyObject *object, int32_t runs, int32_t items) {
    int32_t count = runs + 1;
    const int32_t *offsets = take_ints(call, object, "offsets", &count);
    bool is_ascending = !call->failed && offsets[0] == 0 && offsets[runs] == items;
    for (int32_t run = 0; is_ascending && run < runs; run++) {
        is_ascending = offsets[run] <= offsets[run + 1];
    }
    sw_require(call, is_ascending, "offsets", "must rise from 0 to the number of items");
    return offsets;
}

static sw_hosts take_hosts(sw_call *call, PyObject *const arrays[6]) {
    int32_t count = -1;
    sw_hosts hosts = {.limb_count = -1};
    hosts.parents = sw_take_parents(call, arrays[0], &count);
    hosts.onward = take_ints(call, arrays[1], "onward", &count);
    hosts.positions = sw_take_points(call, arrays[2], "positions", &count);
    hosts.sides = sw_take_points(call, arrays[3], "sides", &count);
    hosts.weights = take_doubles(call, arrays[4], "weights", sizeof(double), &count);
    hosts.heads = take_ints(call, arrays[5], "heads", &hosts.limb_count);
    sw_check_indices(call, "heads", hosts.heads, (size_t)hosts.limb_count, count);
    bool is_outward = !call->failed;
    for (int32_t node = 0; is_outward && node < count; node++) {
        int32_t next = hosts.onward[node];
        is_outward = next == -1 || (next > node && next < count);
    }
    sw_require(call, is_outward, "onward", "must each be -1 or a later node");
    return hosts;
}

static PyObject *measure_limbs(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *a[6];
    sw_stretch stretch;
    if (!PyArg_ParseTuple(args, "OOOOOOddd", a, a + 1, a + 2, a + 3, a + 4, a + 5, &stretch.start,
                          &stretch.end, &stretch.span)) {
        return NULL;
    }
    sw_call call = {0};
    sw_hosts hosts = take_hosts(&call, a);
    double *measures = sw_make(&call, NPY_FLOAT64, hosts.limb_count, SW_LIMB_MEASURES);
    if (!call.failed) {
        SW_WITHOUT_GIL(sw_measure_limbs(&hosts, stretch, measures));
    }
    return sw_finish(&call);
}

static PyObject *find_seats(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *a[6], *offsets, *measures;
    if (!PyArg_ParseTuple(args, "OOOOOOOO", a, a + 1, a + 2, a + 3, a + 4, a + 5, &offsets,
                          &measures)) {
        return NULL;
    }
    sw_call call = {0};
    sw_hosts hosts = take_hosts(&call, a);
    int32_t count = -1;
    sw_seats seats;
    seats.measures = take_doubles(&call, measures, "measures", sizeof(double), &count);
    seats.offsets = take_offsets(&call, offsets, hosts.limb_count, count);
    seats.nodes = sw_make(&call, NPY_INT32, count, 0);
    seats.backs = sw_make(&call, NPY_FLOAT32, count, 0);
    seats.positions = sw_make(&call, NPY_FLOAT32, count, 3);
    seats.directions = sw_make(&call, NPY_FLOAT32, count, 3);
    seats.sides = sw_make(&call, NPY_FLOAT32, count, 3);
    if (!call.failed) {
        SW_WITHOUT_GIL(sw_find_seats(&hosts, seats));
    }
    return sw_finish(&call);
}

static PyObject *aim_children(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *directions, *sides, *aims, *keys;
    int is_flat;
    unsigned long long seed;
    if (!PyArg_ParseTuple(args, "OOOOpK", &directions, &sides, &aims, &keys, &is_flat, &seed)) {
        return NULL;
    }
    sw_call call = {0};
    sw_children children = {.count = -1};
    const float *along = sw_take_points(&call, directions, "directions", &children.count);
    const float *across = sw_take_points(&call, sides, "sides", &children.count);
    children.aims = take_doubles(&call, aims, "aims", sizeof(sw_aim), &children.count);
    children.keys = take_ints(&call, keys, "keys", &children.count);
    children.directions = sw_make_copy(&call, along, NPY_FLOAT32, children.count, 3);
    children.sides = sw_make_copy(&call, across, NPY_FLOAT32, children.count, 3);
    children.outwards = sw_make(&call, NPY_FLOAT32, children.count, 3);
    children.rotations = sw_make(&call, NPY_FLOAT32, children.count, 4);
    if (!call.failed) {
        SW_WITHOUT_GIL(sw_aim_children(children, is_flat, seed));
    }
    return sw_finish(&call);
}

static PyObject *grow_stems(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *origins, *directions, *sides, *shapes, *keys, *offsets, *shares;
    double stiffness;
    unsigned long long seed;
    if (!PyArg_ParseTuple(args, "OOOOOOOdK", &origins, &directions, &sides, &shapes, &keys,
                          &offsets, &shares, &stiffness, &seed)) {
        return NULL;
    }
    sw_call call = {0};
    sw_stems stems = {.count = -1};
    int32_t points = -1;
    stems.origins = sw_take_points(&call, origins, "origins", &stems.count);
    stems.directions = sw_take_points(&call, directions, "directions", &stems.count);
    stems.sides = sw_take_points(&call, sides, "sides", &stems.count);
    stems.shapes = take_doubles(&call, shapes, "shapes", sizeof(sw_stem_shape), &stems.count);
    stems.keys = take_ints(&call, keys, "keys", &stems.count);
    stems.shares = take_doubles(&call, shares, "shares", sizeof(double), &points);
    stems.offsets = take_offsets(&call, offsets, stems.count, points);
    stems.positions = sw_make(&call, NPY_FLOAT32, points, 3);
    stems.point_sides = sw_make(&call, NPY_FLOAT32, points, 3);
    if (!call.failed) {
        SW_WITHOUT_GIL(sw_grow_stems(stems, stiffness, seed));
    }
    return sw_finish(&call);
}

PyMethodDef sw_level_methods[] = {
    {"measure_limbs", measure_limbs, METH_VARARGS, NULL},
    {"find_seats", find_seats, METH_VARARGS, NULL},
    {"aim_children", aim_children, METH_VARARGS, NULL},
    {"grow_stems", grow_stems, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};
