/* Groups and ways among linked points. */
#include "call.h"

#include "base/hints.h"
#include "paths/routing.h"
#include "spatial/neighbours.h"

static sw_network take_network(sw_call *call, PyObject *links, int32_t point_count) {
    sw_network network = {.point_count = point_count, .link_count = -1};
    network.links = sw_take(call, links, (sw_column){"links", NPY_INT32, 2}, &network.link_count);
    sw_check_indices(call, "links", network.links, 2 * (size_t)network.link_count, point_count);
    return network;
}

static const float *take_lengths(sw_call *call, PyObject *object, int columns, int32_t links) {
    const float *lengths =
        sw_take(call, object, (sw_column){"lengths", NPY_FLOAT32, columns}, &links);
    int strays = 0;
    for (size_t i = 0; lengths && i < (size_t)links * (columns ? (size_t)columns : 1); i++) {
        strays |= !(lengths[i] >= 0);
    }
    sw_require(call, !strays, "lengths", "must not be negative");
    return lengths;
}

static PyObject *link_neighbours(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *points_in;
    int wanted;
    if (!PyArg_ParseTuple(args, "Oi", &points_in, &wanted)) {
        return NULL;
    }
    sw_call call = {0};
    int32_t count = -1;
    const float *points = sw_take_points(&call, points_in, "points", &count);
    sw_require(&call, wanted > 0 && wanted <= SW_MOST_NEAREST && wanted <= count, "points",
               "are too few, or too many are wanted");
    int32_t *links = NULL;
    size_t made = 0;
    if (!call.failed) {
        links = sw_allocate_large((size_t)count, 2 * (size_t)wanted * sizeof *links);
        SW_CHECK_WITHOUT_GIL(&call, links ? sw_link_neighbours(points, count, wanted, links, &made)
                                          : SW_OUT_OF_MEMORY);
    }
    sw_make_copy(&call, links, NPY_INT32, (npy_intp)made, 2);
    free(links);
    return sw_finish(&call);
}

static PyObject *measure_links(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *points_in, *links;
    if (!PyArg_ParseTuple(args, "OO", &points_in, &links)) {
        return NULL;
    }
    sw_call call = {0};
    int32_t count = -1;
    const float *points = sw_take_points(&call, points_in, "points", &count);
    sw_network network = take_network(&call, links, count);
    float *spans = sw_make(&call, NPY_FLOAT32, network.link_count, 3);
    float *lengths = sw_make(&call, NPY_FLOAT32, network.link_count, 0);
    if (!call.failed) {
        SW_WITHOUT_GIL(sw_measure_links(&network, points, spans, lengths));
    }
    return sw_finish(&call);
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
        SW_WITHOUT_GIL(sw_label_groups(&network, labels));
    }
    return sw_finish(&call);
}

static PyObject *shortest_paths(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *links, *lengths_in, *starts_in;
    if (!PyArg_ParseTuple(args, "OOO", &links, &lengths_in, &starts_in)) {
        return NULL;
    }
    sw_call call = {0};
    int32_t count = -1;
    const double *starts = sw_take(&call, starts_in, (sw_column){"starts", NPY_FLOAT64, 0}, &count);
    sw_network network = take_network(&call, links, count);
    const float *lengths = take_lengths(&call, lengths_in, 0, network.link_count);
    double *distances = sw_make_copy(&call, starts, NPY_FLOAT64, count, 0);
    int32_t *previous = sw_make(&call, NPY_INT32, count, 0);
    if (!call.failed) {
        SW_CHECK_WITHOUT_GIL(&call, sw_shortest_paths(&network, lengths, distances, previous));
    }
    return sw_finish(&call);
}

static PyObject *price_links(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *lengths, *biases;
    sw_pricing pricing;
    unsigned long long seed;
    if (!PyArg_ParseTuple(args, "OOdK", &lengths, &biases, &pricing.noise, &seed)) {
        return NULL;
    }
    sw_call call = {0};
    int32_t count = -1;
    pricing.seed = seed;
    pricing.biases = sw_take(&call, biases, (sw_column){"biases", NPY_FLOAT64, 0}, &count);
    pricing.lengths = take_lengths(&call, lengths, 0, count);
    pricing.costs = sw_make(&call, NPY_FLOAT32, count, 2);
    if (!call.failed) {
        SW_WITHOUT_GIL(sw_price_links(pricing, count));
    }
    return sw_finish(&call);
}

static PyObject *route(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *links, *lengths, *costs, *start_costs, *targets;
    sw_routing r = {.target_count = -1};
    if (!PyArg_ParseTuple(args, "OOOOOddd", &links, &lengths, &costs, &start_costs, &targets,
                          &r.path_weight, &r.kill_distance, &r.reach)) {
        return NULL;
    }
    sw_call call = {0};
    int32_t count = -1;
    r.start_costs = sw_take(&call, start_costs, (sw_column){"start_costs", NPY_FLOAT64, 0}, &count);
    r.network = take_network(&call, links, count);
    r.lengths = take_lengths(&call, lengths, 0, r.network.link_count);
    r.costs = take_lengths(&call, costs, 2, r.network.link_count);
    r.targets = sw_take(&call, targets, (sw_column){"targets", NPY_INT32, 0}, &r.target_count);
    sw_check_indices(&call, "targets", r.targets, (size_t)r.target_count, count);
    sw_require(&call, r.path_weight >= 0 && r.path_weight < 1, "path_weight", "must be under 1");
    int32_t *parents = sw_make(&call, NPY_INT32, count, 0);
    int32_t *order = sw_make(&call, NPY_INT32, count, 0);
    int32_t *reached_by = sw_make(&call, NPY_INT32, r.target_count, 0);
    if (!call.failed) {
        int32_t grown;
        SW_CHECK_WITHOUT_GIL(&call, sw_route(&r, parents, order, &grown, reached_by));
        for (int32_t i = grown; i < count; i++) {
            order[i] = -1;
        }
    }
    return sw_finish(&call);
}

PyMethodDef sw_network_methods[] = {
    {"link_neighbours", link_neighbours, METH_VARARGS, NULL},
    {"measure_links", measure_links, METH_VARARGS, NULL},
    {"label_groups", label_groups, METH_VARARGS, NULL},
    {"shortest_paths", shortest_paths, METH_VARARGS, NULL},
    {"price_links", price_links, METH_VARARGS, NULL},
    {"route", route, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};
