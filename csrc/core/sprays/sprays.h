/* A spray is a largest subtree whose longest path is under a length. docs/sprays.md has the method.
 * Only +, -, *, / and sqrt are used, so every platform gives the same bits. */
#ifndef SW_SPRAYS_H
#define SW_SPRAYS_H

#include "base/base.h"

enum { SW_SPRAY_FEATURES = 10 };

/* By node. Every parent is -1 or a lower index. */
typedef struct {
    const int32_t *parents;
    const float *positions, *radii;
    const float *dead;       /* above 0 on dead wood */
    const uint8_t *is_fixed; /* neither it nor the wood that carries it is in a spray */
    int32_t count;
    double length;
} sw_spray_input;

/* Writes each node's spray, or -1, and returns how many there are. `reaches` is scratch, by node.
 * Sprays are numbered in the order of their first nodes. */
int32_t sw_find_sprays(const sw_spray_input *input, float *reaches, int32_t *owners);

/* By spray. */
typedef struct {
    int32_t *firsts;
    float *rotations; /* Y leads from its base to its wood's centroid, and X is about level */
    float *sizes;     /* the root-mean-square distance of its wood from its base, plus a margin */
    float *lengths;   /* of all its wood */
    float *features;  /* SW_SPRAY_FEATURES each: like sprays are near in these */
    int32_t count;
} sw_spray_measures;

sw_status sw_measure_sprays(const sw_spray_input *input, const int32_t *owners,
                            sw_spray_measures sprays);

#endif
