/* Which buds grow, which branches die, and how the tree favours the others. */
#include "years/year.h"

#define CALLED_LIGHT 0.6
#define OUTLINE_LIGHT 0.55
/* Below this vigour a bud makes short shoots, which bear deep shade but live only a few years. */
#define SHORT_SHOOT 0.35
/* Until this age a tree branches outside the artist's crown too. */
enum { SAPLING_YEARS = 10 };

static double chance_to_grow(const sw_year *year, const sw_bud *bud, const sw_prospect *prospect) {
    const sw_species *species = year->species;
    if (prospect->callers || prospect->waits) {
        return 1;
    }
    if (bud->kind == SW_LEADER_BUD) {
        return prospect->room > 0.2 || year->crown_share < 1;
    }
    double room =
        species->clipped > 0 ? prospect->room > 0.4 : sw_saturate(4 * prospect->room - 0.6);
    if (bud->kind == SW_SIDE_BUD) {
        double light = prospect->light > species->shade_limit ? prospect->light : 0;
        /* The limbs of a whorl all grow. */
        bool is_whorl = species->whorl > 0 && bud->order == 1 && light > 0;
        return room * (is_whorl
                           ? 1
                           : species->branching * light *
                                 (species->clipped > 0 ? 1 : sw_least(1, 1.2 * prospect->room)));
    }
    bool is_short = bud->vigour < SHORT_SHOOT && bud->order > 1;
    double limit = species->shade_limit * (is_short ? 0.4 : 1);
    return sw_least(1, 3 * room) * sw_saturate(prospect->light / (limit + 1e-9) - 0.5) *
           (is_short ? 0.88 : 1);
}

/* A sapling has room wherever it grows. On routes, that is only below the crown. */
static bool is_sapling(const sw_year *year, const sw_bud *bud) {
    const sw_species *species = year->species;
    if (!year->site->waypoints) {
        return year->year < SAPLING_YEARS;
    }
    const sw_internode *node = &year->old->nodes[bud->node];
    return node->at[2] < species->crown_base &&
           (bud->order == 0 || year->year * species->shoot * species->pace < species->crown_base);
}

void sw_judge_buds(sw_year *year) {
    for (size_t i = 0; i < year->old->bud_count; i++) {
        const sw_bud *bud = &year->old->buds[i];
        sw_prospect *prospect = &year->prospects[i];
        sw_branch_state *branch = &year->branches[bud->node];
        const sw_internode *node = &year->old->nodes[bud->node];
        bool is_led = prospect->callers || prospect->waits;
        double room = sw_room_at(year, node->plant, sw_at(node));
        room = prospect->is_near ? sw_most(room, 0.5) : room;
        branch->beyond |= (room > 0.1 ? SW_HAS_ROOM : 0) | (is_led ? SW_IS_CALLED : 0);
        float light = year->samples[branch->sample].light;
        /* The underside of the artist's crown must stay in leaf too, or its shape would not show.
         */
        light = room < 0.8 ? sw_maxf(light, sw_minf(3 * light, (float)OUTLINE_LIGHT)) : light;
        prospect->room = (float)(is_sapling(year, bud) ? sw_most(room, 0.5) : room);
        prospect->light = prospect->callers ? sw_maxf(light, (float)CALLED_LIGHT) : light;
        sw_random random = sw_draws(year, bud->key, SW_DRAW_FATE);
        double supply = sw_supply(year, node);
        double dieback = is_led ? 1
                                : sw_saturate(bud->kind == SW_SIDE_BUD ? 0.25 + 1.5 * supply
                                                                       : 0.75 + 1.2 * supply);
        if (year->species->most_shoots > 0 && !is_led && bud->kind != SW_LEADER_BUD) {
            double crowding = year->samples[branch->sample].shoots / year->species->most_shoots;
            dieback *=
                sw_saturate(bud->kind == SW_SIDE_BUD ? 1.3 - crowding : 1.5 - 0.5 * crowding);
        }
        prospect->grows = sw_uniform(&random) < dieback * chance_to_grow(year, bud, prospect);
        branch->beyond |= prospect->grows ? SW_HAS_BUDS : 0;
    }
}

void sw_sum_branches(sw_year *year) {
    const sw_internode *nodes = year->old->nodes;
    for (size_t i = year->old->node_count; i-- > (size_t)year->site->plant_count;) {
        const sw_internode *node = &nodes[i];
        if (i >= 2 * (size_t)SW_LOOK_AHEAD + (size_t)year->site->plant_count) {
            SW_PREFETCH(node - 2 * (size_t)SW_LOOK_AHEAD);
            SW_PREFETCH(&year->branches[node[-SW_LOOK_AHEAD].parent]);
        }
        sw_branch_state *own = &year->branches[i], *parent = &year->branches[node->parent];
        own->extent = sw_maxf(own->extent, node->path);
        own->beyond |= node->flags & SW_HOLDS_SHED ? SW_HAS_SHED : 0;
        parent->extent = sw_maxf(parent->extent, own->extent);
        parent->beyond |= own->beyond | (node->flags & SW_DRAWN ? SW_HAS_DRAWING : 0);
        if (!sw_is_alive(year, node)) {
            continue;
        }
        if (sw_has_leaves(year, node)) {
            own->light_sum += year->samples[own->sample].light;
            own->tips += 1;
        }
        own->length_sum += node->length;
        parent->light_sum += own->light_sum;
        parent->tips += own->tips;
        parent->length_sum += own->length_sum;
    }
}

static bool branch_dies(const sw_year *year, const sw_internode *node, const sw_branch_state *own) {
    const sw_species *species = year->species;
    double age = year->year - node->year;
    if (age <= 3 || own->beyond & SW_IS_CALLED) {
        return false;
    }
    const sw_internode *parent = &year->old->nodes[node->parent];
    bool is_low =
        parent->order == 0 && parent->parent >= 0 && !year->site->space.values &&
        sw_height_of(year->site, node->plant, sw_at(parent)) < sw_crown_base(year, node->plant);
    /* The balance eases with age, or an old crown would starve. */
    double needed = species->self_pruning * own->length_sum / (1 + age * age / 2500);
    needed *= year->site->space.values ? 0.3 : 1;
    double chance = own->light_sum < needed || !(own->beyond & SW_HAS_ROOM) ? 0.4
                    : is_low && age > 5                                     ? 0.3
                                                                            : 0;
    /* Storms and rot take an old limb now and then. */
    chance += age > 50 && node->radius < 0.5 * parent->radius + 0.05 ? 0.003 : 0;
    sw_random random = sw_draws(year, node->key, SW_DRAW_BRANCH);
    return sw_uniform(&random) < chance;
}

void sw_judge_branch(sw_year *year, size_t index) {
    const sw_internode *node = &year->old->nodes[index];
    sw_branch_state *own = &year->branches[index];
    const sw_branch_state *parent = &year->branches[node->parent];
    bool is_pruned = year->year == year->species->pruned_at;
    own->is_cut = is_pruned && node->path > (1 - year->species->cut_back) *
                                                year->old->sizes[node->plant].longest_path;
    if (node->died >= 0) {
        return;
    }
    /* In the year of pruning, limbs that have lost their buds live on to sprout. */
    own->dies = parent->dies || !(own->beyond & SW_HAS_BUDS || is_pruned) ||
                (node->flags & SW_STARTS_BRANCH && branch_dies(year, node, own));
    own->favour = parent->favour;
    if (own->tips > 0 && own->tips < parent->tips && parent->light_sum > 0) {
        float ratio = own->light_sum * parent->tips / (own->tips * parent->light_sum);
        own->favour *= sqrtf(sqrtf(ratio));
    }
}
