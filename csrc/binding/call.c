#include "call.h"

#include <string.h>

/* Squares of differences must stay finite in float32. */
#define LARGEST_COORDINATE 1e15f

static PyArrayObject *hold(sw_call *call, PyObject *array) {
    call->failed = !array;
    if (array) {
        call->held[call->held_count++] = array;
    }
    return (PyArrayObject *)array;
}

void sw_require(sw_call *call, bool condition, const char *name, const char *complaint) {
    if (!call->failed && !condition) {
        PyErr_Format(PyExc_ValueError, "%s %s", name, complaint);
        call->failed = true;
    }
}

void *sw_take(sw_call *call, PyObject *object, sw_column column, int32_t *rows) {
    if (call->failed) {
        return NULL;
    }
    int rank = column.columns ? 2 : 1;
    PyArrayObject *array =
        hold(call, PyArray_FROMANY(object, column.type, rank, rank, NPY_ARRAY_IN_ARRAY));
    if (!array) {
        return NULL;
    }
    npy_intp found = PyArray_DIM(array, 0);
    sw_require(call, found <= INT32_MAX / 4, column.name, "is too long");
    sw_require(call, *rows < 0 || found == *rows, column.name, "has the wrong length");
    sw_require(call, rank == 1 || PyArray_DIM(array, 1) == column.columns, column.name,
               "has the wrong number of columns");
    if (call->failed) {
        return NULL;
    }
    *rows = (int32_t)found;
    return PyArray_DATA(array);
}

const float *sw_take_points(sw_call *call, PyObject *object, const char *name, int32_t *rows) {
    const float *points = sw_take(call, object, (sw_column){name, NPY_FLOAT32, 3}, rows);
    int strays = 0;
    for (size_t i = 0; points && i < 3 * (size_t)*rows; i++) {
        strays |= !(fabsf(points[i]) <= LARGEST_COORDINATE);
    }
    sw_require(call, !strays, name, "must be finite and within 1e15 of the origin");
    return points;
}

const int32_t *sw_take_parents(sw_call *call, PyObject *object, int32_t *rows) {
    const int32_t *parents = sw_take(call, object, (sw_column){"parents", NPY_INT32, 0}, rows);
    int strays = 0;
    for (int32_t i = 0; parents && i < *rows; i++) {
        strays |= (parents[i] < -1) | (parents[i] >= i);
    }
    sw_require(call, !strays, "parents", "must each be -1 or a lower index");
    return parents;
}

void *sw_take_table(sw_call *call, PyObject *object, sw_table *table, int channels, double least,
                    double most) {
    int32_t count = -1;
    const float *packed = sw_take(call, object, (sw_column){"fields", NPY_FLOAT32, 0}, &count);
    if (call->failed || !count) {
        return NULL;
    }
    float *copy = sw_allocate((size_t)count, sizeof *copy);
    sw_check_status(call, copy ? SW_OK : SW_OUT_OF_MEMORY);
    if (copy) {
        memcpy(copy, packed, (size_t)count * sizeof *copy);
        sw_require(call, sw_table_open(table, copy, (size_t)count, channels, least, most),
                   "A field", "is out of range, or does not fit its lattice");
    }
    return copy;
}

void sw_check_indices(sw_call *call, const char *name, const int32_t *indices, size_t count,
                      int32_t limit) {
    int strays = 0;
    for (size_t i = 0; !call->failed && i < count; i++) {
        strays |= (indices[i] < 0) | (indices[i] >= limit);
    }
    sw_require(call, !strays, name, "holds an index that is out of range");
}

void sw_check_status(sw_call *call, sw_status status) {
    if (status == SW_OUT_OF_MEMORY && !call->failed) {
        PyErr_NoMemory();
        call->failed = true;
    }
    sw_require(call, status != SW_STEP_TOO_SMALL, "step", "is too small for a plant of this size");
    sw_require(call, status != SW_NO_AREA, "triangles", "have no area to scatter on");
    sw_require(call, status != SW_NO_VOLUME, "triangles", "enclose too thin a volume to fill");
}

void *sw_make(sw_call *call, int type, npy_intp rows, int columns) {
    if (call->failed) {
        return NULL;
    }
    npy_intp shape[2] = {rows, columns};
    PyArrayObject *array = hold(call, PyArray_SimpleNew(columns ? 2 : 1, shape, type));
    call->made_count += array != NULL;
    return array ? PyArray_DATA(array) : NULL;
}

void *sw_make_copy(sw_call *call, const void *source, int type, npy_intp rows, int columns) {
    void *copy = sw_make(call, type, rows, columns);
    if (copy && rows) {
        PyArrayObject *array = (PyArrayObject *)call->held[call->held_count - 1];
        memcpy(copy, source, (size_t)PyArray_NBYTES(array));
    }
    return copy;
}

PyObject *sw_finish_with(sw_call *call, PyObject *result) {
    while (call->held_count > 0) {
        Py_DecRef(call->held[--call->held_count]);
    }
    return result;
}

PyObject *sw_finish(sw_call *call) {
    if (call->failed) {
        return sw_finish_with(call, NULL);
    }
    PyObject **made = call->held + call->held_count - call->made_count;
    if (call->made_count == 1) {
        return sw_finish_with(call, Py_NewRef(made[0]));
    }
    PyObject *tuple = PyTuple_New(call->made_count);
    for (int i = 0; tuple && i < call->made_count; i++) {
        PyTuple_SetItem(tuple, i, Py_NewRef(made[i]));
    }
    return sw_finish_with(call, tuple);
}
