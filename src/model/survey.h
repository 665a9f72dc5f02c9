/* What a first pass over a trace learns about its window of time, so that the second pass can let
 * go of the events after the window as they come.
 *
 * A late event still matters if it ends a span of the window, or takes time from one. Events come
 * in any order, so only a whole pass can tell which those are. */
#ifndef ETCH_MODEL_SURVEY_H
#define ETCH_MODEL_SURVEY_H

#include "model/selection.h"

struct track_survey {
    bool is_surveyed;
    bool has_pairs;
    bool has_pairs_out_of_order;
    int64_t last_pair_ns;
    int64_t unended;    /* begins less ends */
    int64_t horizon_ns; /* the spans that start in the window end by this */
    size_t open_within; /* open spans that began in the window */
    size_t open_late;   /* and after it */
};

/* Set `selection`, and zero the rest. */
struct survey {
    const struct selection *selection;
    bool has_window;
    int64_t start_ns; /* what the trace's start was taken to be */
    int64_t from_ns;
    int64_t to_ns;
    uint64_t event_count;
    VECTOR(struct track_survey) tracks;
    struct map async_ids; /* of the spans that begin in the window */
    bool has_overwritten; /* some source lost events to a ring */
};

/* Without this, the time of the first event is taken as a guess. */
void survey_set_start(struct survey *survey, int64_t start_ns);
/* For the events of spans and instants. `duration_ns` is UNKNOWN unless the event tells one. */
void survey_note(struct survey *survey, const struct event *event, int64_t duration_ns);
/* What is left answers that any event may be needed, and can be filled again. */
void survey_free(struct survey *survey);

/* Do the track's begins and ends pair up in the order in which they come? */
bool survey_pairs_in_order(const struct survey *survey, track_id track);
/* Might a span of the window hold this time on the track? */
bool survey_reaches(const struct survey *survey, track_id track, int64_t time_ns);
/* Might an async span of the window have the event's id? */
bool survey_knows_id(const struct survey *survey, const struct event *event);

#endif
