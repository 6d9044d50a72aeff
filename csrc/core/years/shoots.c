/* This year's shoots, and the buds on them. */
#include "spatial/crossing.h"
#include "spatial/proximity.h"
#include "years/year.h"

enum { MOST_INTERNODES = 6, MOST_BUDS = MOST_INTERNODES * 2 + 8 + 1 };

/* No side bud is weaker than this. */
#define LEAST_VIGOUR 0.12
/* Nor is a bud on a route weaker than this, or it could not make twigs. */
#define LED_VIGOUR 0.6
/* Wood this near to an obstacle no longer sags. */
#define PROPPED_WITHIN 1.5

static const sw_vec UP = {0, 0, 1};

/* A bud while it extends. */
typedef struct {
    sw_vec direction, heading, across, to_light;
    double vigour, light;
    int32_t node; /* in the new stand */
    uint32_t key;
    uint8_t order, kind;
    sw_random random;
    double side_cosine; /* of the angle at which its side buds stand */
} apex;

static double sine_of(double cosine) { return sqrt(1 - cosine * cosine); }

/* `across` is perpendicular to the unit vector `axis`. */
static sw_vec turned_about(sw_vec axis, sw_vec across, double cosine) {
    return sw_advance(sw_scale(across, cosine), sw_cross(axis, across), sine_of(cosine));
}

static void add_bud(sw_stand *stand, const apex *tip) {
    SW_ASSERT(stand->bud_count < stand->bud_capacity);
    sw_bud *bud = &stand->buds[stand->bud_count++];
    *bud = (sw_bud){.vigour = (float)tip->vigour,
                    .node = tip->node,
                    .key = tip->key,
                    .order = tip->order,
                    .kind = tip->kind};
    sw_store(bud->direction, 0, tip->direction);
    sw_store(bud->heading, 0, tip->heading);
    sw_store(bud->across, 0, tip->across);
}

static void add_side_bud(sw_year *year, apex *tip, sw_vec outward, double vigour) {
    const sw_species *species = year->species;
    uint32_t key = (uint32_t)sw_random_bits(&tip->random);
    vigour *= 0.75 + 0.5 * sw_uniform(&tip->random);
    if (vigour < LEAST_VIGOUR) {
        return;
    }
    if (tip->order > 0) { /* a flat spray */
        sw_vec level = sw_cross(tip->direction, UP);
        level =
            sw_scale(level, sw_dot(level, outward) < 0 ? -species->flatness : species->flatness);
        outward = sw_unit_or(sw_advance(level, outward, 1 - species->flatness), outward);
    }
    double cosine = tip->side_cosine;
    sw_vec direction = sw_advance(sw_scale(tip->direction, cosine), outward, sine_of(cosine));
    add_bud(year->next,
            &(apex){direction, direction, tip->direction, .vigour = sw_least(vigour, 1),
                    .node = tip->node, .key = key,
                    .order = (uint8_t)(tip->order + (tip->order < 255)), .kind = SW_SIDE_BUD});
}

/* `along` is how far up the shoot the node is. Buds near its end are the strongest. */
static void add_side_buds(sw_year *year, apex *tip, double along) {
    const sw_species *species = year->species;
    tip->across = sw_perpendicular(tip->across, tip->direction);
    tip->across = turned_about(tip->direction, tip->across, species->divergence_cosine);
    double hanging = sw_saturate(-tip->direction.z * species->weeping);
    double vigour = tip->vigour * (tip->order > 0 ? species->side_vigour : species->limb_vigour);
    vigour *= (1 - species->acrotony * (1 - along * along)) * (1 - 0.7 * hanging);
    if (tip->order == 0 && species->whorl > 0 && along == 1) {
        for (int i = 0; i < (int)species->whorl; i++) {
            tip->across = turned_about(tip->direction, tip->across, species->whorl_cosine);
            add_side_bud(year, tip, tip->across, vigour);
        }
        return;
    }
    vigour *= tip->order == 0 && species->whorl > 0 ? 0.5 : 1;
    for (int i = 0; i < (int)species->buds_per_node; i++) {
        add_side_bud(year, tip, sw_scale(tip->across, i ? -1 : 1), vigour);
    }
}

/* What turns the shoot, summed over its whole length. */
static sw_vec tropism(const sw_year *year, const apex *tip) {
    const sw_internode *base = &year->next->nodes[tip->node];
    const sw_species *species = year->species;
    sw_vec pull = sw_scale(tip->to_light, species->phototropism);
    if (tip->kind == SW_LEADER_BUD) {
        return sw_advance(pull, tip->heading, 1.2);
    }
    pull = sw_advance(pull, tip->heading, species->hold);
    pull.z += species->upward;
    if (tip->order > 1) {
        double weakness = 1 - tip->vigour;
        pull.z -= species->weeping * weakness * sqrt(weakness) +
                  0.5 * species->flatness * tip->direction.z * (species->weeping == 0);
    }
    if (species->flat_top > 0) { /* a shallow dome that rises toward this height */
        double ceiling = species->flat_top * (year->year + 2) / (year->year + 14);
        sw_vec offset = sw_sub(sw_at(base), sw_load(year->site->stock.positions, base->plant));
        double spread = (offset.x * offset.x + offset.y * offset.y) / (ceiling * ceiling);
        double level = offset.z / ceiling + 0.14 * spread + 0.1 * (tip->key >> 8 & 255) / 255;
        pull.z -= 2.5 * sw_saturate(5 * level - 4.3) * sw_most(tip->direction.z + 0.1, 0);
    }
    return pull;
}

/* Turns the internode along any obstacle that it comes near. Returns false if it is blocked. */
static bool steer_clear(const sw_site *site, sw_vec from, sw_vec *direction, double length,
                        uint8_t *flags) {
    for (int i = 0; i < site->obstacle_count; i++) {
        const sw_bvh *bvh = sw_sampler_hierarchy(site->obstacles[i]);
        double clearance = site->clearances[i], limit = sw_most(PROPPED_WITHIN, clearance + length);
        sw_closest_point closest = sw_find_closest_point(bvh, from, limit, -1);
        if (closest.triangle < 0) {
            continue;
        }
        *flags |= SW_PROPPED;
        sw_vec offset = sw_sub(from, closest.at), away = sw_unit_or(offset, *direction);
        double gap = sw_length(offset) - clearance, approach = -sw_dot(*direction, away);
        if (approach > 0 && approach * length > gap) {
            if (approach > (site->waypoints ? 1 : 0.8)) { /* a route leads along it */
                return false;
            }
            *direction = sw_perpendicular(*direction, away);
        }
    }
    for (int i = 0; i < site->obstacle_count && *flags & SW_PROPPED; i++) {
        /* From just past the start, since a root may stand on an obstacle. */
        sw_vec start = sw_advance(from, *direction, 0.01 * length);
        if (sw_segment_crosses(sw_sampler_hierarchy(site->obstacles[i]), start,
                               sw_advance(from, *direction, 1.1 * length))) {
            return false;
        }
    }
    return true;
}

static bool add_internode(sw_year *year, apex *tip, double length, double along, uint8_t flags) {
    sw_stand *stand = year->next;
    const sw_internode *parent = &stand->nodes[tip->node];
    double height = sw_height_of(year->site, parent->plant, sw_at(parent));
    /* Limbs level out above the ground, and hanging twigs end there, each at its own height. */
    double floor =
        sw_least(0.5 * year->species->clear_height, 0.12 * sw_plant_height(year, parent->plant));
    floor = floor * (0.6 + (tip->key & 255) / 320.0) + length;
    if (height < floor && tip->direction.z < 0 && !year->site->space.values) {
        if (tip->direction.z < -0.6 || (tip->order > 1 && year->species->weeping > 0)) {
            return false;
        }
        tip->direction = sw_unit_or(sw_advance(sw_flatten(tip->direction, UP), UP, 0.1), UP);
        tip->heading = tip->direction;
    }
    if (!steer_clear(year->site, sw_at(parent), &tip->direction, length, &flags)) {
        return false;
    }
    SW_ASSERT(stand->node_count < stand->node_capacity);
    sw_internode *node = &stand->nodes[stand->node_count];
    *node = *parent;
    sw_store(node->at, 0, sw_advance(sw_at(parent), tip->direction, length));
    node->length = (float)length;
    node->path += node->length;
    node->radius = node->rings = node->pipes = node->lost = 0;
    node->parent = tip->node;
    node->id = stand->next_id++;
    node->key = (uint32_t)sw_random_bits(&tip->random);
    node->year = (int16_t)year->year;
    node->order = tip->order;
    node->flags = flags;
    node->moment = (uint8_t)(255 * along);
    sw_include(&stand->sizes[node->plant], node);
    tip->node = (int32_t)stand->node_count++;
    return true;
}

static bool make_room(sw_stand *stand) {
    sw_internode *nodes = sw_reserve(stand->nodes, &stand->node_capacity,
                                     stand->node_count + MOST_INTERNODES, sizeof *nodes);
    stand->nodes = nodes ? nodes : stand->nodes;
    sw_bud *buds =
        sw_reserve(stand->buds, &stand->bud_capacity, stand->bud_count + MOST_BUDS, sizeof *buds);
    stand->buds = buds ? buds : stand->buds;
    return nodes && buds;
}

/* The terminal bud dies, and the last side bud takes over its axis. That kinks the limb, which
 * then returns to its heading. */
static bool hand_over(sw_stand *stand, size_t first_bud, const apex *tip) {
    if (stand->bud_count == first_bud || stand->buds[stand->bud_count - 1].node != tip->node) {
        return false;
    }
    sw_bud *last = &stand->buds[stand->bud_count - 1];
    last->vigour = (float)tip->vigour;
    last->order = tip->order;
    last->kind = SW_TERMINAL_BUD;
    sw_store(last->heading, 0, tip->heading);
    return true;
}

/* Returns false if memory runs out. */
static bool extend(sw_year *year, apex tip, double length) {
    const sw_species *species = year->species;
    sw_stand *stand = year->next;
    stand->met_cap |=
        (double)stand->node_count >= species->max_nodes || stand->next_id > INT32_MAX / 2;
    if (stand->met_cap) {
        return true;
    }
    if (!make_room(stand)) {
        return false;
    }
    tip.random = sw_draws(year, tip.key, SW_DRAW_SHOOT);
    const sw_site *site = year->site;
    const sw_internode *base = &stand->nodes[tip.node];
    sw_place place = {
        {base->at[0], base->at[1], base->at[2], base->path, tip.order, year->year, tip.light}};
    tip.side_cosine = tip.order > 0
                          ? sw_number_or(&site->branch_cosines, &place, species->branch_cosine)
                          : sw_number_or(&site->limb_cosines, &place, species->limb_cosine);
    tip.side_cosine = sw_most(sw_least(tip.side_cosine, 1), -1);
    length *= sw_number_or(&site->shoots, &place, species->shoot) * species->pace *
              (0.7 + 0.6 * sw_uniform(&tip.random));
    length = sw_most(length, 0.3 * species->internode);
    int count = (int)sw_least(1 + length / species->internode, MOST_INTERNODES);
    uint8_t flags = tip.kind == SW_SIDE_BUD ? SW_STARTS_BRANCH : 0;
    tip.kind = tip.kind == SW_LEADER_BUD && year->year < species->leader_years ? SW_LEADER_BUD
                                                                               : SW_TERMINAL_BUD;
    sw_vec push = {species->tropism_x, species->tropism_y, species->tropism_z};
    sw_vec pull = sw_add(tropism(year, &tip), sw_vector_or(&site->tropisms, &place, push));
    pull = sw_advance(pull, sw_bell_vector(&tip.random),
                      species->noise * (tip.kind == SW_LEADER_BUD ? 0.4 : 1));
    size_t first_bud = stand->bud_count;
    for (int i = 1; i <= count; i++, flags = 0) {
        tip.direction = sw_unit_or(sw_advance(tip.direction, pull, 1.0 / count), UP);
        if (!add_internode(year, &tip, length / count, (double)i / count, flags)) {
            return true;
        }
        add_side_buds(year, &tip, (double)i / count);
    }
    if (tip.kind != SW_LEADER_BUD) {
        tip.heading = sw_unit_or(sw_advance(sw_scale(tip.heading, 0.85), tip.direction, 0.15), UP);
        tip.vigour = sw_most(sw_least(tip.vigour + species->recovery * (tip.light - 0.5), 1), 0.05);
        if (sw_uniform(&tip.random) < species->tip_loss && hand_over(stand, first_bud, &tip)) {
            return true;
        }
    }
    add_bud(stand, &tip);
    return true;
}

static double supply(const sw_year *year, int32_t node) {
    return sw_most(0.25, sw_supply(year, &year->next->nodes[node]));
}

static bool grow_bud(sw_year *year, const sw_bud *bud, const sw_prospect *prospect) {
    const sw_branch_state *branch = &year->branches[bud->node];
    apex tip = {sw_load(bud->direction, 0),
                sw_load(bud->heading, 0),
                sw_load(bud->across, 0),
                sw_load(year->samples[branch->sample].to_light, 0),
                bud->vigour,
                prospect->light,
                branch->index,
                bud->key,
                bud->order,
                bud->kind,
                {0},
                0};
    double length = supply(year, tip.node);
    if (prospect->callers) {
        sw_vec call = sw_unit_or(sw_load(prospect->call, 0), tip.direction);
        double share = prospect->callers / (prospect->callers + 6.0),
               turn = tip.kind == SW_LEADER_BUD ? 0.15 : 0.7;
        /* Where a whole route turns aside, so does the trunk. */
        if (year->site->waypoints && prospect->callers < 4 && call.z < 0.6) {
            turn = 0.7;
        }
        tip.heading = sw_unit_or(sw_advance(tip.heading, call, turn), call);
        tip.direction = sw_unit_or(sw_advance(tip.direction, call, turn * 0.5), call);
        tip.vigour = sw_most(tip.vigour, year->species->limb_vigour * (0.6 + 0.6 * share));
        tip.vigour = sw_least(tip.vigour, 1);
        if (year->site->waypoints) {
            tip.vigour = sw_most(tip.vigour, LED_VIGOUR);
            return extend(year, tip, year->species->led_pace * (0.8 + 0.4 * share));
        }
        return extend(year, tip, sw_most(tip.vigour, 0.55 + 0.6 * share) * sw_most(length, 0.8));
    }
    length *= year->species->clipped > 0 ? 1 : sw_least(1, 0.15 + 1.1 * prospect->room);
    if (tip.kind != SW_LEADER_BUD) {
        double hanging = sw_saturate(-tip.direction.z * year->species->weeping * 0.5);
        length *= tip.vigour * sqrt(sqrt(tip.light)) * sw_least(branch->favour, 1.25);
        length += 0.6 * hanging * sw_most(0.8 - length, 0) * prospect->room;
    }
    return extend(year, tip, length);
}

/* A shoot from a node that has no bud of its own. */
static apex sprout(const sw_year *year, int32_t index, sw_random *random, double vigour) {
    const sw_internode *node = &year->next->nodes[index];
    sw_vec axis =
        node->parent < 0
            ? UP
            : sw_unit_or(sw_sub(sw_at(node), sw_at(&year->next->nodes[node->parent])), UP);
    sw_vec outward = sw_perpendicular(sw_bell_vector(random), axis);
    sw_vec to_light = {node->to_light[0] / 127.0, node->to_light[1] / 127.0,
                       node->to_light[2] / 127.0};
    return (apex){axis,
                  axis,
                  outward,
                  to_light,
                  vigour,
                  node->light / 255.0,
                  index,
                  (uint32_t)sw_random_bits(random),
                  (uint8_t)(node->order + (node->order < 255)),
                  SW_SIDE_BUD,
                  {0},
                  0};
}

static void lean(apex *tip, sw_vec direction) {
    tip->direction = tip->heading = sw_unit_or(direction, UP);
}

static bool fork_toward(sw_year *year, const sw_bud *bud, sw_vec way) {
    sw_random random = sw_draws(year, bud->key, SW_DRAW_SPROUT);
    apex tip = sprout(year, year->branches[bud->node].index, &random, LED_VIGOUR);
    lean(&tip, sw_advance(way, tip.direction, 0.4));
    return extend(year, tip, 0.8 * year->species->led_pace);
}

/* A dormant bud wakes on old wood that light reaches again. */
bool sw_sprouts(const sw_year *year, const sw_internode *node) {
    if (node->light < 77 || year->year - node->year < 5 || node->died >= 0) {
        return false;
    }
    sw_random random = sw_draws(year, node->key, SW_DRAW_WAKE);
    return sw_uniform(&random) * 255 < year->species->sprouting * node->length * node->light &&
           sw_height_of(year->site, node->plant, sw_at(node)) >= sw_crown_base(year, node->plant) &&
           sw_room_at(year, node->plant, sw_at(node)) >= 0.4;
}

/* Below a cut, several wake as water shoots. */
static bool wake_buds(sw_year *year, int32_t index) {
    const sw_internode *node = &year->next->nodes[index];
    bool is_wounded = node->flags & SW_WOUNDED;
    int count = is_wounded ? 1 + (int)sw_least(node->radius / 0.012, 7) : sw_sprouts(year, node);
    sw_random random = sw_draws(year, node->key, SW_DRAW_SPROUT);
    for (int i = 0; i < count; i++) {
        apex tip = sprout(year, index, &random, is_wounded ? 1 : 0.7);
        lean(&tip,
             sw_advance(sw_advance(tip.across, tip.direction, 0.4), UP, is_wounded ? 1.4 : 0.5));
        if (!extend(year, tip, is_wounded ? 2 : tip.vigour * supply(year, index))) {
            return false;
        }
    }
    return true;
}

/* A root sends up one stem a year. Several stems splay apart, a golden angle from the last. */
static bool raise_stem(sw_year *year, int32_t root) {
    sw_random random = sw_random_for(year->site->seed, (uint64_t)root);
    apex tip = sprout(year, root, &random, 1);
    tip.key += (uint32_t)year->year;
    tip.order = 0;
    tip.kind = SW_LEADER_BUD;
    for (int i = 0; i < year->year; i++) {
        tip.across = turned_about(UP, tip.across, -0.7373688780783197);
    }
    if (year->species->stems > 1) {
        double share = sqrt(sw_least((year->year + 1) / year->species->stems, 1));
        lean(&tip, sw_advance(UP, tip.across, year->species->splay * share));
        tip.direction =
            sw_unit_or(sw_advance(tip.direction, tip.across, 2 * year->species->splay), UP);
    }
    return extend(year, tip, 1);
}

/* A drawn node gets its shoots in the year that it appears. */
static bool sprout_from_drawing(sw_year *year, int32_t index, bool is_tip) {
    const sw_species *species = year->species;
    const sw_internode *node = &year->next->nodes[index];
    sw_include(&year->next->sizes[node->plant], node);
    sw_random random = sw_draws(year, node->key, SW_DRAW_SPROUT);
    apex tip = sprout(year, index, &random, is_tip ? 1 : species->limb_vigour);
    if (is_tip) {
        tip.kind = SW_TERMINAL_BUD;
    } else if (year->site->stock.bare[index] ||
               sw_uniform(&random) > node->length / (species->shoot * species->pace)) {
        return true;
    } else {
        lean(&tip, sw_advance(sw_scale(tip.direction, species->limb_cosine), tip.across,
                              sine_of(species->limb_cosine)));
    }
    return extend(year, tip, tip.vigour * supply(year, index));
}

sw_status sw_extend_shoots(sw_year *year) {
    sw_stand *next = year->next;
    next->bud_capacity = year->old->bud_count + year->old->bud_count / 2;
    next->buds = sw_allocate_large(next->bud_capacity, sizeof(sw_bud));
    bool has_memory = next->buds != NULL;
    for (size_t i = 0; i < year->old->bud_count && has_memory; i++) {
        const sw_bud *bud = &year->old->buds[i];
        const sw_branch_state *branch = &year->branches[bud->node];
        if (year->prospects[i].grows && !branch->dies && branch->index >= 0) {
            sw_vec fork = sw_load(year->prospects[i].fork, 0);
            has_memory = grow_bud(year, bud, &year->prospects[i]) &&
                         (sw_dot(fork, fork) == 0 || fork_toward(year, bud, fork));
        }
    }
    for (size_t listed = 0; listed < year->sprouting_count && has_memory; listed++) {
        int32_t i = year->sprouting[listed];
        const sw_internode *node = &year->next->nodes[i];
        bool is_drawn = node->flags & SW_DRAWN,
             is_tip = is_drawn && !(year->branches[i].beyond & SW_HAS_DRAWING);
        if (node->parent < 0) {
            /* A tree that has lost all its buds sprouts from its root. */
            bool is_lost =
                !(year->branches[i].beyond & SW_HAS_BUDS) && year->year != year->species->pruned_at;
            bool is_due = year->year < year->species->stems || node->flags & SW_WOUNDED || is_lost;
            has_memory = !(is_tip && is_due) || raise_stem(year, i);
        } else if (is_drawn && node->year == year->year) {
            has_memory = sprout_from_drawing(year, i, is_tip);
        } else if (sw_is_alive(year, node) && !(is_drawn && year->site->stock.bare[i])) {
            has_memory = wake_buds(year, i);
        }
    }
    return has_memory ? SW_OK : SW_OUT_OF_MEMORY;
}
