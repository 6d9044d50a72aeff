/* Which buds grow, which branches die, and how the tree favours the others. */
#include "years/year.h"

#define CALLED_LIGHT 0.6
/* Below this vigour a bud makes short shoots, which bear deep shade but live only a few years. */
#define SHORT_SHOOT 0.35
/* Until this age a tree branches outside the artist's crown too. */
enum { SAPLING_YEARS = 10 };

static double chance_to_grow(const sw_year *year, const sw_bud *bud, const sw_prospect *prospect) {
    const sw_species *species = year->species;
    if (prospect->callers || bud->kind == SW_LEADER_BUD) {
        return prospect->callers || prospect->room > 0.2;
    }
    double room =
        species->clipped > 0 ? prospect->room > 0.4 : sw_saturate(4 * prospect->room - 0.6);
    if (bud->kind == SW_SIDE_BUD) {
        double light = prospect->light > species->shade_limit ? prospect->light : 0;
        /* The limbs of a whorl all grow. */
        bool is_whorl = species->whorl > 0 && bud->order == 1 && light > 0;
        return room *
               (is_whorl ? 1 : species->branching * light * sw_least(1, 1.5 * prospect->room));
    }
    bool is_short = bud->vigour < SHORT_SHOOT && bud->order > 1;
    double limit = species->shade_limit * (is_short ? 0.4 : 1);
    return sw_least(1, 3 * room) * sw_saturate(prospect->light / (limit + 1e-9) - 0.5) *
           (is_short ? 0.88 : 1);
}

void sw_judge_buds(sw_year *year) {
    for (size_t i = 0; i < year->old->bud_count; i++) {
        const sw_bud *bud = &year->old->buds[i];
        sw_prospect *prospect = &year->prospects[i];
        sw_branch_state *branch = &year->branches[bud->node];
        double room = sw_room_at(&year->site->space, sw_at(&year->old->nodes[bud->node]));
        branch->has_room |= room > 0.1;
        branch->is_called |= prospect->callers > 0;
        prospect->room = (float)(year->year < SAPLING_YEARS ? sw_most(room, 0.5) : room);
        prospect->light =
            prospect->callers ? sw_maxf(branch->light, (float)CALLED_LIGHT) : branch->light;
        sw_random random = sw_draws(year, bud->key, SW_DRAW_FATE);
        double supply = sw_supply(year, &year->old->nodes[bud->node]);
        double dieback = prospect->callers ? 1 : sw_saturate(bud->kind == SW_SIDE_BUD ? 0.25 + 1.5 * supply : 0.75 + 1.2 * supply);
        prospect->grows = sw_uniform(&random) < dieback * chance_to_grow(year, bud, prospect);
        branch->buds += prospect->grows;
    }
}

static void sum_toward_roots(sw_year *year) {
    for (size_t i = year->old->node_count; i-- > 0;) {
        const sw_internode *node = &year->old->nodes[i];
        sw_branch_state *own = &year->branches[i];
        own->extent = sw_maxf(own->extent, node->path);
        own->holds_shed |= (node->flags & SW_HOLDS_SHED) != 0;
        if (node->parent < 0) {
            continue;
        }
        sw_branch_state *parent = &year->branches[node->parent];
        parent->extent = sw_maxf(parent->extent, own->extent);
        parent->holds_shed |= own->holds_shed;
        parent->holds_drawing |= (node->flags & SW_DRAWN) != 0;
        if (!sw_is_alive(year, node)) {
            continue;
        }
        if (sw_has_leaves(year, node)) {
            own->light_sum += own->light;
            own->tips += 1;
        }
        own->length_sum += node->path - year->old->nodes[node->parent].path;
        parent->light_sum += own->light_sum;
        parent->tips += own->tips;
        parent->length_sum += own->length_sum;
        parent->buds += own->buds;
        parent->is_called |= own->is_called;
        parent->has_room |= own->has_room;
    }
}

static bool branch_dies(const sw_year *year, const sw_internode *node, const sw_branch_state *own) {
    const sw_species *species = year->species;
    double age = year->year - node->year;
    if (age <= 3 || own->is_called) {
        return false;
    }
    const sw_internode *parent = &year->old->nodes[node->parent];
    bool is_low =
        parent->order == 0 && parent->parent >= 0 && !year->site->space.values &&
        sw_height_of(year->site, node->plant, sw_at(parent)) < sw_crown_base(year, node->plant);
    /* The balance eases with age, or an old crown would starve. */
    double needed = species->self_pruning * own->length_sum / (1 + age * age / 2500);
    double chance = own->light_sum < needed || !own->has_room ? 0.4 : is_low && age > 5 ? 0.3 : 0;
    /* Storms and rot take an old limb now and then. */
    chance += age > 50 && node->radius < 0.5 * parent->radius + 0.05 ? 0.003 : 0;
    sw_random random = sw_draws(year, node->key, SW_DRAW_BRANCH);
    return sw_uniform(&random) < chance;
}

void sw_judge_branches(sw_year *year) {
    sum_toward_roots(year);
    bool is_pruned = year->year == year->species->pruned_at;
    for (size_t i = 0; i < year->old->node_count; i++) {
        const sw_internode *node = &year->old->nodes[i];
        sw_branch_state *own = &year->branches[i];
        own->favour = 1;
        if (node->flags & SW_DRAWN) {
            continue;
        }
        const sw_branch_state *parent = &year->branches[node->parent];
        own->is_cut = is_pruned &&
                      node->path > (1 - year->species->cut_back) * year->longest_paths[node->plant];
        if (node->died >= 0) {
            continue;
        }
        /* In the year of pruning, limbs that have lost their buds live on to sprout. */
        own->dies = parent->dies || (!own->buds && !is_pruned) ||
                    (node->flags & SW_STARTS_BRANCH && branch_dies(year, node, own));
        own->favour = parent->favour;
        if (own->tips > 0 && own->tips < parent->tips && parent->light_sum > 0) {
            float ratio = own->light_sum * parent->tips / (own->tips * parent->light_sum);
            own->favour *= sqrtf(sqrtf(ratio));
        }
    }
}
