/* Finds the rows of an index that last until some time, without visiting the others: a tree that
 * holds the latest end of each run of rows. */
#ifndef ETCH_ANALYZE_SQL_LOOKUP_END_TREE_H
#define ETCH_ANALYZE_SQL_LOOKUP_END_TREE_H

#include "analyze/sql/schema.h"

enum {
    END_TREE_MOST_LEVELS = 9
};

/* Level 0 has each row's end, and each further level the latest of 16 in the one below. */
struct end_tree {
    int64_t *levels[END_TREE_MOST_LEVELS];
    size_t level_count;
};

/* Takes over `ends_ns`, which has an end for each place in the index. */
void end_tree_build(struct end_tree *tree, int64_t *ends_ns, size_t count);
/* Appends, in order, the items at the places from `first` up to `end` that last until the time. */
void end_tree_find(const struct end_tree *tree, const uint32_t *index, size_t first, size_t end,
                   int64_t time_ns, sql_item_vector *found);
void end_tree_free(struct end_tree *tree);

#endif
