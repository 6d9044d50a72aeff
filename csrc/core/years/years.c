#include "years/year.h"

#include <string.h>

static sw_plant_size *empty_sizes(const sw_site *site) {
    sw_plant_size *sizes = sw_allocate((size_t)site->plant_count, sizeof *sizes);
    for (int32_t i = 0; sizes && i < site->plant_count; i++) {
        sizes[i] = (sw_plant_size){sw_bounds_of(NULL, 0), 0};
    }
    return sizes;
}

sw_status sw_stand_start(sw_stand *stand, const sw_site *site) {
    const sw_stock *stock = &site->stock;
    size_t count = (size_t)stock->count;
    *stand = (sw_stand){.site = site, .node_count = count, .next_id = stock->count};
    stand->nodes = sw_reserve(NULL, &stand->node_capacity, count, sizeof(sw_internode));
    stand->is_visited = sw_allocate_zeroed((size_t)site->attractor_count, 1);
    stand->sizes = empty_sizes(site);
    if (!stand->nodes || !stand->is_visited || !stand->sizes) {
        return SW_OUT_OF_MEMORY;
    }
    for (int32_t i = 0; i < stock->count; i++) {
        sw_internode *node = &stand->nodes[i];
        *node = (sw_internode){.radius = (float)site->species.tip_radius,
                               .light = 255,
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
            node->length = (float)(path - parent->path);
            node->path = (float)sw_least(path, 0.5 * site->species.reach);
            node->plant = parent->plant;
        } else {
            sw_include(&stand->sizes[i], node);
        }
    }
    return SW_OK;
}

static sw_status run(sw_year *year) {
    sw_status status = sw_cast_light(year);
    status = status ? status : sw_call_buds(year);
    if (status) {
        return status;
    }
    sw_judge_buds(year);
    sw_sum_branches(year);
    status = sw_shed_wood(year);
    status = status ? status : sw_extend_shoots(year);
    return status ? status : sw_thicken_and_sag(year);
}

sw_status sw_stand_next(sw_stand *next, const sw_stand *stand) {
    SW_ASSERT(stand->age < SW_MAX_YEARS);
    const sw_site *site = stand->site;
    *next = (sw_stand){.site = site, .age = stand->age + 1, .next_id = stand->next_id};
    next->is_visited = sw_allocate((size_t)site->attractor_count, 1);
    next->sizes = empty_sizes(site);
    sw_year year = {.site = site,
                    .species = &site->species,
                    .old = stand,
                    .next = next,
                    .year = stand->age,
                    .crown_share = sw_crown_share(site, stand->age),
                    .branches = sw_allocate(stand->node_count, sizeof(sw_branch_state)),
                    .sprouting = sw_allocate(stand->node_count, sizeof(int32_t)),
                    .prospects = sw_allocate_zeroed(stand->bud_count, sizeof(sw_prospect))};
    sw_status status = SW_OUT_OF_MEMORY;
    if (next->is_visited && next->sizes && year.sprouting && year.branches && year.prospects) {
        memcpy(next->is_visited, stand->is_visited, (size_t)site->attractor_count);
        memcpy(next->sizes, stand->sizes, (size_t)site->plant_count * sizeof *next->sizes);
        status = run(&year);
    }
    free(year.branches);
    free(year.samples);
    free(year.sprouting);
    free(year.prospects);
    return status;
}

void sw_stand_release(sw_stand *stand) {
    free(stand->nodes);
    free(stand->buds);
    free(stand->shed);
    free(stand->sizes);
    free(stand->is_visited);
}

size_t sw_stand_bytes(const sw_stand *stand) {
    return stand->node_count * sizeof(sw_internode) + stand->bud_count * sizeof(sw_bud) +
           stand->shed_count * sizeof(sw_shed_node);
}
