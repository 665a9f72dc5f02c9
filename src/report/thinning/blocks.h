/* The spans that were not kept, merged with their neighbours of the same track and depth. */
#ifndef ETCH_REPORT_THINNING_BLOCKS_H
#define ETCH_REPORT_THINNING_BLOCKS_H

#include "base/vector.h"
#include "model/types/sink.h"

/* No kept span of its track and depth lies inside a block. */
struct block {
    track_id track;
    uint32_t depth;
    int64_t start_ns;
    int64_t end_ns;
    int64_t busy_ns; /* the sum of its members' durations */
    uint32_t count;

    /* Of its longest member. */
    int64_t longest_ns;
    int64_t self_ns;
    string_id name;
    string_id category;
    bool is_instant;
    bool has_values;
};

/* By depth: one more than the index of the block that takes more members, or 0. */
typedef VECTOR(uint32_t) growing_blocks;

/* Start with `{.max_width_ns = width}`. */
struct blocks {
    int64_t max_width_ns;
    VECTOR(struct block) list;
    VECTOR(growing_blocks) growing; /* by track */
};

/* The span has ended. */
void blocks_add(struct blocks *blocks, const struct span *span);
/* A span was kept: no block at its depth or below reaches past it. */
void blocks_break(struct blocks *blocks, const struct span *span);
void blocks_free(struct blocks *blocks);

#endif
