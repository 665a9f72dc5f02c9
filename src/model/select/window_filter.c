/* Begins and ends pair from the innermost outward, so those before the window are needed only for
 * the spans that reach into it. */
#include "model/select/window_filter.h"

static struct filtered_track *track_of(struct window_filter *filter, track_id id) {
    VECTOR_EXTEND(&filter->tracks, (size_t)id + 1);
    struct filtered_track *track = &filter->tracks.items[id];
    if (track->source_count != filter->environment->catalog->sources.count) {
        track->source_count = filter->environment->catalog->sources.count;
        track->dropped = (struct dropped_pairs){0};
    }
    return track;
}

static bool needs_early_event(struct window_filter *filter, const struct event *event,
                              int64_t duration_ns) {
    const struct environment *environment = filter->environment;
    if (duration_ns != UNKNOWN) {
        /* Even if it is not selected, it bounds the incomplete spans inside it. */
        return event->time_ns + duration_ns >= environment->selector.window.from_ns;
    }
    const struct first_pass *pass = filter->first_pass;
    bool is_pair = event->kind == EVENT_BEGIN || event->kind == EVENT_END;
    if (is_pair && !first_pass_pairs_in_order(pass, event->track)) {
        return true;
    }
    if (!environment->sink->keeps_overlap) {
        return false;
    }
    switch (event->kind) {
    case EVENT_ASYNC_BEGIN:
    case EVENT_ASYNC_END:
        return first_pass_has_open_id(pass, event);
    case EVENT_BEGIN:
        return first_pass_stays_open(pass, event->track,
                                     track_of(filter, event->track)->early_begin_count);
    default:
        return event->kind == EVENT_COMPLETE;
    }
}

static bool needs_late_event(struct window_filter *filter, const struct event *event) {
    const struct first_pass *pass = filter->first_pass;
    const struct sink *sink = filter->environment->sink;
    switch (event->kind) {
    case EVENT_ASYNC_BEGIN:
    case EVENT_ASYNC_END:
        return first_pass_begins_id(pass, event) ||
               (sink->keeps_overlap && first_pass_has_open_id(pass, event));
    case EVENT_BEGIN:
        if (!first_pass_pairs_in_order(pass, event->track)) {
            return true;
        }
        break;
    case EVENT_END:
        return track_of(filter, event->track)->dropped.open_late <= 0;
    case EVENT_COMPLETE:
        break;
    default:
        return false;
    }
    return !sink->skips_self_time && first_pass_reaches(pass, event->track, event->time_ns);
}

static bool needs_event(struct window_filter *filter, const struct event *event,
                        int64_t duration_ns) {
    struct selector *selector = &filter->environment->selector;
    /* An async span goes by the thread that began it, which is known only once it is paired. */
    if (!event_is_async(event) && !selector_has_track(selector, event->track)) {
        return false;
    }
    /* After a loss, any use of an id can put a pair in doubt. */
    if (event->kind == EVENT_LOSS || (event_is_async(event) && filter->first_pass->has_losses)) {
        return true;
    }
    if (event->time_ns < selector->window.from_ns) {
        return needs_early_event(filter, event, duration_ns);
    }
    return event->time_ns < selector->window.to_ns || needs_late_event(filter, event);
}

bool window_filter_admit(struct window_filter *filter, const struct event *event,
                         int64_t duration_ns) {
    struct selector *selector = &filter->environment->selector;
    bool is_needed = needs_event(filter, event, duration_ns);
    bool is_early = event->time_ns < selector->window.from_ns;
    if (is_early && event->kind == EVENT_BEGIN) {
        track_of(filter, event->track)->early_begin_count++;
    }
    if (is_needed) {
        return true;
    }
    filter->has_dropped_async_begins |= is_early && event->kind == EVENT_ASYNC_BEGIN;
    filter->has_dropped_link_ends |= event->link_count > 0;
    if (event->kind == EVENT_BEGIN || event->kind == EVENT_END) {
        struct dropped_pairs *dropped = &track_of(filter, event->track)->dropped;
        *(is_early ? &dropped->open_early : &dropped->open_late) +=
            event->kind == EVENT_BEGIN ? 1 : -1;
    }
    return false;
}

static bool may_overlap(struct window_filter *filter, const struct event *event) {
    const struct selector *selector = &filter->environment->selector;
    if (event->kind == EVENT_COMPLETE && event->duration_ns >= 0) {
        return selector_overlaps(selector, event->time_ns,
                                 add_saturating(event->time_ns, event->duration_ns));
    }
    bool begins_span = event->kind == EVENT_BEGIN || event->kind == EVENT_ASYNC_BEGIN ||
                       event->kind == EVENT_COMPLETE;
    return begins_span && selector_overlaps(selector, event->time_ns, INT64_MAX) &&
           needs_event(filter, event, UNKNOWN);
}

bool window_filter_wants_args(struct window_filter *filter, const struct event *event) {
    struct selector *selector = &filter->environment->selector;
    if (event->kind == EVENT_END || event->kind == EVENT_ASYNC_END) {
        return needs_event(filter, event, UNKNOWN);
    }
    return selector_has_track(selector, event->track) &&
           (selector_has_time(selector, event->time_ns) ||
            (filter->environment->sink->keeps_overlap && may_overlap(filter, event))) &&
           selector_has_name(selector, event->category, event->name);
}

struct dropped_pairs window_filter_dropped(struct window_filter *filter, track_id track) {
    return track_of(filter, track)->dropped;
}

void window_filter_free(struct window_filter *filter) {
    VECTOR_FREE(&filter->tracks);
}
