/* The artist's crown: where there is room to grow, and which buds its empty parts call. */
#include "spatial/neighbours.h"
#include "years/year.h"

enum { CANDIDATES = 4 };

/* As shares of the reach: an attractor is visited by a bud this near, and calls again if its
 * nearest bud is later that far. */
#define VISITED_WITHIN 0.035
#define DESERTED_BEYOND 0.1
/* A leafy waypoint calls again if its nearest bud is this many times the visit distance away. */
#define DESERTED_BEYOND_VISITS 1.6
/* Any other need only be passed, or a long shoot would circle it. */
#define PASSED_WITHIN_VISITS 1.7
/* As a cosine. */
#define SHARPEST_TURN 0.3

/* The crown starts small, on top of each trunk, and reaches its full size a little before
 * `fill_years`. A tree that met a fixed outline early would spend decades matting its twigs there.
 */
double sw_crown_share(const sw_site *site, int32_t year) {
    const sw_species *species = &site->species;
    double trunk_years = sw_most(species->crown_base, 0) / species->shoot;
    double years = sw_most(0.88 * species->fill_years - trunk_years, 1e-9);
    double progress = sw_saturate((year + 2 - trunk_years) / years);
    return species->fill_years > 0 ? sw_most(0.3, progress * (1.35 - 0.35 * progress)) : 1;
}

static sw_vec trunk_top(const sw_site *site, int plant) {
    sw_vec root = sw_load(site->stock.positions, (size_t)plant);
    return (sw_vec){root.x, root.y, sw_most(root.z, site->species.crown_base)};
}

double sw_room_at(const sw_year *year, int plant, sw_vec at) {
    const sw_space *space = &year->site->space;
    if (!space->values) {
        return 1;
    }
    sw_vec centre = trunk_top(year->site, plant);
    at = sw_advance(centre, sw_sub(at, centre), 1 / year->crown_share);
    sw_vec place = sw_scale(sw_sub(at, space->origin), 1 / space->spacing);
    size_t first = 0, strides[3], stride = 1;
    double shares[3], room = 0;
    for (int axis = 0; axis < 3; axis++) {
        double along = sw_component(place, axis);
        if (!(along >= 0 && along < space->size[axis] - 1)) {
            return 0;
        }
        shares[axis] = along - (double)(size_t)along;
        first += (size_t)along * stride;
        strides[axis] = stride;
        stride *= (size_t)space->size[axis];
    }
    for (int corner = 0; corner < 8; corner++) {
        double weight = 1;
        size_t index = first;
        for (int axis = 0; axis < 3; axis++) {
            bool is_far = corner >> axis & 1;
            weight *= is_far ? shares[axis] : 1 - shares[axis];
            index += is_far ? strides[axis] : 0;
        }
        weight *=
            space->openings ? sw_saturate(((float)year->year - space->openings[index]) / 2 + 1) : 1;
        room += weight * space->values[index];
    }
    return sw_saturate(room);
}

static sw_vec goal_of(const sw_year *year, size_t attractor) {
    sw_vec goal = sw_load(year->site->attractors, attractor), centre = goal;
    double least = INFINITY;
    for (int plant = 0; plant < year->site->plant_count && year->crown_share < 1; plant++) {
        sw_vec offset = sw_sub(goal, trunk_top(year->site, plant));
        if (sw_dot(offset, offset) < least) {
            least = sw_dot(offset, offset);
            centre = trunk_top(year->site, plant);
        }
    }
    return sw_advance(centre, sw_sub(goal, centre), year->crown_share);
}

typedef struct {
    const float *places;
    const int32_t *buds;
} listing;

/* The buds that can be called: below the crown only the stems', so that the trunk stays whole.
 * Each is placed a little way ahead, which parts the buds of one node. Returns how many. */
static int32_t list_buds(const sw_year *year, float *places, int32_t *buds) {
    int32_t count = 0;
    for (size_t i = 0; i < year->old->bud_count; i++) {
        const sw_bud *bud = &year->old->buds[i];
        const sw_internode *node = &year->old->nodes[bud->node];
        double base = trunk_top(year->site, node->plant).z -
                      sw_load(year->site->stock.positions, node->plant).z;
        if (bud->order == 0 || base == 0 ||
            sw_height_of(year->site, node->plant, sw_at(node)) > 0.85 * base) {
            sw_store(places, (size_t)count,
                     sw_advance(sw_at(node), sw_load(bud->direction, 0),
                                0.5 * year->species->shoot * year->species->pace));
            buds[count++] = (int32_t)i;
        }
    }
    return count;
}

/* These two note what the attractor means to its nearest bud, and return whether it calls. */
static bool attractor_calls(sw_year *year, size_t index, double distance, sw_prospect *nearest) {
    double reach = year->species->reach * year->crown_share;
    uint8_t *is_visited = &year->next->is_visited[index];
    if (distance >= (*is_visited ? DESERTED_BEYOND : VISITED_WITHIN) * reach) {
        return true;
    }
    *is_visited = year->crown_share == 1;
    nearest->is_near |= distance < VISITED_WITHIN * reach;
    return false;
}

static bool waypoint_calls(sw_year *year, size_t index, double distance, sw_prospect *nearest) {
    const sw_waypoint *own = &year->site->waypoints[index];
    uint8_t *visits = year->next->is_visited;
    double within = year->species->visit_distance;
    if (visits[index]) {
        nearest->waits |= own->is_leafy && distance > within;
        return own->is_leafy && distance > DESERTED_BEYOND_VISITS * within;
    }
    if (distance < (own->is_leafy ? 1 : PASSED_WITHIN_VISITS) * within ||
        (own->before < 0 && year->year > own->year)) {
        /* A shoot may pass several in a year. */
        for (int32_t i = (int32_t)index; i >= 0 && !visits[i];
             i = year->site->waypoints[i].before) {
            visits[i] = true;
        }
        return false;
    }
    if (own->before >= 0 && !visits[own->before]) {
        return false;
    }
    nearest->waits = true;
    return year->year >= own->year;
}

/* It calls the nearest bud that does not face away; or, if all do, the nearest. */
static void call(sw_year *year, size_t attractor, sw_vec goal, listing listed,
                 const int32_t *nearest, int count) {
    const float *places = listed.places;
    double distance = sw_length(sw_sub(goal, sw_load(places, (size_t)nearest[0])));
    if (!(year->site->waypoints ? waypoint_calls : attractor_calls)(
            year, attractor, distance, &year->prospects[listed.buds[nearest[0]]])) {
        return;
    }
    int32_t chosen = nearest[0];
    for (int i = count - 1; i >= 0; i--) {
        sw_vec offset = sw_sub(goal, sw_load(places, (size_t)nearest[i]));
        chosen = sw_dot(offset, sw_load(year->old->buds[listed.buds[nearest[i]]].direction, 0)) > 0
                     ? nearest[i]
                     : chosen;
    }
    sw_prospect *prospect = &year->prospects[listed.buds[chosen]];
    sw_vec toward = sw_unit_or(sw_sub(goal, sw_load(places, (size_t)chosen)), (sw_vec){0, 0, 1});
    /* A limb that turned sharply would make a hook, and one called two ways would follow neither.
     * So it forks, but not for a place that it has left. */
    if (year->site->waypoints) {
        sw_vec way = sw_load(year->old->buds[listed.buds[chosen]].direction, 0);
        double agreement = sw_dot(toward, sw_unit_or(sw_load(prospect->call, 0), toward));
        if (year->next->is_visited[attractor]) {
            if (sw_dot(toward, way) < SHARPEST_TURN) {
                return;
            }
        } else if (sw_dot(toward, way) < 0 || agreement < SHARPEST_TURN) {
            sw_store(prospect->fork, 0, toward);
            prospect->waits = true;
            return;
        }
    }
    sw_store(prospect->call, 0, sw_add(sw_load(prospect->call, 0), toward));
    prospect->callers++;
}

sw_status sw_call_buds(sw_year *year) {
    const sw_stand *old = year->old;
    size_t count = (size_t)year->site->attractor_count;
    if (!count || !old->bud_count) {
        return SW_OK;
    }
    float *places = sw_allocate(old->bud_count, 3 * sizeof(float));
    int32_t *buds = sw_allocate(old->bud_count, sizeof(int32_t));
    float *goals = sw_allocate(count, 3 * sizeof(float));
    int32_t *nearest = sw_allocate_zeroed(count, CANDIDATES * sizeof(int32_t));
    sw_status status = places && buds && goals && nearest ? SW_OK : SW_OUT_OF_MEMORY;
    int32_t listed = status ? 0 : list_buds(year, places, buds);
    int wanted = listed < CANDIDATES ? listed : CANDIDATES;
    if (listed) {
        for (size_t i = 0; i < count; i++) {
            sw_store(goals, i, goal_of(year, i));
        }
        status = sw_nearest_points(places, listed, goals, (int32_t)count, wanted, nearest);
    }
    for (size_t i = 0; listed && !status && i < count; i++) {
        call(year, i, sw_load(goals, i), (listing){places, buds}, nearest + (size_t)wanted * i,
             wanted);
    }
    free(places);
    free(buds);
    free(goals);
    free(nearest);
    return status;
}
