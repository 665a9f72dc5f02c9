/* Reads the notes of format/context_notes.h, whichever format brought them. */
#ifndef ETCH_READ_CONTEXT_CONTEXT_NOTES_H
#define ETCH_READ_CONTEXT_CONTEXT_NOTES_H

#include "model/build/builder.h"

struct context_note {
    string_id name;
    track_id track; /* a thread or fiber */
    int64_t time_ns;
    struct arg_list args;
};

bool context_note_is_known(const char *name);
/* These fail, and add nothing, if the note makes no sense. */
bool context_note_read(struct builder *builder, const struct context_note *note);
bool context_note_read_state(struct builder *builder, const struct context_note *note);

#endif
