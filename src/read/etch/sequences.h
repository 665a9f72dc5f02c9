/* Plays a stream's chunks, in an order that is right for every thread and fiber. */
#ifndef ETCH_READ_ETCH_SEQUENCES_H
#define ETCH_READ_ETCH_SEQUENCES_H

#include "read/etch/play/replay.h"

/* The caller fills in the replay's fields up to `commons`. */
void replay_stream(struct replay *replay);

#endif
