/* What every binding function does: take arrays, make arrays, and let go of them on any path. */
#ifndef SW_CALL_H
#define SW_CALL_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
/* The API of numpy 1.23 and 1.24. The default depends on the Python that builds. */
#define NPY_TARGET_VERSION NPY_1_23_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL sapwood_numpy
#ifndef SW_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include "spatial/table.h"

/* Holds a call's arrays. After one failure, with its exception set, the rest do nothing and
 * return NULL; so a function takes all its arrays first and checks `failed` once. */
typedef struct {
    PyObject *held[16];
    int held_count, made_count; /* the made arrays are the last ones held */
    bool failed;
} sw_call;

/* `rows` is checked if it is not negative, and otherwise set. Zero `columns` means one dimension.
 */
typedef struct {
    const char *name;
    int type, columns;
} sw_column;

void *sw_take(sw_call *call, PyObject *object, sw_column column, int32_t *rows);
const float *sw_take_points(sw_call *call, PyObject *object, const char *name, int32_t *rows);
const int32_t *sw_take_parents(sw_call *call, PyObject *object, int32_t *rows);
/* Returns the copy of the array that the table points into, to be freed after the table's use. */
void *sw_take_table(sw_call *call, PyObject *object, sw_table *table, int channels, double least,
                    double most);
void sw_check_indices(sw_call *call, const char *name, const int32_t *indices, size_t count,
                      int32_t limit);
void sw_require(sw_call *call, bool condition, const char *name, const char *complaint);
void sw_check_status(sw_call *call, sw_status status);

/* Lets Python's other threads run during a statement that touches none of its objects. */
#define SW_WITHOUT_GIL(statement)                                                                  \
    do {                                                                                           \
        PyThreadState *saved_thread = PyEval_SaveThread();                                         \
        statement;                                                                                 \
        PyEval_RestoreThread(saved_thread);                                                        \
    } while (0)

/* The same for a call that returns a status, which is then checked. */
#define SW_CHECK_WITHOUT_GIL(call, work)                                                           \
    do {                                                                                           \
        sw_status work_status;                                                                     \
        SW_WITHOUT_GIL(work_status = (work));                                                      \
        sw_check_status((call), work_status);                                                      \
    } while (0)

/* Makes a result; call it after every `take`. */
void *sw_make(sw_call *call, int type, npy_intp rows, int columns);
/* Makes a result that starts as a copy of `source`. */
void *sw_make_copy(sw_call *call, const void *source, int type, npy_intp rows, int columns);

/* Lets go of everything, and returns the made array, a tuple of several, or NULL on failure. */
PyObject *sw_finish(sw_call *call);
/* The same for a call whose result is not an array. Steals `result`. */
PyObject *sw_finish_with(sw_call *call, PyObject *result);

extern PyMethodDef sw_grower_methods[], sw_point_methods[], sw_skeleton_methods[],
    sw_flow_methods[], sw_mesh_methods[], sw_network_methods[], sw_surface_methods[],
    sw_years_methods[], sw_strand_methods[], sw_row_methods[], sw_spray_methods[],
    sw_level_methods[];

#endif
