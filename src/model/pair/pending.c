#include "model/pair/pending.h"

struct pending_event *pending_add(struct pending *pending, track_id id, enum event_kind kind) {
    VECTOR_EXTEND(&pending->tracks, (size_t)id + 1);
    struct pending_track *track = &pending->tracks.items[id];
    if (!track->is_listed) {
        track->is_listed = true;
        VECTOR_PUSH(&pending->used_tracks, id);
    }
    if (kind == EVENT_BEGIN || kind == EVENT_END) {
        track->unended += kind == EVENT_BEGIN ? 1 : -1;
    }
    track->has_pairs |= kind == EVENT_BEGIN || kind == EVENT_END || kind == EVENT_LOSS;
    VECTOR_PUSH(&track->events, (struct pending_event){.extras = NONE, .kind = kind});
    return VECTOR_LAST(&track->events);
}

static void keep_args(struct pending *pending, struct arg_list args, struct attachments *attached) {
    attached->first_arg = (uint32_t)pending->args.count;
    attached->arg_count = (uint32_t)args.count;
    if (args.count > 0) {
        VECTOR_APPEND(&pending->args, args.items, args.count);
    }
}

struct attachments pending_attach(struct pending *pending, const struct event *event,
                                  struct arg_list args) {
    struct attachments attached = {
        .links = event->link_count > 0 ? links_add(pending->links, event) : NONE,
    };
    keep_args(pending, args, &attached);
    return attached;
}

uint32_t pending_add_extras(struct pending *pending, struct attachments attached,
                            uint32_t async_origin) {
    VECTOR_PUSH(&pending->extras, (struct extras){attached, async_origin});
    return (uint32_t)pending->extras.count - 1;
}

void pending_merge(struct pending *pending, struct attachments *to,
                   const struct attachments *from) {
    if (to->arg_count == 0) {
        to->first_arg = from->first_arg;
        to->arg_count = from->arg_count;
    } else if (from->arg_count > 0) {
        pending->merged.count = 0;
        args_merge(&pending->marks, pending_args(pending, to), pending_args(pending, from),
                   &pending->merged);
        keep_args(pending, (struct arg_list){pending->merged.items, pending->merged.count}, to);
    }
    to->links = links_concatenate(pending->links, to->links, from->links);
}

void pending_warn(const struct pending *pending, const char *kind, track_id track,
                  const struct pending_event *event, const char *what) {
    const struct environment *environment = pending->environment;
    if (warnings_repeat(environment->warnings, kind)) {
        return;
    }
    struct text place = {0};
    struct text cause = {0};
    text_format(&place, "%s: ", environment_source_name(environment));
    catalog_describe_track(environment->catalog, track, &place);
    text_format(&cause, "\"%s\" %s", catalog_text(environment->catalog, event->name), what);
    warnings_note_at(environment->warnings, kind, text_string(&place), event->time_ns,
                     text_string(&cause));
    text_free(&cause);
    text_free(&place);
}

void pending_clear_track(struct pending *pending, track_id track) {
    VECTOR_FREE(&pending->tracks.items[track].events);
    pending->tracks.items[track] = (struct pending_track){0};
}

void pending_compact(struct pending *pending) {
    size_t kept = 0;
    for (size_t i = 0; i < pending->used_tracks.count; i++) {
        track_id track = pending->used_tracks.items[i];
        if (pending->tracks.items[track].is_listed) {
            pending->used_tracks.items[kept++] = track;
        }
    }
    pending->used_tracks.count = kept;
    if (kept == 0) {
        VECTOR_FREE(&pending->used_tracks);
        VECTOR_FREE(&pending->extras);
        VECTOR_FREE(&pending->args);
        VECTOR_FREE(&pending->async_origins);
    }
}

void pending_free(struct pending *pending) {
    pending_compact(pending);
    VECTOR_FREE(&pending->tracks);
    VECTOR_FREE(&pending->merged);
    VECTOR_FREE(&pending->marks);
}
