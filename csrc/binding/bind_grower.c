/* The grower, as a capsule that Python steps. Python sees Ctrl-C between the steps. */
#include "call.h"

#include "colonize/grower.h"

#define CAPSULE "sapwood.grower"

typedef struct {
    sw_grower *grower;
    void *tables[3];
    int32_t attractor_count;
    bool is_busy; /* read and written only under the GIL */
} handle;

static void free_handle(handle *owned) {
    if (owned) {
        sw_grower_destroy(owned->grower);
        for (int i = 0; i < 3; i++) {
            free(owned->tables[i]);
        }
        free(owned);
    }
}

static void free_capsule(PyObject *capsule) { free_handle(PyCapsule_GetPointer(capsule, CAPSULE)); }

static handle *open_capsule(PyObject *capsule) {
    handle *opened = PyCapsule_GetPointer(capsule, CAPSULE);
    if (opened && opened->is_busy) {
        PyErr_SetString(PyExc_RuntimeError, "another thread is advancing this grower");
        return NULL;
    }
    return opened;
}

static void take_waves(sw_call *call, PyObject *table, int32_t attractor_count,
                       sw_grow_settings *settings) {
    int32_t count = -1;
    const double *row = sw_take(call, table, (sw_column){"waves", NPY_FLOAT64, 3}, &count);
    sw_require(call, count >= 1 && count <= SW_MAX_WAVES, "waves", "must number 1 to 16");
    for (int32_t i = 0; i < count && !call->failed; i++, row += 3) {
        sw_require(call, row[0] >= 0 && row[0] <= attractor_count && row[1] >= 0 && row[2] >= 0,
                   "waves", "holds a value that is out of range");
        settings->waves[i] =
            (sw_wave){call->failed ? 0 : (int32_t)row[0], (float)row[1], (float)row[2]};
    }
    settings->wave_count = count;
}

static PyObject *grower_create(PyObject *Py_UNUSED(module), PyObject *args, PyObject *keywords) {
    static char *names[] = {
        "attractors", "roots",   "root_paths",   "waves",          "step",      "path_weight",
        "noise",      "tropism", "plane_normal", "seed",           "max_nodes", "max_iterations",
        "kernel",     "threads", "closed",       "root_distances", "fields",    NULL};
    PyObject *attractors_in, *roots_in, *paths_in, *waves, *distances_in, *fields[3];
    sw_grow_settings s = {0};
    unsigned long long seed;
    int kernel, closed;
    if (!PyArg_ParseTupleAndKeywords(
            args, keywords, "OOOOffd(ddd)(ddd)KiiiipO(OOO)", names, &attractors_in, &roots_in,
            &paths_in, &waves, &s.step, &s.path_weight, &s.noise, &s.tropism.x, &s.tropism.y,
            &s.tropism.z, &s.plane_normal.x, &s.plane_normal.y, &s.plane_normal.z, &seed,
            &s.max_nodes, &s.max_iterations, &kernel, &s.threads, &closed, &distances_in,
            &fields[0], &fields[1], &fields[2])) {
        return NULL;
    }
    s.seed = seed;
    s.is_closed = closed;
    s.kernel = (sw_kernel)kernel;
    sw_call call = {0};
    sw_require(&call, kernel >= 0 && kernel < SW_KERNEL_COUNT && sw_can_run(s.kernel), "kernel",
               "does not run on this processor");
    int32_t count = -1, root_count = -1;
    const float *attractors = sw_take_points(&call, attractors_in, "attractors", &count);
    const float *roots = sw_take_points(&call, roots_in, "roots", &root_count);
    const float *paths =
        sw_take(&call, paths_in, (sw_column){"root_paths", NPY_FLOAT32, 0}, &root_count);
    const float *distances =
        sw_take(&call, distances_in, (sw_column){"root_distances", NPY_FLOAT32, 0}, &root_count);
    take_waves(&call, waves, count, &s);
    sw_require(&call, root_count > 0, "roots", "is empty");
    sw_require(&call, s.step > 0 && isfinite(s.step), "step", "must be above zero");
    if (call.failed) {
        return sw_finish(&call);
    }
    handle *made = sw_allocate_zeroed(1, sizeof *made);
    if (!made) {
        return sw_finish_with(&call, PyErr_NoMemory());
    }
    made->attractor_count = count;
    made->tables[0] = sw_take_table(&call, fields[0], &s.steps, 1, 1e-30, s.step);
    made->tables[1] = sw_take_table(&call, fields[1], &s.path_weights, 1, 0, s.path_weight);
    made->tables[2] = sw_take_table(&call, fields[2], &s.tropisms, 3, -1e12, 1e12);
    if (!call.failed) {
        made->grower = sw_grower_create(&s, attractors, count, roots, paths, distances, root_count);
        sw_check_status(&call, made->grower ? SW_OK : SW_OUT_OF_MEMORY);
    }
    if (call.failed) {
        free_handle(made);
        return sw_finish(&call);
    }
    PyObject *capsule = PyCapsule_New(made, CAPSULE, free_capsule);
    if (!capsule) {
        free_handle(made);
    }
    return sw_finish_with(&call, capsule);
}

static PyObject *grower_advance(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *capsule;
    int iterations;
    long long effort;
    if (!PyArg_ParseTuple(args, "OiL", &capsule, &iterations, &effort)) {
        return NULL;
    }
    handle *opened = open_capsule(capsule);
    if (!opened) {
        return NULL;
    }
    opened->is_busy = true;
    sw_status status;
    SW_WITHOUT_GIL(status = sw_grower_advance(opened->grower, iterations, effort));
    opened->is_busy = false;
    sw_call call = {0};
    sw_check_status(&call, status);
    sw_grow_progress now = sw_grower_progress(opened->grower);
    return call.failed ? NULL
                       : Py_BuildValue("iiii", now.nodes, now.iterations, now.reached, now.stop);
}

static PyObject *grower_read(PyObject *Py_UNUSED(module), PyObject *capsule) {
    handle *opened = open_capsule(capsule);
    if (!opened) {
        return NULL;
    }
    sw_call call = {0};
    opened->is_busy = true; /* making an array can run other threads */
    int32_t count = sw_grower_progress(opened->grower).nodes;
    float *positions = sw_make(&call, NPY_FLOAT32, count, 3);
    int32_t *parents = sw_make(&call, NPY_INT32, count, 0);
    int32_t *birth = sw_make(&call, NPY_INT32, count, 0);
    int32_t *reached_by = sw_make(&call, NPY_INT32, opened->attractor_count, 0);
    int32_t *joins = sw_make(&call, NPY_INT32, sw_grower_progress(opened->grower).joins, 2);
    if (!call.failed) {
        sw_grower_read(opened->grower, positions, parents, birth, reached_by, joins);
    }
    opened->is_busy = false;
    return sw_finish(&call);
}

static PyObject *can_run(PyObject *Py_UNUSED(module), PyObject *args) {
    int kernel;
    if (!PyArg_ParseTuple(args, "i", &kernel)) {
        return NULL;
    }
    return PyBool_FromLong(kernel >= 0 && kernel < SW_KERNEL_COUNT && sw_can_run(kernel));
}

PyMethodDef sw_grower_methods[] = {
    {"grower_create", (PyCFunction)(void (*)(void))grower_create, METH_VARARGS | METH_KEYWORDS,
     NULL},
    {"grower_advance", grower_advance, METH_VARARGS, NULL},
    {"grower_read", grower_read, METH_O, NULL},
    {"can_run", can_run, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};
