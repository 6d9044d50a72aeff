/* A binary tree that grows by passing a resource (`feed` per tick) from its root to its tips, after
 * Nick McDonald's transport-oriented growth. docs/growth.md states the rule. Each tick depends only
 * on earlier ones, so a younger tree is a prefix of an older one. */
#ifndef SW_FLOW_H
#define SW_FLOW_H

#include "base/base.h"

/* How much of the incoming resource a fork keeps. */
typedef enum { SW_KEEP_BALANCED, SW_KEEP_PROPORTIONAL, SW_KEEP_FIXED } sw_flow_share;

typedef struct {
    sw_flow_share share;
    double feed, fixed_share, ratio;
    double split_length, split_decay;
    double spread, avoidance;
    int32_t canopy_levels, max_branches;
    uint64_t seed;
} sw_flow_settings;

typedef struct {
    double length, area;
    sw_vec start, direction; /* a fork never lengthens, so a start is fixed */
    int32_t parent, child;   /* children are child and child + 1; 0 at a tip */
    int32_t depth, birth;
} sw_branch;

typedef struct {
    int32_t branch;
    double amount;
} sw_portion;

/* Zero all but the settings, then advance it; release it whatever the status. */
typedef struct {
    sw_flow_settings settings;
    sw_branch *branches;
    sw_portion *stack;
    size_t capacity, stack_capacity;
    int32_t count, tick;
    double dropped;
    bool met_cap;
} sw_flow;

/* Runs up to tick `last`, and returns sooner once about `effort` branches have been visited. */
sw_status sw_flow_advance(sw_flow *flow, int32_t last, int64_t effort);
void sw_flow_release(sw_flow *flow);

#endif
