/* Prescans the next chunks of a sequence on all cores, and gives the player what is left of each.
 *
 * The player waits meanwhile, so nothing else touches the catalog. Batches start small and double,
 * so that little is wasted if the player soon leaves off. */
#ifndef ETCH_READ_ETCH_PRESCAN_BATCH_H
#define ETCH_READ_ETCH_PRESCAN_BATCH_H

#include "read/etch/play/replay.h"

struct prescan_batch;

/* Once the sites are read. */
struct prescan_batch *prescan_batch_create(struct replay *replay);
/* In place of chunk_records_load(), for the sequence's chunk at `place`. False if the chunk must be
 * played whole. */
bool prescan_batch_load(struct prescan_batch *batch, struct sequence_reader *sequence,
                        const struct block_place *place);
/* Also tells the catalog where the spans that it met begin in the source. */
void prescan_batch_free(struct prescan_batch *batch);

#endif
