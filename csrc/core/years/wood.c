/* What becomes of wood: dead wood falls, and living wood thickens and sags. */
#include "base/power.h"
#include "years/year.h"

/* The share of a dead branch's tips that still counts toward the thickness of the wood below. */
#define KEPT_SHARE 0.3
/* Shed wood is recorded if a metre of it, for each this many nodes of a plant, lay beyond. */
#define NODES_PER_RECORDED_METRE 150000.0
#define FULL_RING_RADIUS 0.3
/* A year's bend for a unit of torque * length / radius^4, and the most for a metre. */
#define COMPLIANCE 3e-7
#define MOST_CURVATURE 0.06
/* Twigs bend too little to repay the work. */
#define LEAST_SAGGING_PIPES 4

/* Thin wood rots first, and the stub at the living wood last. */
static bool has_fallen(const sw_year *year, const sw_internode *node, int died) {
    const sw_internode *parent = &year->next->nodes[year->branches[node->parent].index];
    double years =
        year->species->dead_years * sw_least(1, node->radius / 0.025) * (parent->died < 0 ? 2 : 1);
    return year->year - died + 1 > years;
}

static bool record_shed(sw_year *year, const sw_internode *node) {
    sw_stand *next = year->next;
    sw_shed_node *shed =
        sw_reserve(next->shed, &next->shed_capacity, next->shed_count + 1, sizeof *shed);
    if (!shed) {
        return false;
    }
    next->shed = shed;
    const sw_internode *parent = &year->old->nodes[node->parent];
    shed += next->shed_count++;
    *shed = (sw_shed_node){node->id, parent->id, .radius = node->radius,
                           .time = (float)node->year + (float)node->moment / 255};
    sw_store(shed->segment, 0, sw_sub(sw_at(node), sw_at(parent)));
    return true;
}

static void keep(sw_year *year, size_t index) {
    sw_branch_state *own = &year->branches[index];
    own->index = (int32_t)year->next->node_count++;
    sw_internode *node = &year->next->nodes[own->index];
    *node = year->old->nodes[index];
    node->parent = node->parent < 0 ? -1 : year->branches[node->parent].index;
    node->flags &= (uint8_t)~SW_WOUNDED;
    if (sw_is_alive(year, node)) {
        node->light = own->light;
        for (int axis = 0; axis < 3; axis++) {
            node->to_light[axis] = (int8_t)(127 * own->to_light[axis]);
        }
    }
    node->died = (int16_t)(own->dies ? year->year : node->died);
}

sw_status sw_shed_wood(sw_year *year) {
    const sw_stand *old = year->old;
    sw_stand *next = year->next;
    next->nodes = sw_reserve(NULL, &next->node_capacity, old->node_count, sizeof(sw_internode));
    if (!next->nodes) {
        return SW_OUT_OF_MEMORY;
    }
    double least_recorded =
        (double)old->node_count / year->site->plant_count / NODES_PER_RECORDED_METRE;
    for (size_t i = 0; i < old->node_count; i++) {
        const sw_internode *node = &old->nodes[i];
        sw_branch_state *own = &year->branches[i];
        if (node->flags & SW_DRAWN) {
            keep(year, i);
            continue;
        }
        int32_t above = year->branches[node->parent].index;
        sw_internode *parent = above < 0 ? NULL : &next->nodes[above];
        int died = own->dies ? year->year : node->died;
        if (parent && parent->died < 0 && node->died < 0 && (own->dies || own->is_cut)) {
            parent->lost += (float)KEPT_SHARE * node->pipes;
            parent->flags |= own->is_cut ? SW_WOUNDED : 0;
        }
        if (parent && !own->is_cut && !(died >= 0 && has_fallen(year, node, died))) {
            keep(year, i);
            continue;
        }
        own->index = -1;
        if (own->holds_shed || own->extent - old->nodes[node->parent].path >= least_recorded) {
            if (!record_shed(year, node)) {
                return SW_OUT_OF_MEMORY;
            }
            if (parent) {
                parent->flags |= SW_HOLDS_SHED;
            }
        }
    }
    return SW_OK;
}

/* Over a node and all beyond it. A mass is radius^2 * length. */
typedef struct {
    float pipes, mass, moment[2];
    float depth;             /* of the lowest point, below the node */
    float turn[3], shift[3]; /* this year's sag: a rotation vector, and a displacement */
} load;

static void thicken(const sw_year *year, load *loads) {
    const sw_species *species = year->species;
    sw_stand *stand = year->next;
    double last_pipes = 1, last_radius = species->tip_radius;
    for (size_t i = stand->node_count; i-- > 0;) {
        sw_internode *node = &stand->nodes[i];
        load *own = &loads[i];
        bool is_alive = node->died < 0 && node->year <= year->year;
        if (is_alive) {
            own->pipes = sw_maxf(own->pipes, 1) + node->lost;
            /* Thick wood adds a ring even in a year in which its crown does not grow. */
            float weight = sw_minf(node->radius / (float)FULL_RING_RADIUS, 1);
            node->radius += (float)species->ring_width * weight * weight;
            if (own->pipes > node->pipes) {
                node->pipes = own->pipes;
                if (own->pipes != last_pipes) {
                    last_pipes = own->pipes;
                    last_radius = species->tip_radius * sw_power(last_pipes, 1 / species->exponent);
                }
                node->radius = sw_maxf(node->radius, (float)last_radius);
            }
        }
        if (node->parent < 0) {
            continue;
        }
        sw_internode *parent = &stand->nodes[node->parent];
        load *below = &loads[node->parent];
        float mass = node->radius * node->radius * (node->path - parent->path);
        own->mass += mass;
        below->mass += own->mass;
        for (int axis = 0; axis < 2; axis++) {
            own->moment[axis] += mass * node->at[axis];
            below->moment[axis] += own->moment[axis];
        }
        below->pipes += is_alive ? own->pipes : 0;
        below->depth = sw_maxf(below->depth, own->depth + parent->at[2] - node->at[2]);
        parent->flags |= node->flags & SW_PROPPED;
        parent->radius = sw_maxf(parent->radius, node->radius);
    }
}

/* How far a small rotation moves a vector, to second order. */
static sw_vec swing(sw_vec turn, sw_vec v) {
    sw_vec first = sw_cross(turn, v);
    return sw_advance(first, sw_cross(turn, first), 0.5);
}

/* A beam bends by torque * length / radius^4. Old wood has set, and bends no further. */
static sw_vec bend_of(const sw_year *year, const sw_internode *node, const load *own) {
    const sw_internode *parent = &year->next->nodes[node->parent];
    sw_vec torque = {own->mass * parent->at[1] - own->moment[1], own->moment[0] - own->mass * parent->at[0], 0};
    double squared = (double)node->radius * node->radius, age = year->year - node->year;
    double compliance = COMPLIANCE * year->species->sag * (year->site->space.values ? 0.3 : 1);
    double stiffness = squared * squared * (1 + age * age / 900) + compliance * sw_length(torque) / MOST_CURVATURE;
    /* A limb comes to rest before it touches the ground. */
    double room = sw_saturate(sw_height_of(year->site, node->plant, sw_at(node)) - own->depth - 0.5);
    return sw_scale(torque, compliance * room * (node->path - parent->path) / stiffness);
}

/* Each bend carries all that is beyond it along. */
static void sag(const sw_year *year, load *loads) {
    sw_stand *stand = year->next;
    for (size_t i = 0; i < stand->node_count; i++) {
        const sw_internode *node = &stand->nodes[i];
        if (node->flags & SW_PROPPED) {
            continue;
        }
        const sw_internode *parent = &stand->nodes[node->parent];
        load *own = &loads[i], *below = &loads[node->parent];
        sw_vec turn = sw_load(below->turn, 0);
        if (own->pipes > LEAST_SAGGING_PIPES) {
            turn = sw_add(turn, bend_of(year, node, own));
            turn = sw_scale(turn, 1 / sw_most(1, 4 * sw_dot(turn, turn)));
        }
        sw_store(own->turn, 0, turn);
        sw_store(own->shift, 0,
                 sw_add(sw_load(below->shift, 0), swing(turn, sw_sub(sw_at(node), sw_at(parent)))));
    }
    for (size_t i = 0; i < stand->node_count; i++) {
        sw_store(stand->nodes[i].at, 0,
                 sw_add(sw_at(&stand->nodes[i]), sw_load(loads[i].shift, 0)));
    }
    for (size_t i = 0; i < stand->bud_count; i++) {
        sw_bud *bud = &stand->buds[i];
        sw_vec direction = sw_load(bud->direction, 0);
        sw_store(bud->direction, 0,
                 sw_add(direction, swing(sw_load(loads[bud->node].turn, 0), direction)));
    }
}

sw_status sw_thicken_and_sag(sw_year *year) {
    load *loads = sw_allocate_zeroed(year->next->node_count, sizeof(load));
    if (!loads) {
        return SW_OUT_OF_MEMORY;
    }
    thicken(year, loads);
    sag(year, loads);
    free(loads);
    return SW_OK;
}
