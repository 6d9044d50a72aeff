/* The artist's crown: where there is room to grow, and which buds its empty parts call. */
#include "spatial/neighbours.h"
#include "years/year.h"

enum { CANDIDATES = 4 };

/* As shares of the reach: an attractor is visited by a bud this near, and calls again if its
 * nearest bud is later that far. */
#define VISITED_WITHIN 0.035
#define DESERTED_BEYOND 0.1

double sw_room_at(const sw_space *space, sw_vec at) {
    if (!space->values) {
        return 1;
    }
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
        room += weight * space->values[index];
    }
    return sw_saturate(room);
}

/* It calls the nearest bud that does not face away; or, if all do, the nearest. */
static void call(sw_year *year, size_t attractor, const float *places, const int32_t *nearest,
                 int count) {
    sw_vec goal = sw_load(year->site->attractors, attractor);
    double distance = sw_length(sw_sub(goal, sw_load(places, (size_t)nearest[0])));
    uint8_t *is_visited = &year->next->is_visited[attractor];
    *is_visited |= distance < VISITED_WITHIN * year->species->reach;
    if (*is_visited && distance < DESERTED_BEYOND * year->species->reach) {
        return;
    }
    int32_t chosen = nearest[0];
    for (int i = count - 1; i >= 0; i--) {
        sw_vec offset = sw_sub(goal, sw_load(places, (size_t)nearest[i]));
        chosen = sw_dot(offset, sw_load(year->old->buds[nearest[i]].direction, 0)) > 0 ? nearest[i]
                                                                                       : chosen;
    }
    sw_prospect *prospect = &year->prospects[chosen];
    sw_vec toward = sw_unit_or(sw_sub(goal, sw_load(places, (size_t)chosen)), (sw_vec){0, 0, 1});
    sw_store(prospect->call, 0, sw_add(sw_load(prospect->call, 0), toward));
    prospect->callers++;
}

sw_status sw_call_buds(sw_year *year) {
    const sw_stand *old = year->old;
    size_t count = (size_t)year->site->attractor_count;
    if (!count || !old->bud_count) {
        return SW_OK;
    }
    int wanted = old->bud_count < CANDIDATES ? (int)old->bud_count : CANDIDATES;
    float *places = sw_allocate(old->bud_count, 3 * sizeof(float));
    int32_t *nearest = sw_allocate_zeroed(count, CANDIDATES * sizeof(int32_t));
    sw_status status = SW_OUT_OF_MEMORY;
    if (places && nearest) {
        /* A little way ahead, which parts the buds of one node. */
        for (size_t i = 0; i < old->bud_count; i++) {
            const sw_bud *bud = &old->buds[i];
            sw_vec at = sw_at(&old->nodes[bud->node]);
            sw_store(places, i,
                     sw_advance(at, sw_load(bud->direction, 0), 0.5 * year->species->shoot));
        }
        status = sw_nearest_points(places, (int32_t)old->bud_count, year->site->attractors,
                                   (int32_t)count, wanted, nearest);
    }
    for (size_t i = 0; status == SW_OK && i < count; i++) {
        call(year, i, places, nearest + (size_t)wanted * i, wanted);
    }
    free(places);
    free(nearest);
    return status;
}
