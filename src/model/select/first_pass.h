/* What a first pass over a trace learns about its window of time, so that the second pass can let
 * go of the events outside the window as they come.
 *
 * A late event still matters if it ends a span of the window, or takes time from one. An early one
 * may begin a span that reaches into the window. Events come in any order, so only a whole pass can
 * tell which those are. */
#ifndef ETCH_MODEL_SELECT_FIRST_PASS_H
#define ETCH_MODEL_SELECT_FIRST_PASS_H

#include "model/select/selection.h"

struct first_pass_track {
    bool is_seen;
    bool has_pairs;
    bool has_pairs_out_of_order;
    bool has_crossed_ends; /* or losses */
    VECTOR(string_id) open_names;
    int64_t last_pair_ns;
    int64_t unended;    /* begins less ends */
    int64_t horizon_ns; /* the spans that start in the window end by this */
    size_t open_within; /* open spans that began in the window */
    size_t open_late;   /* and after it */
    uint64_t early_begin_count;
    VECTOR(uint64_t) open_early; /* which of those are open at the window's start, ascending */
};

/* The events of one async id before the window. */
struct early_id {
    int64_t open_count; /* begins less ends */
    int64_t latest_begin_ns;
    int64_t earliest_end_ns;
    bool may_have_stray_end;
};

/* Set `selection`, and zero the rest. */
struct first_pass {
    const struct selection *selection;
    bool keeps_overlap;
    bool has_window;
    struct time_range window; /* what it was taken to be */
    uint64_t event_count;
    VECTOR(struct first_pass_track) tracks;
    struct map async_ids;      /* of the spans that begin in the window */
    struct map early_id_index; /* of the ids that may be open at its start */
    VECTOR(struct early_id) early_ids;
    VECTOR(uint32_t) free_early_ids;
    bool is_partial; /* a reader left events out, so it tells nothing of what is needed */
    bool has_losses; /* some source lost events, to a ring or otherwise */
};

/* Without this, the window is guessed from the time of the first event. */
void first_pass_set_window(struct first_pass *pass, struct time_range window);
/* For the events of spans and instants. `duration_ns` is UNKNOWN unless the event tells one. */
void first_pass_note(struct first_pass *pass, const struct event *event, int64_t duration_ns);
/* What is left answers that any event may be needed, and can be filled again. */
void first_pass_free(struct first_pass *pass);

/* Do the track's begins and ends pair up in the order in which they come? */
bool first_pass_pairs_in_order(const struct first_pass *pass, track_id track);
/* Might a span of the window hold this time on the track? */
bool first_pass_reaches(const struct first_pass *pass, track_id track, int64_t time_ns);
/* For a track whose pairs are in order: is its early begin of this number, from 0, still open at
 * the window's start? */
bool first_pass_stays_open(const struct first_pass *pass, track_id track, uint64_t begin_number);
/* Might an async span that begins in the window have the event's id? */
bool first_pass_begins_id(const struct first_pass *pass, const struct event *event);
/* Might one that is open at the window's start? */
bool first_pass_has_open_id(const struct first_pass *pass, const struct event *event);

#endif
