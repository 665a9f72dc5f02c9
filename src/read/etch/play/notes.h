/* Reads a stream's notes: see format/notes.h. They come before its events, which need them. */
#ifndef ETCH_READ_ETCH_NOTES_H
#define ETCH_READ_ETCH_NOTES_H

#include "read/etch/play/replay.h"

void replay_notes(struct replay *replay);

#endif
