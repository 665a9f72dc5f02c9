/* Decides, as each unordered event comes, whether the selection needs it and its values, so that a
 * slice of a huge trace takes little memory. What is let go changes no figure of a selected span.
 */
#ifndef ETCH_MODEL_SELECT_WINDOW_FILTER_H
#define ETCH_MODEL_SELECT_WINDOW_FILTER_H

#include "model/select/environment.h"
#include "model/select/first_pass.h"

/* What pairing must know of the begins and ends of a track that it was not shown. */
struct dropped_pairs {
    int64_t open_early; /* begins less ends, before the window */
    int64_t open_late;  /* and after it */
};

struct filtered_track {
    struct dropped_pairs dropped;
    size_t source_count; /* when those were counted; each source pairs its own events */
    uint64_t early_begin_count;
};

/* Set the first two members, and zero the rest. */
struct window_filter {
    struct environment *environment;
    const struct first_pass *first_pass;
    VECTOR(struct filtered_track) tracks; /* by id */
    bool has_dropped_async_begins;        /* so an end without one is not stray */
    bool has_dropped_link_ends;
};

/* For the events of spans, instants and links. `duration_ns` is UNKNOWN unless the event has one.
 */
bool window_filter_admit(struct window_filter *filter, const struct event *event,
                         int64_t duration_ns);
/* For the next event to be admitted or let go. */
bool window_filter_wants_args(struct window_filter *filter, const struct event *event);
/* In the source that is being read. */
struct dropped_pairs window_filter_dropped(struct window_filter *filter, track_id track);
void window_filter_free(struct window_filter *filter);

#endif
