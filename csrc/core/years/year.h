/* What the steps of one year share. They run in the order in which they are declared. */
#ifndef SW_YEAR_H
#define SW_YEAR_H

#include "base/hints.h"
#include "base/random.h"
#include "years/years.h"

typedef enum { SW_SIDE_BUD, SW_TERMINAL_BUD, SW_LEADER_BUD } sw_bud_kind;

struct sw_bud {
    float direction[3];
    float heading[3]; /* the long-run direction of its axis */
    float across[3];  /* toward its last side bud */
    float vigour;
    int32_t node;
    uint32_t key;
    uint8_t order, kind;
};

/* A bud in this year. */
typedef struct {
    float call[3]; /* the sum of unit vectors to the attractors that call it */
    float fork[3]; /* toward a waypoint that it cannot turn to, or zero */
    int32_t callers;
    float light, room;
    bool is_near; /* to an attractor */
    bool waits;   /* at the end of a route, for its next waypoint's year */
    bool grows;
} sw_prospect;

/* A cell of the light grid that holds living wood. */
typedef struct {
    float light, to_light[3];
    float shoots; /* last year's internodes in a cubic metre round it */
} sw_light_sample;

/* A node of the old stand in this year. The sums are over it and all beyond it. */
typedef struct {
    int32_t sample; /* only if it lives */
    int32_t index;  /* in the new stand, or -1 */
    float light_sum, length_sum, tips, favour;
    float extent; /* the longest path beyond it, dead wood included */
    uint8_t beyond;
    bool dies, is_cut;
} sw_branch_state;

/* What there is at a node or beyond it. */
enum { SW_HAS_BUDS = 1, SW_IS_CALLED = 2, SW_HAS_ROOM = 4, SW_HAS_SHED = 8, SW_HAS_DRAWING = 16 };

/* The passes over the nodes wait on memory, so each asks for the node this many ahead. */
enum { SW_LOOK_AHEAD = 24 };

typedef struct {
    const sw_site *site;
    const sw_species *species;
    const sw_stand *old;
    sw_stand *next;
    int32_t year;
    double crown_share; /* of its full size */
    sw_branch_state *branches;
    sw_prospect *prospects;
    sw_light_sample *samples;
    int32_t *sprouting; /* the nodes of the new stand that make shoots without a bud */
    size_t sprouting_count;
} sw_year;

sw_status sw_cast_light(sw_year *year);
sw_status sw_call_buds(sw_year *year);
void sw_judge_buds(sw_year *year);
void sw_sum_branches(sw_year *year);
sw_status sw_shed_wood(sw_year *year); /* judges each branch, and picks the sprouting nodes */
sw_status sw_extend_shoots(sw_year *year);
sw_status sw_thicken_and_sag(sw_year *year);

void sw_judge_branch(sw_year *year, size_t index);
bool sw_sprouts(const sw_year *year, const sw_internode *node);

/* From 0 to 1, in the crown as large as it is in this year. */
double sw_room_at(const sw_year *year, int plant, sw_vec at);
double sw_crown_share(const sw_site *site, int32_t year);

typedef enum {
    SW_DRAW_GRID,
    SW_DRAW_FATE,
    SW_DRAW_BRANCH,
    SW_DRAW_SHOOT,
    SW_DRAW_WAKE,
    SW_DRAW_SPROUT,
    SW_DRAW_KINDS,
} sw_draw;

/* A stream for one bud or node in this year, so that no result depends on the order of work. */
static inline sw_random sw_draws(const sw_year *year, uint32_t key, sw_draw purpose) {
    uint64_t occasion = (uint64_t)year->year * SW_DRAW_KINDS + purpose;
    return sw_random_for(year->site->seed, occasion << 32 | key);
}

static inline double sw_least(double a, double b) { return a < b ? a : b; }
static inline double sw_most(double a, double b) { return a > b ? a : b; }
static inline double sw_saturate(double value) { return sw_least(sw_most(value, 0), 1); }

static inline sw_vec sw_at(const sw_internode *node) { return sw_load(node->at, 0); }

/* Drawn limbs are in the stand before their year. */
static inline bool sw_is_alive(const sw_year *year, const sw_internode *node) {
    return node->died < 0 && (node->year < year->year || node->parent < 0);
}

static inline bool sw_has_leaves(const sw_year *year, const sw_internode *node) {
    return year->year - node->year <= year->species->leaf_years;
}

static inline double sw_height_of(const sw_site *site, int plant, sw_vec at) {
    return at.z - site->stock.positions[3 * (size_t)plant + 2];
}

/* The farther water must travel, or a limb must carry its load, the shorter the shoots are, and the
 * sooner they die back. */
static inline double sw_supply(const sw_year *year, const sw_internode *node) {
    double supply = 1 - node->path / year->species->reach;
    if (year->species->spread > 0) {
        sw_vec out = sw_sub(sw_at(node), sw_load(year->site->stock.positions, node->plant));
        double share = sqrt(out.x * out.x + out.y * out.y) / year->species->spread;
        supply = sw_least(supply, 3 * (1 - share));
    }
    return supply;
}

static inline double sw_plant_height(const sw_year *year, int plant) {
    return sw_height_of(year->site, plant, sw_load(year->old->sizes[plant].bounds.high, 0));
}

static inline void sw_include(sw_plant_size *size, const sw_internode *node) {
    for (int axis = 0; axis < 3; axis++) {
        size->bounds.low[axis] = sw_minf(size->bounds.low[axis], node->at[axis]);
        size->bounds.high[axis] = sw_maxf(size->bounds.high[axis], node->at[axis]);
    }
    size->longest_path = sw_maxf(size->longest_path, node->path);
}

/* Below this, the trunk keeps no branches. It rises with the tree. */
static inline double sw_crown_base(const sw_year *year, int plant) {
    return sw_least(year->species->clear_height, 0.6 * sw_plant_height(year, plant));
}

#endif
