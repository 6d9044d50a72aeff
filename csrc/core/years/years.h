/* Trees that grow year by year from buds that compete for light, after Palubicki et al. 2009, with
 * a vigour for each bud in place of their shared resource. docs/years.md states the rule.
 *
 * A stand is never changed: each year makes a new one, so any year serves as a checkpoint. Lengths
 * are metres and Z is up. Only +, -, *, / and sqrt are used, so every platform gives the same bits.
 */
#ifndef SW_YEARS_H
#define SW_YEARS_H

#include "sampling/sampler.h"
#include "spatial/table.h"

/* Name, least and most. The Years stage's tooltips say what most do. Of the others, `pace` scales
 * every shoot, and `led_pace` once more those that a waypoint calls. A waypoint is reached by a bud
 * within `visit_distance`. Buds die where a cubic metre got over `most_shoots` internodes in the
 * last year, unless that is 0. `spread` is a radius here. */
#define SW_SPECIES_VALUES(X)                                                                       \
    X(shoot, 0.001, 10)                                                                            \
    X(pace, 0.01, 100)                                                                             \
    X(spread, 0, 1e6)                                                                              \
    X(visit_distance, 0, 1e6)                                                                      \
    X(led_pace, 0, 1e6)                                                                            \
    X(most_shoots, 0, 1e9)                                                                         \
    X(reach, 0.1, 1000)                                                                            \
    X(internode, 0.001, 10)                                                                        \
    X(branch_cosine, -1, 1)                                                                        \
    X(limb_cosine, -1, 1)                                                                          \
    X(buds_per_node, 1, 2)                                                                         \
    X(divergence_cosine, -1, 1)                                                                    \
    X(whorl, 0, 8)                                                                                 \
    X(whorl_cosine, -1, 1)                                                                         \
    X(flatness, 0, 1)                                                                              \
    X(branching, 0, 1)                                                                             \
    X(limb_vigour, 0, 1)                                                                           \
    X(side_vigour, 0, 1)                                                                           \
    X(acrotony, 0, 1)                                                                              \
    X(recovery, 0, 1)                                                                              \
    X(leader_years, 0, 10000)                                                                      \
    X(tip_loss, 0, 1)                                                                              \
    X(hold, 0, 2)                                                                                  \
    X(upward, -1, 2)                                                                               \
    X(weeping, 0, 4)                                                                               \
    X(phototropism, 0, 2)                                                                          \
    X(noise, 0, 2)                                                                                 \
    X(flat_top, 0, 1000)                                                                           \
    X(shade_limit, 0, 1)                                                                           \
    X(self_pruning, 0, 10)                                                                         \
    X(leaf_area, 0, 10)                                                                            \
    X(leaf_years, 1, 20)                                                                           \
    X(clear_height, 0, 1000)                                                                       \
    X(dead_years, 0, 100)                                                                          \
    X(sprouting, 0, 1)                                                                             \
    X(sag, 0, 100)                                                                                 \
    X(tip_radius, 1e-5, 1)                                                                         \
    X(exponent, 1.5, 4)                                                                            \
    X(ring_width, 0, 0.1)                                                                          \
    X(stems, 1, 50)                                                                                \
    X(splay, 0, 10)                                                                                \
    X(pruned_at, -1, 10000)                                                                        \
    X(cut_back, 0, 1)                                                                              \
    X(clipped, 0, 1)                                                                               \
    X(fill_years, 0, 10000)                                                                        \
    X(crown_base, -1e6, 1e6)                                                                       \
    X(light_x, -1, 1)                                                                              \
    X(light_y, -1, 1)                                                                              \
    X(light_z, -1, 1)                                                                              \
    X(tropism_x, -1e6, 1e6)                                                                        \
    X(tropism_y, -1e6, 1e6)                                                                        \
    X(tropism_z, -1e6, 1e6)                                                                        \
    X(max_nodes, 1, 5e7)

typedef struct {
#define SW_DECLARE(name, least, most) double name;
    SW_SPECIES_VALUES(SW_DECLARE)
#undef SW_DECLARE
} sw_species;

enum { SW_MAX_YEARS = 1000, SW_MAX_OBSTACLES = 8, SW_MAX_PLANTS = 1000 };

/* How much room there is to grow, from 0 to 1, on a lattice whose X varies fastest. */
typedef struct {
    const float *values;   /* NULL if there is room everywhere */
    const float *openings; /* with waypoints: the year from which each cell has its room */
    int32_t size[3];       /* at least 2 each */
    sw_vec origin;
    double spacing;
} sw_space;

/* An attractor on a route from a root into the crown. It calls from `year` on, once the one before
 * it has been reached. */
typedef struct {
    int32_t before; /* a lower index, or -1 */
    int32_t year;
    int32_t is_leafy; /* or else the route only passes it */
} sw_waypoint;

/* The wood that is there from the start: roots first, and then any drawn limbs. */
typedef struct {
    const float *positions;
    const int32_t *parents;
    const int32_t *years; /* in which each node appears; never before its parent */
    const int32_t *bare;
    int32_t count;
} sw_stock;

/* A tree that is grown apart, and shades this stand as an ellipsoid that grows with the years. */
typedef struct {
    float foot[3], height, radius;
    float planted, grown; /* the stand's ages at which it starts, and has its full size */
} sw_neighbour;

/* All that does not change over the years. It and its arrays must outlive its stands. */
typedef struct {
    sw_species species;
    /* Where given, these take the place of the species' values. */
    sw_table shoots, limb_cosines, branch_cosines, tropisms;
    uint64_t seed;
    sw_stock stock;
    const int32_t *groups; /* by root: plants shade each other only within a group */
    int32_t plant_count;   /* groups are numbered below this too */
    const float *attractors;
    /* By attractor. If NULL, the crown is instead enlarged about the trunk's top, year by year. */
    const sw_waypoint *waypoints;
    int32_t attractor_count;
    sw_space space;
    const sw_sampler *obstacles[SW_MAX_OBSTACLES];
    double clearances[SW_MAX_OBSTACLES];
    int obstacle_count;
    const sw_neighbour *neighbours;
    int32_t neighbour_count;
} sw_site;

enum {
    SW_STARTS_BRANCH = 1,
    SW_DRAWN = 2,
    SW_PROPPED = 4,    /* it or its branches are near an obstacle, so it does not sag */
    SW_HOLDS_SHED = 8, /* recorded shed wood grew from it */
    SW_WOUNDED = 16,
};

/* A node, with the internode that leads to it. */
typedef struct {
    float at[3];
    float length, path;  /* path: along the wood, from the root */
    float radius, rings; /* rings: the part of it that the pipe model does not give */
    float pipes;         /* the tips that it is thick enough to supply */
    float lost;          /* the tips of shed branches that still count toward its thickness */
    int32_t parent, id;
    uint32_t key;       /* for its random numbers */
    int16_t year, died; /* died is -1 while it lives */
    uint16_t plant;
    uint8_t order, flags;
    int8_t to_light[3];
    uint8_t light, moment; /* out of 255: the light at it, and when in its year it grew */
} sw_internode;

/* A node that fell in the last year. Its parent may have fallen too, or may fall later. */
typedef struct {
    int32_t id, parent_id;
    float segment[3];
    float radius, time;
} sw_shed_node;

typedef struct sw_bud sw_bud;

/* Of all the wood that a plant has had, where it grew. */
typedef struct {
    sw_bounds bounds;
    float longest_path;
} sw_plant_size;

typedef struct {
    const sw_site *site;
    int32_t age;
    sw_internode *nodes; /* parents first; the stock's nodes keep their indices */
    sw_bud *buds;
    sw_shed_node *shed;
    sw_plant_size *sizes;
    uint8_t *is_visited; /* by attractor */
    size_t node_count, bud_count, shed_count;
    size_t node_capacity, bud_capacity, shed_capacity;
    int32_t next_id;
    bool met_cap;
} sw_stand;

/* Release the new stand afterwards, whatever the status. */
sw_status sw_stand_start(sw_stand *stand, const sw_site *site);
sw_status sw_stand_next(sw_stand *next, const sw_stand *stand);
void sw_stand_release(sw_stand *stand);
size_t sw_stand_bytes(const sw_stand *stand);

#endif
