/* Holds the events of each track until their source ends, and then replays them as nested spans. */
#include "model/assembly.h"

struct waiting_track *waiting_track(struct builder *builder, track_id track) {
    VECTOR_EXTEND(&builder->waiting, (size_t)track + 1);
    struct waiting_track *waiting = &builder->waiting.items[track];
    if (!waiting->is_listed) {
        waiting->is_listed = true;
        VECTOR_PUSH(&builder->waiting_tracks, track);
    }
    return waiting;
}

struct waiting_event *waiting_add(struct builder *builder, track_id track, enum event_kind kind) {
    struct waiting_track *waiting = waiting_track(builder, track);
    if (kind == EVENT_BEGIN || kind == EVENT_END) {
        waiting->has_pairs = true;
        waiting->unended += kind == EVENT_BEGIN ? 1 : -1;
    }
    VECTOR_PUSH(&waiting->events, (struct waiting_event){.extras = NONE, .kind = kind});
    return VECTOR_LAST(&waiting->events);
}

uint32_t waiting_add_extras(struct builder *builder, struct attachments attached,
                            uint32_t async_origin) {
    VECTOR_PUSH(&builder->extras, (struct extras){attached, async_origin});
    return (uint32_t)builder->extras.count - 1;
}

static const struct extras *extras_of(const struct builder *builder,
                                      const struct waiting_event *event) {
    static const struct extras none = {.attached.first_link = NONE, .async_origin = NONE};
    return event->extras == NONE ? &none : &builder->extras.items[event->extras];
}

void waiting_warn(struct builder *builder, const char *kind, track_id track,
                  const struct waiting_event *event, const char *what) {
    if (warnings_repeat(builder->warnings, kind)) {
        return;
    }
    struct text place = {0};
    catalog_describe_track(builder->catalog, track, &place);
    warnings_note(builder->warnings, kind, "%s: %s, at %s: \"%s\" %s", builder_source_name(builder),
                  text_string(&place), format_exact_time(event->time_ns).text,
                  catalog_text(builder->catalog, event->name), what);
    text_free(&place);
}

struct replay {
    struct builder *builder;
    struct span_stack stack;
    turn_vector turns;
    VECTOR(uint32_t) links_to_next;
};

static void close_innermost(struct replay *replay) {
    struct open_span *open = nesting_at(&replay->stack, 0);
    nesting_close(&replay->stack, 0, open->span.duration_ns);
}

static bool contains(const struct open_span *open, const struct waiting_event *event,
                     uint32_t begin_depth) {
    if (open->end_ns == event->time_ns) {
        return event->duration_ns == 0 && open->begin_depth > 0 && open->begin_depth < begin_depth;
    }
    return open->end_ns > event->time_ns &&
           (event->duration_ns == UNKNOWN || open->end_ns >= event->time_ns + event->duration_ns);
}

static void close_all_but_ancestors(struct replay *replay, const struct waiting_event *event,
                                    uint32_t begin_depth) {
    struct span_stack *stack = &replay->stack;
    bool overlaps = false;
    while (stack->depth > 0 && !contains(nesting_at(stack, 0), event, begin_depth)) {
        overlaps |= nesting_at(stack, 0)->end_ns > event->time_ns;
        close_innermost(replay);
    }
    if (overlaps && extras_of(replay->builder, event)->async_origin == NONE &&
        selector_has_time(&replay->builder->selector, event->time_ns)) {
        waiting_warn(replay->builder, "overlap", stack->track, event,
                     "starts inside another span and outlasts it; both were kept");
    }
}

static void replay_span(struct replay *replay, const struct waiting_event *event,
                        uint32_t begin_depth) {
    struct builder *builder = replay->builder;
    struct span_stack *stack = &replay->stack;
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
    const struct extras *extras = extras_of(builder, event);
    if (extras->attached.arg_count > 0) {
        open->span.args.items = builder->args.items + extras->attached.first_arg;
        open->span.args.count = extras->attached.arg_count;
    }
    if (extras->async_origin != NONE) {
        open->span.async = &builder->async_origins.items[extras->async_origin];
    }
    links_bind(builder, extras->attached.first_link, open);
    while (replay->links_to_next.count > 0) {
        links_bind(builder, replay->links_to_next.items[--replay->links_to_next.count], open);
    }
}

/* An instant at the link's own time takes it only if no span is around. */
static void replay_link(struct replay *replay, const struct waiting_event *event) {
    struct span_stack *stack = &replay->stack;
    while (stack->depth > 0 && nesting_at(stack, 0)->end_ns < event->time_ns) {
        close_innermost(replay);
    }
    if (stack->depth > 0) {
        bool skips_instant = stack->depth > 1 && (nesting_at(stack, 0)->span.flags & SPAN_INSTANT);
        links_bind(replay->builder, extras_of(replay->builder, event)->attached.first_link,
                   nesting_at(stack, skips_instant));
    }
}

static void replay_track(struct replay *replay, track_id track, struct waiting_track *waiting) {
    turns_find(replay->builder, track, &replay->turns);
    nesting_init(&replay->stack, replay->builder, track);
    replay->links_to_next.count = 0;
    for (size_t i = 0; i < replay->turns.count; i++) {
        const struct turn *turn = &replay->turns.items[i];
        const struct waiting_event *event = &waiting->events.items[turn->event];
        if (event->kind == EVENT_LINK) {
            replay_link(replay, event);
        } else if (event->kind == EVENT_LINK_TO_NEXT) {
            VECTOR_PUSH(&replay->links_to_next,
                        extras_of(replay->builder, event)->attached.first_link);
        } else {
            replay_span(replay, event, turn->begin_depth);
        }
    }
    while (replay->stack.depth > 0) {
        close_innermost(replay);
    }
}

void waiting_flush(struct builder *builder) {
    struct replay replay = {.builder = builder};
    for (size_t i = 0; i < builder->waiting_tracks.count; i++) {
        track_id track = builder->waiting_tracks.items[i];
        if (!builder_track_is_shared(builder, track)) {
            replay_track(&replay, track, &builder->waiting.items[track]);
            VECTOR_FREE(&builder->waiting.items[track].events);
        }
    }
    nesting_free(&replay.stack);
    VECTOR_FREE(&replay.turns);
    VECTOR_FREE(&replay.links_to_next);
    waiting_discard(builder);
}

void waiting_discard(struct builder *builder) {
    size_t kept = 0;
    for (size_t i = 0; i < builder->waiting_tracks.count; i++) {
        track_id track = builder->waiting_tracks.items[i];
        struct waiting_track *waiting = &builder->waiting.items[track];
        if (builder_track_is_shared(builder, track)) {
            builder->waiting_tracks.items[kept++] = track;
        } else {
            VECTOR_FREE(&waiting->events);
            *waiting = (struct waiting_track){0};
        }
    }
    builder->waiting_tracks.count = kept;
    if (kept == 0) {
        VECTOR_FREE(&builder->waiting_tracks);
        VECTOR_FREE(&builder->extras);
        VECTOR_FREE(&builder->args);
        VECTOR_FREE(&builder->async_origins);
    }
}
