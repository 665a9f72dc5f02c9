#include "model/nest/replay.h"

#include "base/progress.h"

enum {
    EVENTS_A_REPORT = 1 << 16
};

static void close_innermost(struct pending_replay *replay) {
    struct open_span *open = nesting_at(&replay->stack, 0);
    nesting_close(&replay->stack, 0, open->span.duration_ns);
}

static bool contains(const struct open_span *open, const struct pending_event *event,
                     uint32_t begin_depth) {
    if (open->end_ns == event->time_ns) {
        return event->duration_ns == 0 && open->begin_depth > 0 && open->begin_depth < begin_depth;
    }
    return open->end_ns > event->time_ns &&
           (event->duration_ns == UNKNOWN || open->end_ns >= event->time_ns + event->duration_ns);
}

static void close_all_but_ancestors(struct pending_replay *replay,
                                    const struct pending_event *event, uint32_t begin_depth) {
    struct nesting *stack = &replay->stack;
    bool overlaps = false;
    while (stack->depth > 0 && !contains(nesting_at(stack, 0), event, begin_depth)) {
        overlaps |= nesting_at(stack, 0)->end_ns > event->time_ns;
        close_innermost(replay);
    }
    if (overlaps && pending_extras(replay->pending, event)->async_origin == NONE &&
        selector_has_time(stack->selector, event->time_ns)) {
        pending_warn(replay->pending, "overlap", stack->track, event,
                     "starts inside another span and outlasts it; both were kept");
    }
}

static void replay_span(struct pending_replay *replay, const struct pending_event *event,
                        uint32_t begin_depth) {
    const struct pending *pending = replay->pending;
    struct nesting *stack = &replay->stack;
    close_all_but_ancestors(replay, event, begin_depth);

    /* An incomplete span is taken to last as long as its parent. */
    int64_t end_ns = stack->depth > 0 ? nesting_at(stack, 0)->end_ns : INT64_MAX;
    unsigned flags = event->flags & ~EVENT_ABANDONED;
    flags |= event->kind == EVENT_INSTANT ? SPAN_INSTANT : 0;
    if (event->duration_ns != UNKNOWN) {
        end_ns = event->time_ns + event->duration_ns;
    } else if (end_ns == INT64_MAX) {
        flags |= SPAN_OPEN_AT_END;
    }

    struct open_span *open =
        nesting_open(stack, event->category, event->name, flags, event->time_ns);
    open->end_ns = end_ns;
    open->begin_depth = begin_depth;
    open->span.duration_ns = event->flags & EVENT_ABANDONED ? UNKNOWN : event->duration_ns;
    open->span.cpu_ns = event->cpu_ns;
    const struct extras *extras = pending_extras(pending, event);
    open->span.args = pending_args(pending, &extras->attached);
    if (extras->async_origin != NONE) {
        open->span.async = &pending->async_origins.items[extras->async_origin];
    }
    nesting_reach(stack, end_ns);
    nesting_bind(stack, 0, extras->attached.links);
    nesting_bind(stack, 0, replay->links_to_next);
    replay->links_to_next = NONE;
}

static void replay_link(struct pending_replay *replay, const struct pending_event *event) {
    struct nesting *stack = &replay->stack;
    while (stack->depth > 0 && nesting_at(stack, 0)->end_ns < event->time_ns) {
        close_innermost(replay);
    }
    if (stack->depth > 0) {
        nesting_bind(stack, 0, pending_extras(replay->pending, event)->attached.links);
    } else {
        replay->pending->links->unbound_count++;
    }
}

void pending_replay_track(struct pending_replay *replay, track_id track,
                          struct dropped_pairs dropped) {
    struct pending *pending = replay->pending;
    sort_order_find(pending, track, dropped, &replay->order);
    nesting_init(&replay->stack, replay->shared, track);
    replay->links_to_next = NONE;
    const struct pending_event *events = pending->tracks.items[track].events.items;
    for (size_t i = 0; i < replay->order.count; i++) {
        const struct sort_entry *entry = &replay->order.items[i];
        const struct pending_event *event = &events[entry->event];
        if (++replay->done_count % EVENTS_A_REPORT == 0) {
            progress_report("nesting spans", replay->done_count, replay->total_count);
        }
        if (event->kind == EVENT_LINK) {
            replay_link(replay, event);
        } else if (event->kind == EVENT_LINK_TO_NEXT) {
            replay->links_to_next =
                links_concatenate(pending->links, pending_extras(pending, event)->attached.links,
                                  replay->links_to_next);
        } else {
            replay_span(replay, event, entry->begin_depth);
        }
    }
    pending->links->unbound_count += links_count(pending->links, replay->links_to_next);
    while (replay->stack.depth > 0) {
        close_innermost(replay);
    }
}

void pending_replay_free(struct pending_replay *replay) {
    nesting_free(&replay->stack);
    VECTOR_FREE(&replay->order);
}
