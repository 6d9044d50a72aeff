/* An append-only spatial index of nodes: a few k-d trees over runs of them, each at
 * least twice as long as the next, so a node is indexed again only log(n) times. */
#ifndef SW_NODE_INDEX_H
#define SW_NODE_INDEX_H

#include "colonize/colony.h"

enum { SW_MAX_RUNS = 33 };

typedef struct {
    sw_attractor_tree trees[SW_MAX_RUNS];
    int32_t ends[SW_MAX_RUNS + 1]; /* run i is the nodes from ends[i] up to ends[i + 1] */
    int run_count;
} sw_node_index;

/* Release the tree afterwards, whatever the status. */
sw_status sw_tree_of_nodes(sw_attractor_tree *tree, const sw_node *nodes, size_t count);

/* Adds any of the first `count` nodes that are not yet indexed. The index starts zeroed. */
sw_status sw_index_nodes(sw_node_index *index, const sw_node *nodes, int32_t count);
void sw_node_index_release(sw_node_index *index);

/* Whether some node is nearer to both `a` and `b` than they are to each other. */
bool sw_has_node_between(const sw_node_index *index, const float *a, const float *b);

#endif
