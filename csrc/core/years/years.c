#include "years/year.h"

#include <string.h>

sw_status sw_stand_start(sw_stand *stand, const sw_site *site) {
    const sw_stock *stock = &site->stock;
    size_t count = (size_t)stock->count;
    *stand = (sw_stand){.site = site, .node_count = count, .next_id = stock->count};
    stand->nodes = sw_reserve(NULL, &stand->node_capacity, count, sizeof(sw_internode));
    stand->is_visited = sw_allocate_zeroed((size_t)site->attractor_count, 1);
    if (!stand->nodes || !stand->is_visited) {
        return SW_OUT_OF_MEMORY;
    }
    for (int32_t i = 0; i < stock->count; i++) {
        sw_internode *node = &stand->nodes[i];
        *node = (sw_internode){.radius = (float)site->species.tip_radius,
                               .light = 1,
                               .parent = stock->parents[i],
                               .id = i,
                               .key = (uint32_t)i,
                               .year = (int16_t)stock->years[i],
                               .died = -1,
                               .plant = (uint16_t)i,
                               .flags = SW_DRAWN | SW_PROPPED,
                               .to_light = {0, 0, 127}};
        sw_store(node->at, 0, sw_load(stock->positions, (size_t)i));
        if (node->parent >= 0) {
            /* However long the drawing is, its end has vigour left. */
            const sw_internode *parent = &stand->nodes[node->parent];
            double path = parent->path + sw_length(sw_sub(sw_at(node), sw_at(parent)));
            node->path = (float)sw_least(path, 0.5 * site->species.reach);
            node->plant = parent->plant;
        }
    }
    return SW_OK;
}

static void measure_plants(sw_year *year) {
    for (size_t i = 0; i < year->old->node_count; i++) {
        const sw_internode *node = &year->old->nodes[i];
        if (sw_is_alive(year, node)) {
            float height = (float)sw_height_of(year->site, node->plant, sw_at(node));
            year->heights[node->plant] = sw_maxf(year->heights[node->plant], height);
            year->longest_paths[node->plant] =
                sw_maxf(year->longest_paths[node->plant], node->path);
        }
    }
}

static sw_status run(sw_year *year) {
    measure_plants(year);
    sw_status status = sw_cast_light(year);
    status = status ? status : sw_call_buds(year);
    if (status) {
        return status;
    }
    sw_judge_buds(year);
    sw_judge_branches(year);
    status = sw_shed_wood(year);
    status = status ? status : sw_extend_shoots(year);
    return status ? status : sw_thicken_and_sag(year);
}

sw_status sw_stand_next(sw_stand *next, const sw_stand *stand) {
    SW_ASSERT(stand->age < SW_MAX_YEARS);
    const sw_site *site = stand->site;
    *next = (sw_stand){.site = site, .age = stand->age + 1, .next_id = stand->next_id};
    next->is_visited = sw_allocate((size_t)site->attractor_count, 1);
    sw_year year = {.site = site,
                    .species = &site->species,
                    .old = stand,
                    .next = next,
                    .year = stand->age,
                    .branches = sw_allocate_zeroed(stand->node_count, sizeof(sw_branch_state)),
                    .prospects = sw_allocate_zeroed(stand->bud_count, sizeof(sw_prospect))};
    sw_status status = SW_OUT_OF_MEMORY;
    if (next->is_visited && year.branches && year.prospects) {
        memcpy(next->is_visited, stand->is_visited, (size_t)site->attractor_count);
        status = run(&year);
    }
    free(year.branches);
    free(year.prospects);
    return status;
}

void sw_stand_release(sw_stand *stand) {
    free(stand->nodes);
    free(stand->buds);
    free(stand->shed);
    free(stand->is_visited);
}

size_t sw_stand_bytes(const sw_stand *stand) {
    return stand->node_count * sizeof(sw_internode) + stand->bud_count * sizeof(sw_bud) +
           stand->shed_count * sizeof(sw_shed_node);
}
