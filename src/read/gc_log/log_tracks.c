#include "read/gc_log/log_tracks.h"

static struct log_track *track_for(struct log_tracks *self, track_id id) {
    if (self->tracks.count == 0 || id != self->latest_id) {
        uint32_t *index = map_place(&self->index, id, 0);
        if (*index == MAP_ABSENT) {
            *index = (uint32_t)self->tracks.count;
            struct log_track track = {stack_create(self->builder, id), -TIME_LIMIT_NS};
            VECTOR_PUSH(&self->tracks, track);
        }
        self->latest_id = id;
        self->latest_index = *index;
    }
    return &self->tracks.items[self->latest_index];
}

/* Returns the end of the innermost span that is still open. */
static int64_t end_spans_until(struct log_track *track, int64_t time_ns) {
    while (stack_depth(track->stack) > 0) {
        int64_t end_ns = (int64_t)stack_tag(track->stack, 0);
        if (end_ns > time_ns) {
            return end_ns;
        }
        stack_end(track->stack, 0, &(struct event){.time_ns = end_ns, .cpu_ns = UNKNOWN});
        track->latest_ns = end_ns;
    }
    return TIME_LIMIT_NS;
}

void log_tracks_add(struct log_tracks *tracks, const struct event *event) {
    struct log_track *track = track_for(tracks, event->track);
    int64_t outer_end_ns = end_spans_until(track, event->time_ns);
    if (event->time_ns < track->latest_ns || event->time_ns > outer_end_ns - event->duration_ns) {
        catalog_track(builder_catalog(tracks->builder), event->track)->is_streamed = false;
        builder_add(tracks->builder, event);
        return;
    }
    track->latest_ns = event->time_ns;
    if (event->kind == EVENT_INSTANT) {
        stack_instant(track->stack, event);
    } else {
        stack_begin(track->stack, event, (uint64_t)(event->time_ns + event->duration_ns));
    }
}

void log_tracks_finish(struct log_tracks *tracks) {
    for (size_t i = 0; i < tracks->tracks.count; i++) {
        end_spans_until(&tracks->tracks.items[i], INT64_MAX);
        stack_free(tracks->tracks.items[i].stack);
    }
    VECTOR_FREE(&tracks->tracks);
    map_free(&tracks->index);
}
