/* Chooses the chunks that a window needs, so that the others are never read.
 *
 * Every chunk lists its thread's open spans, so a sequence can be taken up anywhere. Headers alone
 * tell most of what is needed: the chunks that touch the window, each sequence's first and last,
 * and those whose flags say that they may bear on the window. The rest depends on the open spans: a
 * selected span needs the chunks with its begin and end, and perhaps all those between. */
#ifndef ETCH_READ_ETCH_CHUNK_CHOICE_H
#define ETCH_READ_ETCH_CHUNK_CHOICE_H

#include "read/etch/play/replay.h"

struct chunk_choice;

/* NULL if every chunk is needed. It narrows replay->async_times. */
struct chunk_choice *chunk_choice_create(struct replay *replay);
/* The chunk that the sequence is to play next, now that it has finished the one before its
 * next_chunk; or end_of_chunks. */
const struct block_place *chunk_choice_next(struct chunk_choice *choice,
                                            struct sequence_reader *sequence);
void chunk_choice_free(struct chunk_choice *choice);

#endif
