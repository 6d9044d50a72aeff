#include "sprays/clusters.h"

enum { ROUNDS = 8 };

/* By feature and then by cluster, so that the distances to all of them are vectorized. */
typedef struct {
    float at[SW_MOST_FEATURES][SW_MOST_CLUSTERS];
} centres;

static const float *row_of(const sw_cluster_input *input, int32_t item) {
    return input->features + (size_t)item * (size_t)input->width;
}

static void move_to(centres *own, int32_t cluster, const sw_cluster_input *input, int32_t item) {
    for (int32_t i = 0; i < input->width; i++) {
        own->at[i][cluster] = row_of(input, item)[i];
    }
}

static int32_t nearest(const centres *own, const sw_cluster_input *input, int32_t item,
                       float *least) {
    float squares[SW_MOST_CLUSTERS];
    const int32_t count = input->clusters;
    for (int32_t k = 0; k < count; k++) {
        squares[k] = 0;
    }
    for (int32_t i = 0; i < input->width; i++) {
        const float value = row_of(input, item)[i];
        for (int32_t k = 0; k < count; k++) {
            squares[k] += (own->at[i][k] - value) * (own->at[i][k] - value);
        }
    }
    int32_t best = 0;
    *least = INFINITY;
    for (int32_t k = 0; k < count; k++) {
        best = squares[k] < *least ? k : best;
        *least = sw_minf(squares[k], *least);
    }
    return best;
}

static void move_to_means(centres *own, const sw_cluster_input *input) {
    centres sums = {{{0}}};
    float totals[SW_MOST_CLUSTERS] = {0}, square;
    for (int32_t item = 0; item < input->fitted; item++) {
        int32_t k = nearest(own, input, item, &square);
        totals[k] += input->weights[item];
        for (int32_t i = 0; i < input->width; i++) {
            sums.at[i][k] += input->weights[item] * row_of(input, item)[i];
        }
    }
    for (int32_t i = 0; i < input->width; i++) {
        for (int32_t k = 0; k < input->clusters; k++) {
            own->at[i][k] = totals[k] > 0 ? sums.at[i][k] / totals[k] : own->at[i][k];
        }
    }
}

void sw_cluster(const sw_cluster_input *input, int32_t *models) {
    SW_ASSERT(input->clusters <= input->fitted && input->fitted <= input->count);
    centres own = {{{0}}};
    int32_t medoids[SW_MOST_CLUSTERS] = {0};
    float least[SW_MOST_CLUSTERS] = {0}, square;
    for (int32_t k = 0; k < input->clusters; k++) {
        move_to(&own, k, input, k);
        medoids[k] = k;
        least[k] = INFINITY;
    }
    for (int round = 0; round < ROUNDS; round++) {
        move_to_means(&own, input);
    }
    for (int32_t item = 0; item < input->count; item++) {
        int32_t k = nearest(&own, input, item, &square);
        medoids[k] = square < least[k] ? item : medoids[k];
        least[k] = sw_minf(square, least[k]);
    }
    for (int32_t k = 0; k < input->clusters; k++) {
        move_to(&own, k, input, medoids[k]);
    }
    for (int32_t item = 0; item < input->count; item++) {
        models[item] = medoids[nearest(&own, input, item, &square)];
    }
}
