/* Writes notes, which are no thread's events: see format/notes.h. Any thread may call in, in a
 * signal handler too, and whether or not it is in the middle of an event. */
#ifndef ETCH_RECORD_EVENT_NOTES_H
#define ETCH_RECORD_EVENT_NOTES_H

#include "format/notes.h"
#include "record/os/internal.h"

/* To those of `sessions` that are running. The note's ticks are as files have them. What finds no
 * room is lost, and counted nowhere. */
INTERNAL void note_write(unsigned sessions, enum note_kind kind, struct note note,
                         const void *payload, size_t length);

#endif
