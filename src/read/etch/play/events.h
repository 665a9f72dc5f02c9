/* Gives the builder the event of one record, whatever its kind and qualifiers. */
#ifndef ETCH_READ_ETCH_EVENTS_H
#define ETCH_READ_ETCH_EVENTS_H

#include "read/etch/play/replay.h"

/* What earlier records have said about the next event. */
struct qualifiers {
    size_t level;
    int64_t cpu_ns;
    struct record description; /* these two have a kind of 0 if there is none */
    struct record sub_name;
};

/* False if the record makes no sense. */
bool event_play(struct replay *replay, struct sequence_reader *sequence,
                const struct record *record, const struct qualifiers *qualifiers);

#endif
