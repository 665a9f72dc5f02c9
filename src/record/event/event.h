/* An event on its way from a trace point to the chunks. */
#ifndef ETCH_RECORD_EVENT_EVENT_H
#define ETCH_RECORD_EVENT_EVENT_H

#include "record/event/values.h"
#include "record/state/writer.h"

enum {
    SUB_MOST_BYTES = DESCRIPTION_MOST_BYTES
};

struct event {
    enum record_kind kind;
    bool is_scope; /* a begin then gives its token in `id`, and an end takes it from there */
    /* A site's own head is enough for an event that needs no site. NULL for the end of a scope. */
    const struct etch_name_head *name;
    uint64_t id; /* RECORD_LINK_OUT gives its link here */
    struct values values;
    struct slice sub; /* extends the name, unless it is empty; it has a NUL after it */

    uint64_t min_ns; /* a span that is shorter is left out; only for the two widest reaches */
    const char *const *keys; /* if the name does not describe the values; only for the full path */
};

/* How much of the event path a caller wants compiled in. All but the last give up, having changed
 * nothing, on whatever needs preparing. */
enum reach {
    REACH_ONE_SESSION,
    REACH_TWO_SESSIONS, /* both of the first two slots, as with a ring and an attached session */
    REACH_ANY_SESSIONS,
    REACH_FULL,
};

/* Where and when an event is to be written. */
struct plan {
    struct track *track;
    unsigned sessions;
    uint64_t ticks;

    /* For the full path. */
    unsigned cpu_sessions; /* those that want CPU time with it */
    int64_t cpu_ns;
    uint32_t levels[SESSION_SLOTS]; /* how many open spans lie inside the one that it acts on */
};

FAST bool event_has_values(const struct event *event, enum shape shape) {
    return shape == SHAPE_LIST ? event->values.list->bytes > 0 : shape != SHAPE_NONE;
}

FAST bool event_has_payload(const struct event *event, enum shape shape) {
    return event_has_values(event, shape) || kind_id_words(event->kind) > 0;
}

/* Does its record need a site? */
FAST bool event_is_named(const struct event *event, enum shape shape) {
    return event_has_values(event, shape) || event->kind == RECORD_NEXT ||
           !kind_acts_on_open_span(event->kind);
}

/* The record of the sub-name, which comes first. */
FAST size_t event_sub_bytes(const struct event *event) {
    return event->sub.length ? LONG_HEAD_BYTES + round_to_words(event->sub.length) : 0;
}

/* What comes after a long head. */
FAST size_t event_payload_bytes(const struct event *event, enum shape shape) {
    return kind_id_words(event->kind) * WORD_BYTES + values_bytes(&event->values, shape);
}

#endif
