#include "report/thinning/blocks.h"

static growing_blocks *growing_of(struct blocks *blocks, track_id track) {
    VECTOR_EXTEND(&blocks->growing, (size_t)track + 1);
    return &blocks->growing.items[track];
}

static struct block *block_for(struct blocks *blocks, const struct span *span) {
    growing_blocks *growing = growing_of(blocks, span->track);
    VECTOR_EXTEND(growing, (size_t)span->depth + 1);
    uint32_t *number = &growing->items[span->depth];
    struct block *block = *number ? &blocks->list.items[*number - 1] : NULL;
    if (block && span->start_ns >= block->end_ns && block->count < UINT32_MAX &&
        span->start_ns + span->duration_ns - block->start_ns <= blocks->max_width_ns) {
        return block;
    }
    struct block first = {span->track, span->depth, span->start_ns, .longest_ns = -1};
    VECTOR_PUSH(&blocks->list, first);
    *number = (uint32_t)blocks->list.count;
    return VECTOR_LAST(&blocks->list);
}

void blocks_add(struct blocks *blocks, const struct span *span) {
    struct block *block = block_for(blocks, span);
    block->end_ns = span->start_ns + span->duration_ns;
    block->busy_ns += span->duration_ns;
    block->count++;
    if (span->duration_ns > block->longest_ns) {
        block->longest_ns = span->duration_ns;
        block->self_ns = span->self_ns;
        block->name = span->name;
        block->category = span->category;
        block->is_instant = span->flags & SPAN_INSTANT;
        block->has_values = span->args.count > 0;
    }
}

void blocks_break(struct blocks *blocks, const struct span *span) {
    growing_blocks *growing = growing_of(blocks, span->track);
    if (growing->count > span->depth) {
        growing->count = span->depth;
    }
}

void blocks_free(struct blocks *blocks) {
    for (size_t track = 0; track < blocks->growing.count; track++) {
        VECTOR_FREE(&blocks->growing.items[track]);
    }
    VECTOR_FREE(&blocks->growing);
    VECTOR_FREE(&blocks->list);
}
