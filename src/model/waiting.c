/* Puts the events of a track in order, pairs begins with ends, and replays them as nested spans. */
#include "base/sort.h"
#include "model/assembly.h"

enum {
    RANK_OF_INSTANT = -1,
    RANK_OF_LINK = -2,
    RANK_BY_PLACE = -3 /* yet to be taken from the begin before it */
};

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
    VECTOR_PUSH(&waiting->events, (struct waiting_event){.async_origin = NONE, .kind = kind});
    return VECTOR_LAST(&waiting->events);
}

static bool is_earlier(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct waiting_event *)a)->time_ns < ((const struct waiting_event *)b)->time_ns;
}

static bool goes_first(const void *a_item, const void *b_item, const void *context) {
    (void)context;
    const struct waiting_event *a = a_item;
    const struct waiting_event *b = b_item;
    return a->time_ns != b->time_ns ? a->time_ns < b->time_ns : a->rank > b->rank;
}

static void warn_of(struct builder *builder, const char *kind, track_id track,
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

static void finish_span(struct builder *builder, struct waiting_event *begin,
                        const struct waiting_event *end) {
    begin->duration_ns = end->time_ns - begin->time_ns;
    bool has_cpu = begin->cpu_ns != UNKNOWN && end->cpu_ns >= begin->cpu_ns;
    begin->cpu_ns = has_cpu ? end->cpu_ns - begin->cpu_ns : UNKNOWN;
    builder_join_attachments(builder, &begin->attached, &end->attached);
}

/* A span that began before the window is not selected, but bounds the incomplete ones inside it. */
static struct waiting_event stand_in_for_early_span(const struct builder *builder,
                                                    const struct waiting_event *end) {
    int64_t start_ns = builder->selector.from_ns - 1;
    return (struct waiting_event){
        .time_ns = start_ns,
        .duration_ns = end->time_ns - start_ns,
        .cpu_ns = UNKNOWN,
        .attached.first_link = NONE,
        .async_origin = NONE,
        .kind = EVENT_COMPLETE,
    };
}

/* Gives each begin its duration, and removes the ends. A name's mark counts its open spans. */
static void pair_by_stack(struct builder *builder, track_id track, struct waiting_track *waiting) {
    struct waiting_event *events = waiting->events.items;
    bool has_extra_ends = waiting->unended < 0;
    VECTOR(size_t) open = {0};
    size_t kept = 0;
    for (size_t i = 0; i < waiting->events.count; i++) {
        struct waiting_event event = events[i];
        if (event.kind == EVENT_BEGIN) {
            VECTOR_PUSH(&open, kept);
            event.begin_depth = (uint32_t)open.count;
            ++*builder_string_mark(builder, event.name);
        } else if (event.kind == EVENT_INSTANT) {
            event.begin_depth = (uint32_t)open.count + 1;
        }
        if (event.kind != EVENT_END) {
            events[kept++] = event;
        } else if (open.count == 0 && waiting->open_early > 0) {
            waiting->open_early--;
            events[kept++] = stand_in_for_early_span(builder, &event);
        } else if (open.count == 0 ||
                   (has_extra_ends && event.name && !*builder_string_mark(builder, event.name))) {
            warn_of(builder, "stray_end", track, &event, "ends no open span, and was skipped");
        } else {
            struct waiting_event *begin = &events[open.items[--open.count]];
            --*builder_string_mark(builder, begin->name);
            finish_span(builder, begin, &event);
        }
    }
    for (size_t i = 0; i < open.count; i++) {
        *builder_string_mark(builder, events[open.items[i]].name) = 0;
    }
    waiting->events.count = kept;
    VECTOR_FREE(&open);
}

/* An instant that a begin of its own time follows is no part of that span. */
static void rank_instants(struct waiting_track *waiting) {
    int64_t next_begin_ns = UNKNOWN;
    for (size_t i = waiting->events.count; i-- > 0;) {
        struct waiting_event *event = &waiting->events.items[i];
        if (event->kind == EVENT_BEGIN) {
            next_begin_ns = event->time_ns;
        } else if (event->kind == EVENT_INSTANT && event->time_ns == next_begin_ns) {
            event->rank = RANK_BY_PLACE;
        }
    }
}

/* Of spans that start together the longer is the outer. An empty span made of a begin and an end
 * takes the rank of the begin before it, so that it stays where the source put it. */
static void assign_ranks(struct waiting_track *waiting) {
    const struct waiting_event *last_begin = NULL;
    for (size_t i = 0; i < waiting->events.count; i++) {
        struct waiting_event *event = &waiting->events.items[i];
        if (event->rank == RANK_BY_PLACE ||
            (event->kind == EVENT_BEGIN && event->duration_ns == 0)) {
            bool follows = last_begin && last_begin->time_ns == event->time_ns;
            event->rank = follows ? last_begin->rank : INT64_MAX - 1;
        } else if (event->kind == EVENT_INSTANT) {
            event->rank = RANK_OF_INSTANT;
        } else if (event->kind == EVENT_LINK) {
            event->rank = RANK_OF_LINK;
        } else if (event->kind == EVENT_LINK_TO_NEXT) {
            event->rank = INT64_MAX;
        } else {
            event->rank = event->duration_ns == UNKNOWN ? INT64_MAX - 1 : event->duration_ns;
        }
        if (event->kind == EVENT_BEGIN) {
            last_begin = event;
        }
    }
}

struct replay {
    struct builder *builder;
    struct span_stack stack;
    VECTOR(uint32_t) links_to_next;
};

static void close_innermost(struct replay *replay) {
    struct open_span *open = nesting_at(&replay->stack, 0);
    nesting_close(&replay->stack, 0, open->span.duration_ns);
}

static bool contains(const struct open_span *open, const struct waiting_event *event) {
    if (open->end_ns == event->time_ns) {
        return event->duration_ns == 0 && open->begin_depth > 0 &&
               open->begin_depth < event->begin_depth;
    }
    return open->end_ns > event->time_ns &&
           (event->duration_ns == UNKNOWN || open->end_ns >= event->time_ns + event->duration_ns);
}

static void close_all_but_ancestors(struct replay *replay, const struct waiting_event *event) {
    struct span_stack *stack = &replay->stack;
    bool overlaps = false;
    while (stack->depth > 0 && !contains(nesting_at(stack, 0), event)) {
        overlaps |= nesting_at(stack, 0)->end_ns > event->time_ns;
        close_innermost(replay);
    }
    if (overlaps && event->async_origin == NONE &&
        selector_has_time(&replay->builder->selector, event->time_ns)) {
        warn_of(replay->builder, "overlap", stack->track, event,
                "starts inside another span and outlasts it; both were kept");
    }
}

static void replay_span(struct replay *replay, const struct waiting_event *event) {
    struct builder *builder = replay->builder;
    struct span_stack *stack = &replay->stack;
    close_all_but_ancestors(replay, event);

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
    open->begin_depth = event->begin_depth;
    open->span.duration_ns = event->flags & EVENT_ABANDONED ? UNKNOWN : event->duration_ns;
    open->span.cpu_ns = event->cpu_ns;
    if (event->attached.arg_count > 0) {
        open->span.args.items = builder->args.items + event->attached.first_arg;
        open->span.args.count = event->attached.arg_count;
    }
    if (event->async_origin != NONE) {
        open->span.async = &builder->async_origins.items[event->async_origin];
    }
    links_bind(builder, event->attached.first_link, open);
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
        links_bind(replay->builder, event->attached.first_link, nesting_at(stack, skips_instant));
    }
}

static void replay_track(struct replay *replay, track_id track, struct waiting_track *waiting) {
    if (waiting->has_pairs) {
        VECTOR_SORT(&waiting->events, is_earlier, NULL);
        pair_by_stack(replay->builder, track, waiting);
        rank_instants(waiting);
    }
    assign_ranks(waiting);
    VECTOR_SORT(&waiting->events, goes_first, NULL);

    nesting_init(&replay->stack, replay->builder, track);
    replay->links_to_next.count = 0;
    for (size_t i = 0; i < waiting->events.count; i++) {
        const struct waiting_event *event = &waiting->events.items[i];
        if (event->kind == EVENT_LINK) {
            replay_link(replay, event);
        } else if (event->kind == EVENT_LINK_TO_NEXT) {
            VECTOR_PUSH(&replay->links_to_next, event->attached.first_link);
        } else {
            replay_span(replay, event);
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
        VECTOR_FREE(&builder->args);
        VECTOR_FREE(&builder->async_origins);
    }
}
