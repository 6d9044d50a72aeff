/* Groups and ways among linked points. */
#include "call.h"

#include "network.h"

static sw_network take_network(sw_call *call, PyObject *links, int32_t point_count) {
    sw_network network = {.point_count = point_count, .link_count = -1};
    network.links = sw_take(call, links, (sw_column){"links", NPY_INT32, 2}, &network.link_count);
    sw_check_indices(call, "links", network.links, 2 * (size_t)network.link_count, point_count);
    return network;
}

static PyObject *label_groups(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *links;
    int count;
    if (!PyArg_ParseTuple(args, "Oi", &links, &count)) {
        return NULL;
    }
    sw_call call = {0};
    sw_network network = take_network(&call, links, count);
    int32_t *labels = sw_make(&call, NPY_INT32, count, 0);
    if (!call.failed) {
        sw_label_groups(&network, labels);
    }
    return sw_finish(&call);
}

static PyObject *shortest_ways(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *links, *lengths_in, *starts_in;
    if (!PyArg_ParseTuple(args, "OOO", &links, &lengths_in, &starts_in)) {
        return NULL;
    }
    sw_call call = {0};
    int32_t count = -1;
    const double *starts = sw_take(&call, starts_in, (sw_column){"starts", NPY_FLOAT64, 0}, &count);
    sw_network network = take_network(&call, links, count);
    const float *lengths =
        sw_take(&call, lengths_in, (sw_column){"lengths", NPY_FLOAT32, 0}, &network.link_count);
    for (int32_t i = 0; i < network.link_count && !call.failed; i++) {
        sw_require(&call, lengths[i] >= 0, "lengths", "must not be negative");
    }
    double *distances = sw_make_copy(&call, starts, NPY_FLOAT64, count, 0);
    int32_t *previous = sw_make(&call, NPY_INT32, count, 0);
    if (!call.failed) {
        sw_check_status(&call, sw_shortest_ways(&network, lengths, distances, previous));
    }
    return sw_finish(&call);
}

PyMethodDef sw_network_methods[] = {
    {"label_groups", label_groups, METH_VARARGS, NULL},
    {"shortest_ways", shortest_ways, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};
