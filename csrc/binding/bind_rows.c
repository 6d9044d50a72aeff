/* Faster forms of numpy's `take` and row-wise `einsum`. */
#include "call.h"

#include "base/rows.h"

static bool are_in_range(sw_gathering work, int32_t count) {
    int strays = 0;
    const int32_t *narrow = work.indices;
    const int64_t *wide = work.indices;
    for (int32_t i = 0; i < count && !work.has_wide_indices; i++) {
        strays |= (narrow[i] < -work.row_count) | (narrow[i] >= work.row_count);
    }
    for (int32_t i = 0; i < count && work.has_wide_indices; i++) {
        strays |= (wide[i] < -work.row_count) | (wide[i] >= work.row_count);
    }
    return !strays;
}

static PyObject *gather_rows(PyObject *Py_UNUSED(module), PyObject *args) {
    PyArrayObject *array, *indices;
    if (!PyArg_ParseTuple(args, "O!O!", &PyArray_Type, &array, &PyArray_Type, &indices)) {
        return NULL;
    }
    sw_call call = {0};
    int rank = PyArray_NDIM(array), type = PyArray_TYPE(array);
    sw_require(&call,
               PyTypeNum_ISNUMBER(type) && (rank == 1 || (rank == 2 && PyArray_DIM(array, 1) > 0 &&
                                                          PyArray_DIM(array, 1) <= INT16_MAX)),
               "array", "must be a column or rows of numbers");
    int columns = rank == 2 ? (int)PyArray_DIM(array, 1) : 0;
    sw_gathering work = {.row_count = -1, .has_wide_indices = PyArray_ITEMSIZE(indices) > 4};
    work.rows =
        sw_take(&call, (PyObject *)array, (sw_column){"array", type, columns}, &work.row_count);
    int32_t count = -1;
    work.indices =
        sw_take(&call, (PyObject *)indices,
                (sw_column){"indices", work.has_wide_indices ? NPY_INT64 : NPY_INT32, 0}, &count);
    if (!call.failed && !are_in_range(work, count)) {
        PyErr_SetString(PyExc_IndexError, "an index is out of range");
        call.failed = true;
    }
    work.taken = sw_make(&call, type, count, columns);
    if (!call.failed) {
        work.row_size = (size_t)PyArray_ITEMSIZE(array) * (size_t)(columns ? columns : 1);
        SW_WITHOUT_GIL(sw_gather_rows(work, (size_t)count));
    }
    return sw_finish(&call);
}

static PyObject *dot_rows(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *first_in, *second_in;
    if (!PyArg_ParseTuple(args, "OO", &first_in, &second_in)) {
        return NULL;
    }
    sw_call call = {0};
    int32_t count = -1;
    const float *first = sw_take(&call, first_in, (sw_column){"first", NPY_FLOAT32, 3}, &count);
    const float *second = sw_take(&call, second_in, (sw_column){"second", NPY_FLOAT32, 3}, &count);
    float *dots = sw_make(&call, NPY_FLOAT32, count, 0);
    if (!call.failed) {
        sw_dot_rows(first, second, (size_t)count, dots);
    }
    return sw_finish(&call);
}

PyMethodDef sw_row_methods[] = {
    {"gather_rows", gather_rows, METH_VARARGS, NULL},
    {"dot_rows", dot_rows, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};
