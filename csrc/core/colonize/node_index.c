#include "colonize/node_index.h"

#include "spatial/neighbours.h"

sw_status sw_tree_of_nodes(sw_attractor_tree *tree, const sw_node *nodes, size_t count) {
    *tree = (sw_attractor_tree){0};
    float *points = sw_allocate(count, 3 * sizeof(float));
    if (!points) {
        return SW_OUT_OF_MEMORY;
    }
    for (size_t i = 0; i < count; i++) {
        sw_store(points, i, sw_node_position(nodes[i]));
    }
    sw_status status = sw_tree_build(tree, points, (int32_t)count, NULL, 0);
    free(points);
    return status;
}

sw_status sw_index_nodes(sw_node_index *index, const sw_node *nodes, int32_t count) {
    int32_t *ends = index->ends;
    int run = index->run_count;
    if (count == ends[run]) {
        return SW_OK;
    }
    while (run > 0 && (ends[run] - ends[run - 1]) / 2 < count - ends[run]) {
        sw_tree_release(&index->trees[--run]);
    }
    index->run_count = run;
    ends[++index->run_count] = count;
    return sw_tree_of_nodes(&index->trees[run], nodes + ends[run], (size_t)(count - ends[run]));
}

void sw_node_index_release(sw_node_index *index) {
    while (index->run_count > 0) {
        sw_tree_release(&index->trees[--index->run_count]);
    }
}

bool sw_has_node_between(const sw_node_index *index, const float *a, const float *b) {
    for (int run = index->run_count - 1; run >= 0; run--) {
        if (sw_tree_has_between(&index->trees[run], a, b)) {
            return true;
        }
    }
    return false;
}
