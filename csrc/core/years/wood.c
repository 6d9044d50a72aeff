/* What becomes of wood: dead wood falls, and living wood thickens and sags. */
#include "base/power.h"
#include "years/year.h"

/* The share of a dead branch's tips that still counts toward the thickness of the wood below. */
#define KEPT_SHARE 0.3
/* Shed wood is recorded if a metre of it, for each this many nodes of the stand, lay beyond. */
#define NODES_PER_RECORDED_METRE 150000.0
#define SEEDLING_PIPES 500.0f
/* A year's bend for a unit of torque * length / radius^4, and the most for a metre. */
#define COMPLIANCE 3e-7
#define MOST_CURVATURE 0.06
/* Sag is worked out once in this many years, since it is the costliest step. */
#define SAG_INTERVAL 3
/* Radians at a time, beyond which a turn is no longer small. */
#define MOST_TURN 0.3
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
        const sw_light_sample *sample = &year->samples[own->sample];
        node->light = (uint8_t)(255 * sample->light);
        for (int axis = 0; axis < 3; axis++) {
            node->to_light[axis] = (int8_t)(127 * sample->to_light[axis]);
        }
    }
    node->died = (int16_t)(own->dies ? year->year : node->died);
    if (node->flags & SW_DRAWN || sw_sprouts(year, node)) {
        year->sprouting[year->sprouting_count++] = own->index;
    }
}

sw_status sw_shed_wood(sw_year *year) {
    const sw_stand *old = year->old;
    sw_stand *next = year->next;
    next->node_capacity = old->node_count + old->node_count / 2;
    next->nodes = sw_allocate_large(next->node_capacity, sizeof(sw_internode));
    if (!next->nodes) {
        return SW_OUT_OF_MEMORY;
    }
    next->node_count = 0;
    double least_recorded = (double)old->node_count / NODES_PER_RECORDED_METRE;
    for (size_t i = 0; i < old->node_count; i++) {
        const sw_internode *node = &old->nodes[i];
        sw_branch_state *own = &year->branches[i];
        SW_PREFETCH(node + SW_LOOK_AHEAD);
        if (node->flags & SW_DRAWN) {
            keep(year, i);
            continue;
        }
        sw_judge_branch(year, i);
        int32_t above = year->branches[node->parent].index;
        SW_ASSERT(above < (int32_t)next->node_count);
        sw_internode *parent = above < 0 ? NULL : &next->nodes[above];
        int died = own->dies ? year->year : node->died;
        if (parent && parent->died < 0 && node->died < 0 && (own->dies || own->is_cut)) {
            parent->lost += (float)KEPT_SHARE * node->pipes;
            if (own->is_cut && !(parent->flags & SW_WOUNDED)) {
                bool is_listed = parent->flags & SW_DRAWN || sw_sprouts(year, parent);
                year->sprouting[year->sprouting_count] = above;
                year->sprouting_count += !is_listed;
                parent->flags |= SW_WOUNDED;
            }
        }
        if (parent && !own->is_cut && !(died >= 0 && has_fallen(year, node, died))) {
            keep(year, i);
            continue;
        }
        own->index = -1;
        if (own->beyond & SW_HAS_SHED ||
            own->extent - node->path + node->length >= least_recorded) {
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

/* First sums over a node and all beyond it, in which a mass is radius^2 * length. Once those are
 * used, this year's sag takes their place: a rotation vector, and a displacement. */
typedef union {
    struct {
        float mass, moment[2];
        float drop; /* from the plant's top to the lowest point */
        bool is_propped;
    };
    struct {
        float turn[3], shift[3];
    };
} load;

static void thicken_node(const sw_year *year, sw_internode *node, float pipes) {
    const sw_species *species = year->species;
    if (pipes > node->pipes) {
        node->pipes = pipes;
        double radius =
            species->tip_radius * (pipes > 1 ? sw_power(pipes, 1 / species->exponent) : 1);
        node->radius = sw_maxf(node->radius, (float)radius + node->rings);
    }
    /* Wood adds a ring even in a year in which its crown does not grow. A twig adds almost none,
     * and a seedling little. */
    float trunk = sw_maxf(year->next->nodes[node->plant].pipes, node->pipes) + SEEDLING_PIPES;
    float ring = (float)species->ring_width * sqrtf((node->pipes - 1) / trunk);
    node->rings += ring;
    node->radius += ring;
}

static void thicken(const sw_year *year, float *pipes) {
    sw_stand *stand = year->next;
    for (size_t i = stand->node_count; i-- > 0;) {
        sw_internode *node = &stand->nodes[i];
        SW_PREFETCH(&stand->nodes[i < SW_LOOK_AHEAD ? 0 : i - SW_LOOK_AHEAD]);
        if (node->died < 0 && node->year <= year->year) {
            float own = sw_maxf(pipes[i], 1) + node->lost;
            thicken_node(year, node, own);
            pipes[node->parent < 0 ? i : (size_t)node->parent] += own;
        }
    }
}

static void weigh(sw_stand *stand, load *loads) {
    for (size_t i = stand->node_count; i-- > (size_t)stand->site->plant_count;) {
        const sw_internode *node = &stand->nodes[i];
        SW_PREFETCH(&stand->nodes[i < SW_LOOK_AHEAD ? 0 : i - SW_LOOK_AHEAD]);
        load *own = &loads[i], *below = &loads[node->parent];
        float mass = node->radius * node->radius * node->length;
        own->mass += mass;
        below->mass += own->mass;
        for (int axis = 0; axis < 2; axis++) {
            own->moment[axis] += mass * node->at[axis];
            below->moment[axis] += own->moment[axis];
        }
        float drop = own->drop =
            sw_maxf(own->drop, stand->sizes[node->plant].bounds.high[2] - node->at[2]);
        below->drop = sw_maxf(below->drop, drop);
        below->is_propped |= own->is_propped |= (node->flags & SW_PROPPED) != 0;
    }
}

/* How far a small rotation moves a vector, to second order. */
static sw_vec swing(sw_vec turn, sw_vec v) {
    sw_vec first = sw_cross(turn, v);
    return sw_advance(first, sw_cross(turn, first), 0.5);
}

/* A beam bends by torque * length / radius^4. Old wood has set, and bends no further. */
static sw_vec bend_of(const sw_year *year, const sw_internode *node, const load *own, sw_vec base) {
    sw_vec torque = {own->mass * base.y - own->moment[1], own->moment[0] - own->mass * base.x, 0};
    double squared = (double)node->radius * node->radius, age = year->year - node->year;
    double compliance =
        SAG_INTERVAL * COMPLIANCE * year->species->sag * (year->site->space.values ? 0.3 : 1);
    double stiffness = squared * squared * (1 + age * age * (1.0 / 900)) +
                       compliance * sw_length(torque) * (1 / (SAG_INTERVAL * MOST_CURVATURE));
    /* A limb comes to rest before it touches the ground. */
    double room = sw_saturate(sw_height_of(year->site, node->plant,
                                           sw_load(year->next->sizes[node->plant].bounds.high, 0)) -
                              own->drop - 0.5);
    return sw_scale(torque, compliance * room * node->length / stiffness);
}

static void sag_node(const sw_year *year, sw_internode *node, load *own, const load *below) {
    sw_vec turn = sw_load(below->turn, 0), shift = sw_load(below->shift, 0);
    sw_vec base = sw_sub(sw_at(&year->next->nodes[node->parent]), shift);
    if (node->pipes > LEAST_SAGGING_PIPES && sw_dot(turn, turn) < MOST_TURN * MOST_TURN) {
        turn = sw_add(turn, bend_of(year, node, own, base));
    }
    shift = sw_add(shift, swing(turn, sw_sub(sw_at(node), base)));
    sw_store(own->turn, 0, turn);
    sw_store(own->shift, 0, shift);
    sw_store(node->at, 0, sw_add(sw_at(node), shift));
}

/* Each bend carries all that is beyond it along. */
static void sag(const sw_year *year, load *loads) {
    sw_stand *stand = year->next;
    for (size_t i = 0; i < stand->node_count; i++) {
        sw_internode *node = &stand->nodes[i];
        SW_PREFETCH(node + SW_LOOK_AHEAD);
        if (node->parent < 0 || loads[i].is_propped) {
            loads[i] = (load){.shift = {0}};
        } else {
            sag_node(year, node, &loads[i], &loads[node->parent]);
        }
    }
    for (size_t i = 0; i < stand->bud_count; i++) {
        sw_bud *bud = &stand->buds[i];
        sw_vec direction = sw_load(bud->direction, 0);
        sw_store(bud->direction, 0,
                 sw_add(direction, swing(sw_load(loads[bud->node].turn, 0), direction)));
    }
}

sw_status sw_thicken_and_sag(sw_year *year) {
    bool sags = year->year % SAG_INTERVAL == SAG_INTERVAL - 1 && year->species->sag > 0;
    float *pipes = sw_allocate_zeroed(year->next->node_count, sizeof(float));
    load *loads = sw_allocate_zeroed(sags ? year->next->node_count : 0, sizeof(load));
    sw_status status = pipes && loads ? SW_OK : SW_OUT_OF_MEMORY;
    if (!status) {
        thicken(year, pipes);
    }
    if (!status && sags) {
        weigh(year->next, loads);
        sag(year, loads);
    }
    free(pipes);
    free(loads);
    return status;
}
