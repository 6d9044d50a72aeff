/* Growth by years. A stand is a capsule that never changes, and that keeps its site alive. */
#include "call.h"

#include "years/years.h"

#include <string.h>

#define SITE "sapwood.site"
#define STAND "sapwood.stand"

enum { SITE_ARRAYS = 14 };

typedef struct {
    sw_site site;
    void *copies[SITE_ARRAYS];
    int copy_count;
    PyObject *obstacles;
} held_site;

typedef struct {
    sw_stand stand;
    PyObject *site;
} held_stand;

static void destroy_site(held_site *held) {
    while (held->copy_count > 0) {
        free(held->copies[--held->copy_count]);
    }
    Py_DecRef(held->obstacles);
    free(held);
}

static void free_site(PyObject *capsule) { destroy_site(PyCapsule_GetPointer(capsule, SITE)); }

static void destroy_stand(held_stand *held) {
    sw_stand_release(&held->stand);
    Py_DecRef(held->site);
    free(held);
}

static void free_stand(PyObject *capsule) { destroy_stand(PyCapsule_GetPointer(capsule, STAND)); }

/* Makes the stand that follows `last`; or, given none, the site's first. */
static PyObject *new_stand(PyObject *site, const sw_stand *last) {
    held_stand *held = sw_allocate_zeroed(1, sizeof *held);
    if (!held) {
        return PyErr_NoMemory();
    }
    held->site = Py_NewRef(site);
    const held_site *own = PyCapsule_GetPointer(site, SITE);
    sw_status status;
    SW_WITHOUT_GIL(status = last ? sw_stand_next(&held->stand, last)
                                 : sw_stand_start(&held->stand, &own->site));
    PyObject *capsule = status == SW_OK ? PyCapsule_New(held, STAND, free_stand) : PyErr_NoMemory();
    if (!capsule) {
        destroy_stand(held);
    }
    return capsule;
}

/* All of the site's arrays have items of four bytes. */
static const void *keep_copy(sw_call *call, held_site *held, const void *items, size_t count) {
    void *copy = call->failed ? NULL : sw_allocate(count, 4);
    sw_check_status(call, copy ? SW_OK : SW_OUT_OF_MEMORY);
    return copy ? memcpy(held->copies[held->copy_count++] = copy, items, 4 * count) : NULL;
}

static double take_number(sw_call *call, PyObject *table, const char *name, double least,
                          double most) {
    PyObject *item = call->failed ? NULL : PyDict_GetItemString(table, name);
    double value = item ? PyFloat_AsDouble(item) : NAN;
    call->failed |= PyErr_Occurred() != NULL;
    /* The limits as float32, in which a stage's values are stored. */
    sw_require(call, value >= fmin(least, (float)least) && value <= fmax(most, (float)most), name,
               "is out of range");
    return value;
}

static void take_stock(sw_call *call, held_site *held, PyObject *const arrays[5]) {
    sw_stock stock = {.count = -1};
    int32_t plants = -1;
    stock.positions = sw_take_points(call, arrays[0], "positions", &stock.count);
    stock.parents = sw_take_parents(call, arrays[1], &stock.count);
    stock.years = sw_take(call, arrays[2], (sw_column){"years", NPY_INT32, 0}, &stock.count);
    stock.bare = sw_take(call, arrays[3], (sw_column){"bare", NPY_INT32, 0}, &stock.count);
    const int32_t *groups = sw_take(call, arrays[4], (sw_column){"groups", NPY_INT32, 0}, &plants);
    sw_require(call, plants > 0 && plants <= SW_MAX_PLANTS && plants <= stock.count, "groups",
               "must be one for each root");
    sw_check_indices(call, "groups", groups, (size_t)plants, plants);
    sw_check_indices(call, "years", stock.years, (size_t)stock.count, SW_MAX_YEARS);
    for (int32_t i = 0; !call->failed && i < stock.count; i++) {
        int32_t parent = stock.parents[i];
        sw_require(call, (parent < 0) == (i < plants), "parents", "must begin with all the roots");
        sw_require(call, parent < 0 ? !stock.years[i] : stock.years[i] >= stock.years[parent],
                   "years", "must rise from 0 at each root");
        sw_require(call, sw_length(sw_load(stock.positions, (size_t)i)) < 1e6, "The roots",
                   "lie too far apart for the size of the tree");
    }
    size_t count = (size_t)stock.count;
    held->site.stock.count = stock.count;
    held->site.stock.positions = keep_copy(call, held, stock.positions, 3 * count);
    held->site.stock.parents = keep_copy(call, held, stock.parents, count);
    held->site.stock.years = keep_copy(call, held, stock.years, count);
    held->site.stock.bare = keep_copy(call, held, stock.bare, count);
    held->site.groups = keep_copy(call, held, groups, (size_t)plants);
    held->site.plant_count = plants;
}

static void take_crown(sw_call *call, held_site *held, PyObject *attractors, PyObject *room) {
    sw_site *site = &held->site;
    int32_t cells = site->attractor_count = -1;
    const float *points = sw_take_points(call, attractors, "attractors", &site->attractor_count);
    const float *values = sw_take(call, room, (sw_column){"room", NPY_FLOAT32, 0}, &cells);
    site->attractors = keep_copy(call, held, points, 3 * (size_t)site->attractor_count);
    if (cells > 0) {
        const int32_t *size = site->space.size;
        bool is_whole = size[0] > 1 && size[1] > 1 && size[2] > 1 &&
                        (double)size[0] * size[1] * size[2] == cells;
        sw_require(call, is_whole && site->space.spacing > 0, "room", "does not fit its lattice");
        site->space.values = keep_copy(call, held, values, (size_t)cells);
    }
}

/* With none, the site has no routes. */
static void take_routes(sw_call *call, held_site *held, PyObject *waypoints, PyObject *openings) {
    enum { COLUMNS = sizeof(sw_waypoint) / sizeof(int32_t) };
    sw_site *site = &held->site;
    int32_t count = -1, cells = -1;
    const int32_t *rows =
        sw_take(call, waypoints, (sw_column){"waypoints", NPY_INT32, COLUMNS}, &count);
    const float *years = sw_take(call, openings, (sw_column){"openings", NPY_FLOAT32, 0}, &cells);
    if (call->failed || !count) {
        return;
    }
    const int32_t *size = site->space.size;
    sw_require(call, count == site->attractor_count, "waypoints", "must be one for each attractor");
    sw_require(call, site->space.values && (double)size[0] * size[1] * size[2] == cells, "openings",
               "must be one for each cell of the room");
    for (int32_t i = 0; !call->failed && i < count; i++) {
        sw_require(call, rows[COLUMNS * (size_t)i] < i, "waypoints",
                   "must follow those before them");
    }
    site->waypoints = keep_copy(call, held, rows, COLUMNS * (size_t)count);
    site->space.openings = keep_copy(call, held, years, (size_t)cells);
}

static void take_obstacles(sw_call *call, held_site *held, PyObject *obstacles) {
    sw_site *site = &held->site;
    held->obstacles = call->failed ? NULL : PySequence_Tuple(obstacles);
    call->failed = !held->obstacles;
    Py_ssize_t count = call->failed ? 0 : PyTuple_Size(held->obstacles);
    sw_require(call, count <= SW_MAX_OBSTACLES, "Years", "takes the obstacles of at most 8 nodes");
    for (int i = 0; !call->failed && i < count; i++, site->obstacle_count++) {
        PyObject *pair = PyTuple_GetItem(held->obstacles, i), *surface;
        sw_require(call, PyTuple_Check(pair), "obstacles", "must be pairs");
        call->failed = call->failed ||
                       !PyArg_ParseTuple(pair, "Od", &surface, &site->clearances[i]) ||
                       !(site->obstacles[i] = PyCapsule_GetPointer(surface, "sapwood.surface"));
    }
}

static void take_neighbours(sw_call *call, held_site *held, PyObject *neighbours) {
    enum { COLUMNS = sizeof(sw_neighbour) / sizeof(float) };
    int32_t count = -1;
    const float *rows =
        sw_take(call, neighbours, (sw_column){"neighbours", NPY_FLOAT32, COLUMNS}, &count);
    for (size_t i = 0; !call->failed && i < COLUMNS * (size_t)count; i++) {
        sw_require(call, fabsf(rows[i]) <= 1e6f, "neighbours", "must be within a million");
    }
    held->site.neighbours = keep_copy(call, held, rows, COLUMNS * (size_t)count);
    held->site.neighbour_count = count;
}

static void take_fields(sw_call *call, held_site *held, PyObject *const fields[4]) {
    sw_site *site = &held->site;
    void **copies = held->copies + held->copy_count;
    copies[0] = sw_take_table(call, fields[0], &site->shoots, 1, 0.001, 10);
    copies[1] = sw_take_table(call, fields[1], &site->limb_cosines, 1, -1, 1);
    copies[2] = sw_take_table(call, fields[2], &site->branch_cosines, 1, -1, 1);
    copies[3] = sw_take_table(call, fields[3], &site->tropisms, 3, -1e6, 1e6);
    held->copy_count += 4;
}

static PyObject *years_start(PyObject *Py_UNUSED(module), PyObject *args, PyObject *keywords) {
    static char *names[] = {"species",     "seed",         "positions",  "parents", "years",
                            "bare",        "groups",       "attractors", "room",    "room_size",
                            "room_origin", "room_spacing", "obstacles",  "fields",  "neighbours",
                            "waypoints",   "openings",     NULL};
    PyObject *species, *stock[5], *attractors, *room, *obstacles, *fields[4], *neighbours,
        *waypoints, *openings;
    sw_space space = {0};
    unsigned long long seed;
    if (!PyArg_ParseTupleAndKeywords(
            args, keywords, "O!KOOOOOOO(iii)(ddd)dO(OOOO)OOO", names, &PyDict_Type, &species, &seed,
            &stock[0], &stock[1], &stock[2], &stock[3], &stock[4], &attractors, &room,
            &space.size[0], &space.size[1], &space.size[2], &space.origin.x, &space.origin.y,
            &space.origin.z, &space.spacing, &obstacles, &fields[0], &fields[1], &fields[2],
            &fields[3], &neighbours, &waypoints, &openings)) {
        return NULL;
    }
    held_site *held = sw_allocate_zeroed(1, sizeof *held);
    if (!held) {
        return PyErr_NoMemory();
    }
    held->site = (sw_site){.seed = seed, .space = space};
    sw_call call = {0};
#define TAKE(name, least, most)                                                                    \
    held->site.species.name = take_number(&call, species, #name, least, most);
    SW_SPECIES_VALUES(TAKE)
#undef TAKE
    take_stock(&call, held, stock);
    take_crown(&call, held, attractors, room);
    take_routes(&call, held, waypoints, openings);
    take_obstacles(&call, held, obstacles);
    take_fields(&call, held, fields);
    take_neighbours(&call, held, neighbours);
    PyObject *site = call.failed ? NULL : PyCapsule_New(held, SITE, free_site);
    if (!site) {
        destroy_site(held);
        return sw_finish_with(&call, NULL);
    }
    PyObject *stand = new_stand(site, NULL);
    Py_DecRef(site);
    return sw_finish_with(&call, stand);
}

static PyObject *years_next(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const held_stand *held = PyCapsule_GetPointer(capsule, STAND);
    sw_call call = {.failed = !held};
    sw_require(&call, held && held->stand.age < SW_MAX_YEARS, "age", "is at its limit");
    return call.failed || !held ? NULL : new_stand(held->site, &held->stand);
}

static PyObject *years_status(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const held_stand *held = PyCapsule_GetPointer(capsule, STAND);
    return held ? Py_BuildValue("nni", (Py_ssize_t)held->stand.node_count,
                                (Py_ssize_t)sw_stand_bytes(&held->stand), (int)held->stand.met_cap)
                : NULL;
}

static PyObject *years_size(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const held_stand *held = PyCapsule_GetPointer(capsule, STAND);
    if (!held) {
        return NULL;
    }
    sw_bounds bounds = sw_bounds_of(NULL, 0);
    for (size_t i = 0; i < held->stand.node_count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            bounds.low[axis] = sw_minf(bounds.low[axis], held->stand.nodes[i].at[axis]);
            bounds.high[axis] = sw_maxf(bounds.high[axis], held->stand.nodes[i].at[axis]);
        }
    }
    sw_vec extent = sw_extent(&bounds);
    return Py_BuildValue("dd", (double)bounds.high[2], (extent.x + extent.y) / 2);
}

static PyObject *years_read(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const held_stand *held = PyCapsule_GetPointer(capsule, STAND);
    if (!held) {
        return NULL;
    }
    sw_call call = {0};
    npy_intp count = (npy_intp)held->stand.node_count;
    float *positions = sw_make(&call, NPY_FLOAT32, count, 3);
    int32_t *parents = sw_make(&call, NPY_INT32, count, 0);
    float *radii = sw_make(&call, NPY_FLOAT32, count, 0);
    int32_t *ids = sw_make(&call, NPY_INT32, count, 0);
    int32_t *years = sw_make(&call, NPY_INT32, count, 0);
    float *times = sw_make(&call, NPY_FLOAT32, count, 0);
    npy_bool *is_dead = sw_make(&call, NPY_BOOL, count, 0);
    float *light = sw_make(&call, NPY_FLOAT32, count, 0);
    float *to_light = sw_make(&call, NPY_FLOAT32, count, 3);
    for (size_t i = 0; !call.failed && i < (size_t)count; i++) {
        const sw_internode *node = &held->stand.nodes[i];
        sw_store(positions, i, sw_load(node->at, 0));
        parents[i] = node->parent;
        radii[i] = node->radius;
        ids[i] = node->id;
        years[i] = node->year;
        times[i] = (float)node->year + (float)node->moment / 255;
        is_dead[i] = node->died >= 0;
        light[i] = (float)node->light / 255;
        sw_vec toward = {node->to_light[0], node->to_light[1], node->to_light[2]};
        sw_store(to_light, i, sw_unit_or(toward, (sw_vec){0, 0, 1}));
    }
    return sw_finish(&call);
}

static PyObject *years_shed(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const held_stand *held = PyCapsule_GetPointer(capsule, STAND);
    if (!held) {
        return NULL;
    }
    sw_call call = {0};
    npy_intp count = (npy_intp)held->stand.shed_count;
    int32_t *ids = sw_make(&call, NPY_INT32, count, 0);
    int32_t *parent_ids = sw_make(&call, NPY_INT32, count, 0);
    float *segments = sw_make(&call, NPY_FLOAT32, count, 3);
    float *radii = sw_make(&call, NPY_FLOAT32, count, 0);
    float *times = sw_make(&call, NPY_FLOAT32, count, 0);
    for (size_t i = 0; !call.failed && i < (size_t)count; i++) {
        const sw_shed_node *node = &held->stand.shed[i];
        ids[i] = node->id;
        parent_ids[i] = node->parent_id;
        sw_store(segments, i, sw_load(node->segment, 0));
        radii[i] = node->radius;
        times[i] = node->time;
    }
    return sw_finish(&call);
}

PyMethodDef sw_years_methods[] = {
    {"years_start", (PyCFunction)(void (*)(void))years_start, METH_VARARGS | METH_KEYWORDS, NULL},
    {"years_next", years_next, METH_O, NULL},
    {"years_status", years_status, METH_O, NULL},
    {"years_size", years_size, METH_O, NULL},
    {"years_read", years_read, METH_O, NULL},
    {"years_shed", years_shed, METH_O, NULL},
    {NULL, NULL, 0, NULL},
};
