#include "analyze/sql/lookup/end_tree.h"

enum {
    FANOUT_BITS = 4,
    FANOUT = 1 << FANOUT_BITS
};

void end_tree_build(struct end_tree *tree, int64_t *ends_ns, size_t count) {
    *tree = (struct end_tree){{ends_ns}, 1};
    while (count > 1) {
        const int64_t *below = tree->levels[tree->level_count - 1];
        int64_t *level = memory_resize(NULL, (count + FANOUT - 1) / FANOUT, sizeof *level);
        for (size_t i = 0; i < count; i++) {
            if (i % FANOUT == 0 || below[i] > level[i / FANOUT]) {
                level[i / FANOUT] = below[i];
            }
        }
        tree->levels[tree->level_count++] = level;
        count = (count + FANOUT - 1) / FANOUT;
    }
}

void end_tree_find(const struct end_tree *tree, const uint32_t *index, size_t first, size_t end,
                   int64_t time_ns, sql_item_vector *found) {
    for (size_t place = first; place < end;) {
        if (tree->levels[0][place] >= time_ns) {
            VECTOR_PUSH(found, index[place]);
            place++;
            continue;
        }
        /* Passes over the largest run around this place in which every row ends earlier. */
        size_t level = 0;
        while (level + 1 < tree->level_count &&
               tree->levels[level + 1][place >> (level + 1) * FANOUT_BITS] < time_ns) {
            level++;
        }
        place = ((place >> level * FANOUT_BITS) + 1) << level * FANOUT_BITS;
    }
}

void end_tree_free(struct end_tree *tree) {
    for (size_t i = 0; i < tree->level_count; i++) {
        memory_free(tree->levels[i]);
    }
}
