#include "model/survey.h"

void survey_set_start(struct survey *survey, int64_t start_ns) {
    survey->has_window = true;
    survey->start_ns = start_ns;
    survey->from_ns = selection_from_ns(survey->selection, start_ns);
    survey->to_ns = selection_to_ns(survey->selection, start_ns);
}

static void reach_to(struct track_survey *track, int64_t time_ns) {
    if (time_ns > track->horizon_ns) {
        track->horizon_ns = time_ns;
    }
}

static void note_pair(const struct survey *survey, struct track_survey *track,
                      const struct event *event) {
    track->has_pairs_out_of_order |= track->has_pairs && event->time_ns < track->last_pair_ns;
    track->has_pairs = true;
    track->last_pair_ns = event->time_ns;
    track->unended += event->kind == EVENT_BEGIN ? 1 : -1;
    if (event->kind == EVENT_BEGIN) {
        track->open_late += event->time_ns >= survey->to_ns;
        track->open_within += event->time_ns >= survey->from_ns && event->time_ns < survey->to_ns;
    } else if (track->open_late > 0) {
        track->open_late--;
    } else if (track->open_within > 0) {
        track->open_within--;
        reach_to(track, event->time_ns);
    }
}

/* Ids of different processes may share a key, which only keeps more events than are needed. */
static uint64_t id_space(const struct event *event) {
    return map_pair(event->category, event->id.scope);
}

void survey_note(struct survey *survey, const struct event *event, int64_t duration_ns) {
    if (!survey->has_window) {
        survey_set_start(survey, event->time_ns);
    }
    survey->event_count++;
    VECTOR_EXTEND(&survey->tracks, (size_t)event->track + 1);
    struct track_survey *track = &survey->tracks.items[event->track];
    if (!track->is_surveyed) {
        *track = (struct track_survey){.is_surveyed = true, .horizon_ns = INT64_MIN};
    }
    bool is_within = event->time_ns >= survey->from_ns && event->time_ns < survey->to_ns;
    if (event->kind == EVENT_BEGIN || event->kind == EVENT_END) {
        note_pair(survey, track, event);
    } else if (is_within && event->kind == EVENT_ASYNC_BEGIN) {
        *map_place(&survey->async_ids, event->id.value, id_space(event)) = 1;
    } else if (is_within && duration_ns != UNKNOWN) {
        reach_to(track, event->time_ns + duration_ns);
    }
}

void survey_free(struct survey *survey) {
    VECTOR_FREE(&survey->tracks);
    map_free(&survey->async_ids);
    survey->has_window = false;
    survey->event_count = 0;
}

/* With more ends than begins, an end may be stray for its name, which the survey does not follow.
 */
bool survey_pairs_in_order(const struct survey *survey, track_id id) {
    const struct track_survey *track = id < survey->tracks.count ? &survey->tracks.items[id] : NULL;
    return track && track->is_surveyed && !track->has_pairs_out_of_order && track->unended >= 0;
}

bool survey_reaches(const struct survey *survey, track_id track, int64_t time_ns) {
    return !survey_pairs_in_order(survey, track) ||
           time_ns < survey->tracks.items[track].horizon_ns;
}

bool survey_knows_id(const struct survey *survey, const struct event *event) {
    return !survey->has_window ||
           map_get(&survey->async_ids, event->id.value, id_space(event)) != MAP_ABSENT;
}
