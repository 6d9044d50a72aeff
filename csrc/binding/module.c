/* sapwood._core, which is private. Its functions are described in sapwood/_core.pyi. */
#define SW_IMPORTS_NUMPY
#include "call.h"

static int fill_module(PyObject *module) {
    PyMethodDef *tables[] = {sw_grower_methods,  sw_point_methods, sw_skeleton_methods,
                             sw_flow_methods,    sw_mesh_methods,  sw_network_methods,
                             sw_surface_methods, sw_years_methods, sw_strand_methods,
                             sw_row_methods,     sw_spray_methods, sw_level_methods};
    bool failed = PyArray_ImportNumPyAPI() < 0;
    for (size_t i = 0; i < sizeof tables / sizeof(PyMethodDef *) && !failed; i++) {
        failed = PyModule_AddFunctions(module, tables[i]) < 0;
    }
    return failed ? -1 : 0;
}

static PyModuleDef_Slot slots[] = {{Py_mod_exec, (void *)fill_module}, {0, NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "sapwood._core",
                                 .m_slots = slots};

PyMODINIT_FUNC PyInit__core(void) { return PyModuleDef_Init(&definition); }
