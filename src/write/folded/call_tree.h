/* Where a trace's time went, as a tree: paths of nested spans, and under each path the stacks that
 * were sampled in it.
 *
 * A path of spans is as wide as its spans' exact time, with samples or without. Its samples divide
 * its self time, and are scaled down if they add up to more. Samples outside every span hang from
 * the root if they were on the CPU, and are left out if not, since that is idle time. Async spans
 * are on no thread's stack, and are left out. */
#ifndef ETCH_WRITE_FOLDED_CALL_TREE_H
#define ETCH_WRITE_FOLDED_CALL_TREE_H

#include "model/table/trace.h"

enum {
    /* Each line of output repeats its whole stack, so without a limit it grows with depth squared.
     * What is deeper is charged to the node at this depth. */
    CALL_TREE_MOST_DEPTH = 1000
};

struct call_node {
    uint32_t parent; /* an earlier node, or NONE */
    uint32_t depth;  /* 1 for a root */
    string_id name;
    int64_t self_ns; /* in no child */
};

struct call_tree {
    VECTOR(struct call_node) nodes;
    uint64_t too_deep_count;
    struct map index; /* by parent and name */
};

/* `tree` starts zeroed. */
void call_tree_build(struct call_tree *tree, const struct trace *trace);
void call_tree_free(struct call_tree *tree);

#endif
