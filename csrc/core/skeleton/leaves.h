/* Places and turns leaves. Each depends only on its own key and its twig, so it stays put when
 * other leaves come and go. A leaf's blade points along its +Y, and its upper side faces +Z. */
#ifndef SW_LEAVES_H
#define SW_LEAVES_H

#include "base/base.h"

typedef struct {
    double spread;    /* how far back along the twig a leaf may sit */
    double splay;     /* radians between the twig and the blade */
    double hang;      /* how strongly gravity pulls on the blade */
    double jitter;    /* how far the upper side strays from the light */
    bool faces_light; /* if not, the upper side faces the twig */
    sw_vec light, crown_centre;
    double cloud; /* the radius of the ball round its seat that a leaf floats in */
    uint64_t seed;
} sw_leaf_settings;

typedef struct {
    const int32_t *parents;
    const float *positions;
    const int32_t *bare;  /* nonzero where a leaf may not sit */
    const float *normals; /* of the surface that each node lies on; or NULL */
    /* Toward the light at each node; or NULL. With it, each leaf keeps to its own segment. */
    const float *lights;
} sw_twigs;

enum { SW_LEAF_DRAWS = 3 };

/* All by leaf. */
typedef struct {
    const int32_t *keys, *ranks; /* the twig's id, and the leaf's number on it */
    int32_t *nodes;              /* in: the twig's end; out: the end of the leaf's segment */
    float *positions;
    float *rotations; /* quaternions, w first */
    float *draws;     /* SW_LEAF_DRAWS numbers in [0, 1), for the caller to vary leaves by */
    int32_t count;
} sw_leaves;

void sw_place_leaves(const sw_leaf_settings *settings, const sw_twigs *twigs, sw_leaves leaves);

#endif
