/* Makes the notes of format/context_notes.h, for a writer to put in its own syntax. */
#ifndef ETCH_WRITE_VIEWER_NOTES_H
#define ETCH_WRITE_VIEWER_NOTES_H

#include "model/table/trace.h"

enum {
    NOTE_MAX_VALUES = 8
};

struct note_value {
    const char *key;
    const char *word; /* the value, if it is not NULL */
    struct arg arg;   /* else a number, a bool or a string */
};

struct note {
    const char *name;
    track_id track; /* a thread or fiber; the note's time is the trace's start */
    size_t count;
    struct note_value values[NOTE_MAX_VALUES];
};

typedef void note_visitor(void *context, const struct note *note);

/* All notes but those of thread states. */
void notes_visit(const struct trace *trace, note_visitor *visit, void *context);
/* Its name is for people. `start_ns` is where the state is shown to start. */
struct note note_of_state(const struct catalog *catalog, const struct thread_state *state,
                          int64_t start_ns);

#endif
