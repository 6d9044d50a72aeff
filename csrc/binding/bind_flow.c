/* The resource-flow tree, as a capsule that Python steps. The steps are short, and keep the GIL. */
#include "call.h"

#include "flow/flow.h"

#define CAPSULE "sapwood.flow"

static void free_capsule(PyObject *capsule) {
    sw_flow *flow = PyCapsule_GetPointer(capsule, CAPSULE);
    sw_flow_release(flow);
    free(flow);
}

static PyObject *flow_create(PyObject *Py_UNUSED(module), PyObject *args, PyObject *keywords) {
    static char *names[] = {"share",         "feed",         "fixed_share", "ratio",
                            "split_length",  "split_decay",  "spread",      "avoidance",
                            "canopy_levels", "max_branches", "seed",        NULL};
    sw_flow_settings s;
    int share;
    unsigned long long seed;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "idddddddiiK", names, &share, &s.feed,
                                     &s.fixed_share, &s.ratio, &s.split_length, &s.split_decay,
                                     &s.spread, &s.avoidance, &s.canopy_levels, &s.max_branches,
                                     &seed)) {
        return NULL;
    }
    s.share = (sw_flow_share)share;
    s.seed = seed;
    sw_flow *flow = sw_allocate_zeroed(1, sizeof *flow);
    if (!flow) {
        return PyErr_NoMemory();
    }
    flow->settings = s;
    PyObject *capsule = PyCapsule_New(flow, CAPSULE, free_capsule);
    if (!capsule) {
        free(flow);
    }
    return capsule;
}

static PyObject *flow_advance(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *capsule;
    int last;
    long long effort;
    if (!PyArg_ParseTuple(args, "OiL", &capsule, &last, &effort)) {
        return NULL;
    }
    sw_flow *flow = PyCapsule_GetPointer(capsule, CAPSULE);
    if (!flow) {
        return NULL;
    }
    if (sw_flow_advance(flow, last, effort) != SW_OK) {
        return PyErr_NoMemory();
    }
    return Py_BuildValue("idi", flow->tick, flow->dropped, (int)flow->met_cap);
}

static PyObject *flow_read(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const sw_flow *flow = PyCapsule_GetPointer(capsule, CAPSULE);
    if (!flow) {
        return NULL;
    }
    sw_call call = {0};
    int32_t count = flow->count;
    int32_t *parents = sw_make(&call, NPY_INT32, count, 0);
    int32_t *birth = sw_make(&call, NPY_INT32, count, 0);
    double *lengths = sw_make(&call, NPY_FLOAT64, count, 0);
    double *areas = sw_make(&call, NPY_FLOAT64, count, 0);
    float *directions = sw_make(&call, NPY_FLOAT32, count, 3);
    for (size_t i = 0; !call.failed && i < (size_t)count; i++) {
        const sw_branch *branch = &flow->branches[i];
        parents[i] = branch->parent;
        birth[i] = branch->birth;
        lengths[i] = branch->length;
        areas[i] = branch->area;
        sw_store(directions, i, branch->direction);
    }
    return sw_finish(&call);
}

PyMethodDef sw_flow_methods[] = {
    {"flow_create", (PyCFunction)(void (*)(void))flow_create, METH_VARARGS | METH_KEYWORDS, NULL},
    {"flow_advance", flow_advance, METH_VARARGS, NULL},
    {"flow_read", flow_read, METH_O, NULL},
    {NULL, NULL, 0, NULL},
};
