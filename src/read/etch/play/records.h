/* Turns a chunk's records into events. */
#ifndef ETCH_READ_ETCH_RECORDS_H
#define ETCH_READ_ETCH_RECORDS_H

#include "read/etch/play/replay.h"

/* Plays the rest of the chunk. False if it stopped before a fiber's run that is later than
 * `order_limit`. */
bool records_play(struct replay *replay, struct sequence_reader *sequence, uint64_t order_limit);

#endif
