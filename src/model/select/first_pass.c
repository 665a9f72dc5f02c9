#include "model/select/first_pass.h"

#include "base/bisect.h"

enum {
    MOST_NAMES_SEARCHED = 64
};

void first_pass_set_window(struct first_pass *pass, struct time_range window) {
    pass->has_window = true;
    pass->window = window;
}

static void reach_to(struct first_pass_track *track, int64_t time_ns) {
    if (time_ns > track->horizon_ns) {
        track->horizon_ns = time_ns;
    }
}

/* An end that names a span further out than the innermost does not pair by stack alone. */
static void note_name(struct first_pass_track *track, const struct event *event) {
    if (event->kind == EVENT_BEGIN) {
        VECTOR_PUSH(&track->open_names, event->name);
        return;
    }
    if (track->open_names.count == 0) {
        return;
    }
    size_t count = --track->open_names.count;
    if (event->name && event->name != track->open_names.items[count]) {
        track->has_crossed_ends |= count > MOST_NAMES_SEARCHED;
        for (size_t i = 0; i < count && !track->has_crossed_ends; i++) {
            track->has_crossed_ends = track->open_names.items[i] == event->name;
        }
    }
}

static void note_pair(const struct first_pass *pass, struct first_pass_track *track,
                      const struct event *event) {
    track->has_pairs_out_of_order |= track->has_pairs && event->time_ns < track->last_pair_ns;
    track->has_pairs = true;
    track->last_pair_ns = event->time_ns;
    bool is_begin = event->kind == EVENT_BEGIN;
    track->unended += is_begin ? 1 : -1;
    if (event->time_ns < pass->window.from_ns) {
        if (is_begin) {
            VECTOR_PUSH(&track->open_early, track->early_begin_count);
            track->early_begin_count++;
        } else if (track->open_early.count > 0) {
            track->open_early.count--;
        }
    } else if (is_begin) {
        ++*(event->time_ns < pass->window.to_ns ? &track->open_within : &track->open_late);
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

static uint32_t add_early_id(struct first_pass *pass) {
    const struct early_id unused = {0, INT64_MIN, INT64_MAX, false};
    if (pass->free_early_ids.count == 0) {
        VECTOR_PUSH(&pass->early_ids, unused);
        return (uint32_t)pass->early_ids.count - 1;
    }
    uint32_t index = pass->free_early_ids.items[--pass->free_early_ids.count];
    pass->early_ids.items[index] = unused;
    return index;
}

/* An id is forgotten once it has as many ends as begins, unless an end may be stray. */
static void note_early_async(struct first_pass *pass, const struct event *event) {
    uint32_t *index = map_place(&pass->early_id_index, event->id.value, id_space(event));
    *index = *index == MAP_ABSENT ? add_early_id(pass) : *index;
    struct early_id *id = &pass->early_ids.items[*index];
    int64_t time_ns = event->time_ns;
    if (event->kind == EVENT_ASYNC_BEGIN) {
        id->may_have_stray_end |= id->open_count++ < 0 && time_ns >= id->earliest_end_ns;
        id->latest_begin_ns = time_ns > id->latest_begin_ns ? time_ns : id->latest_begin_ns;
    } else {
        id->may_have_stray_end |= id->open_count-- > 0 && time_ns < id->latest_begin_ns;
        id->earliest_end_ns = time_ns < id->earliest_end_ns ? time_ns : id->earliest_end_ns;
    }
    if (id->open_count == 0 && !id->may_have_stray_end) {
        VECTOR_PUSH(&pass->free_early_ids, *index);
        map_remove(&pass->early_id_index, event->id.value, id_space(event));
    }
}

void first_pass_note(struct first_pass *pass, const struct event *event, int64_t duration_ns) {
    if (!selection_has_window(pass->selection)) {
        return;
    }
    if (!pass->has_window) {
        struct extent guess = {true, event->time_ns, event->time_ns};
        first_pass_set_window(pass, selection_window(pass->selection, guess));
    }
    pass->event_count++;
    VECTOR_EXTEND(&pass->tracks, (size_t)event->track + 1);
    struct first_pass_track *track = &pass->tracks.items[event->track];
    if (!track->is_seen) {
        *track = (struct first_pass_track){.is_seen = true, .horizon_ns = INT64_MIN};
    }
    bool is_early = event->time_ns < pass->window.from_ns;
    bool is_within = !is_early && event->time_ns < pass->window.to_ns;
    if (event->kind == EVENT_BEGIN || event->kind == EVENT_END) {
        note_name(track, event);
        note_pair(pass, track, event);
    } else if (event->kind == EVENT_LOSS) {
        track->has_crossed_ends = true;
    } else if (is_within && event->kind == EVENT_ASYNC_BEGIN && pass->window.to_ns != INT64_MAX) {
        *map_place(&pass->async_ids, event->id.value, id_space(event)) = 1;
    } else if (is_early && (event->kind == EVENT_ASYNC_BEGIN || event->kind == EVENT_ASYNC_END)) {
        if (pass->keeps_overlap) {
            note_early_async(pass, event);
        }
    } else if (is_within && duration_ns != UNKNOWN) {
        reach_to(track, event->time_ns + duration_ns);
    }
}

void first_pass_free(struct first_pass *pass) {
    for (size_t i = 0; i < pass->tracks.count; i++) {
        VECTOR_FREE(&pass->tracks.items[i].open_early);
        VECTOR_FREE(&pass->tracks.items[i].open_names);
    }
    VECTOR_FREE(&pass->tracks);
    map_free(&pass->async_ids);
    map_free(&pass->early_id_index);
    VECTOR_FREE(&pass->early_ids);
    VECTOR_FREE(&pass->free_early_ids);
    pass->has_window = false;
    pass->event_count = 0;
}

/* With more ends than begins, an end may be stray for its name, which the pass does not follow. */
bool first_pass_pairs_in_order(const struct first_pass *pass, track_id id) {
    const struct first_pass_track *track = id < pass->tracks.count ? &pass->tracks.items[id] : NULL;
    return track && track->is_seen && !track->has_pairs_out_of_order && !track->has_crossed_ends &&
           track->unended >= 0;
}

bool first_pass_reaches(const struct first_pass *pass, track_id track, int64_t time_ns) {
    return !first_pass_pairs_in_order(pass, track) ||
           time_ns < pass->tracks.items[track].horizon_ns;
}

bool first_pass_stays_open(const struct first_pass *pass, track_id id, uint64_t begin_number) {
    const struct first_pass_track *track = &pass->tracks.items[id];
    const uint64_t *open = track->open_early.items;
    size_t count = track->open_early.count;
    size_t found = PARTITION_POINT(i, 0, count, open[i] < begin_number);
    return found < count && open[found] == begin_number;
}

bool first_pass_begins_id(const struct first_pass *pass, const struct event *event) {
    return !pass->has_window ||
           map_get(&pass->async_ids, event->id.value, id_space(event)) != MAP_ABSENT;
}

bool first_pass_has_open_id(const struct first_pass *pass, const struct event *event) {
    return !pass->has_window ||
           map_get(&pass->early_id_index, event->id.value, id_space(event)) != MAP_ABSENT;
}
