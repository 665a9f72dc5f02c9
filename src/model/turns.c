/* Pairs a waiting track's begins with its ends, and finds the order in which its spans nest. The
 * events stay where they are: only their turns are sorted. */
#include "base/sort.h"
#include "model/assembly.h"

enum {
    RANK_OF_INSTANT = -1,
    RANK_OF_LINK = -2
};

static void list_in_file_order(const struct waiting_track *waiting, turn_vector *turns) {
    VECTOR_RESERVE(turns, waiting->events.count);
    turns->count = waiting->events.count;
    for (size_t i = 0; i < turns->count; i++) {
        turns->items[i] = (struct turn){.event = (uint32_t)i, .ranked_as = (uint32_t)i};
    }
}

static bool is_earlier(const void *a, const void *b, const void *context) {
    const struct waiting_event *events = context;
    return events[((const struct turn *)a)->event].time_ns <
           events[((const struct turn *)b)->event].time_ns;
}

/* Among events of one time, the larger goes first. So of two spans, the longer is the outer. */
static int64_t rank_of(const struct turn *turn, const struct waiting_event *events) {
    const int64_t rank_of_endless_span = INT64_MAX - 1;
    if (turn->ranked_as == NONE) {
        return rank_of_endless_span;
    }
    const struct waiting_event *event = &events[turn->ranked_as];
    switch (event->kind) {
    case EVENT_INSTANT:
        return RANK_OF_INSTANT;
    case EVENT_LINK:
        return RANK_OF_LINK;
    case EVENT_LINK_TO_NEXT:
        return INT64_MAX;
    default:
        return event->duration_ns == UNKNOWN ? rank_of_endless_span : event->duration_ns;
    }
}

static inline bool goes_first(const void *a, const void *b, const void *events) {
    return is_earlier(a, b, events) ||
           (!is_earlier(b, a, events) && rank_of(a, events) > rank_of(b, events));
}

/* Most tracks are in order already, which this finds without a call for each event. */
static inline void sort_turns(turn_vector *turns, sort_before *before,
                              const struct waiting_event *events) {
    for (size_t i = 1; i < turns->count; i++) {
        if (before(&turns->items[i], &turns->items[i - 1], events)) {
            VECTOR_SORT(turns, before, events);
            return;
        }
    }
}

static void finish_span(struct builder *builder, struct waiting_event *begin,
                        const struct waiting_event *end) {
    begin->duration_ns = end->time_ns - begin->time_ns;
    bool has_cpu = begin->cpu_ns != UNKNOWN && end->cpu_ns >= begin->cpu_ns;
    begin->cpu_ns = has_cpu ? end->cpu_ns - begin->cpu_ns : UNKNOWN;
    if (begin->extras == NONE) {
        begin->extras = end->extras;
    } else if (end->extras != NONE) {
        builder_join_attachments(builder, &builder->extras.items[begin->extras].attached,
                                 &builder->extras.items[end->extras].attached);
    }
}

/* A span that began before the window is not selected, but bounds the incomplete ones inside it. */
static struct waiting_event stand_in_for_early_span(const struct builder *builder,
                                                    const struct waiting_event *end) {
    int64_t start_ns = builder->selector.from_ns - 1;
    return (struct waiting_event){
        .time_ns = start_ns,
        .duration_ns = end->time_ns - start_ns,
        .cpu_ns = UNKNOWN,
        .extras = NONE,
        .kind = EVENT_COMPLETE,
    };
}

/* Gives each begin its duration, and removes the ends. A name's mark counts its open spans. */
static void pair_by_stack(struct builder *builder, track_id track, turn_vector *turns) {
    struct waiting_track *waiting = &builder->waiting.items[track];
    struct waiting_event *events = waiting->events.items;
    bool has_extra_ends = waiting->unended < 0;
    VECTOR(uint32_t) open = {0};
    size_t kept = 0;
    for (size_t i = 0; i < turns->count; i++) {
        struct turn turn = turns->items[i];
        struct waiting_event *event = &events[turn.event];
        if (event->kind == EVENT_BEGIN) {
            VECTOR_PUSH(&open, turn.event);
            turn.begin_depth = (uint32_t)open.count;
            ++*builder_string_mark(builder, event->name);
        } else if (event->kind == EVENT_INSTANT) {
            turn.begin_depth = (uint32_t)open.count + 1;
        }
        if (event->kind != EVENT_END) {
            turns->items[kept++] = turn;
        } else if (open.count == 0 && waiting->open_early > 0) {
            waiting->open_early--;
            *event = stand_in_for_early_span(builder, event);
            turns->items[kept++] = turn;
        } else if (open.count == 0 ||
                   (has_extra_ends && event->name && !*builder_string_mark(builder, event->name))) {
            waiting_warn(builder, "stray_end", track, event, "ends no open span, and was skipped");
        } else {
            struct waiting_event *begin = &events[open.items[--open.count]];
            --*builder_string_mark(builder, begin->name);
            finish_span(builder, begin, event);
        }
    }
    for (size_t i = 0; i < open.count; i++) {
        *builder_string_mark(builder, events[open.items[i]].name) = 0;
    }
    turns->count = kept;
    VECTOR_FREE(&open);
}

/* Some events must stay where the source put them: an empty span made of a begin and an end, and an
 * instant that a begin of its own time follows, since it is no part of that span. */
static void unrank_events_in_place(turn_vector *turns, const struct waiting_event *events) {
    int64_t next_begin_ns = UNKNOWN;
    for (size_t i = turns->count; i-- > 0;) {
        const struct waiting_event *event = &events[turns->items[i].event];
        if (event->kind == EVENT_BEGIN) {
            next_begin_ns = event->time_ns;
        }
        if ((event->kind == EVENT_BEGIN && event->duration_ns == 0) ||
            (event->kind == EVENT_INSTANT && event->time_ns == next_begin_ns)) {
            turns->items[i].ranked_as = NONE;
        }
    }
}

/* Each of those takes the rank of the begin before it, if that is of its own time. */
static void rank_by_place(turn_vector *turns, const struct waiting_event *events) {
    const struct turn *last_begin = NULL;
    for (size_t i = 0; i < turns->count; i++) {
        struct turn *turn = &turns->items[i];
        if (turn->ranked_as == NONE && last_begin &&
            events[last_begin->event].time_ns == events[turn->event].time_ns) {
            turn->ranked_as = last_begin->ranked_as;
        }
        if (events[turn->event].kind == EVENT_BEGIN) {
            last_begin = turn;
        }
    }
}

void turns_find(struct builder *builder, track_id track, turn_vector *turns) {
    const struct waiting_track *waiting = &builder->waiting.items[track];
    const struct waiting_event *events = waiting->events.items;
    list_in_file_order(waiting, turns);
    if (waiting->has_pairs) {
        sort_turns(turns, is_earlier, events);
        pair_by_stack(builder, track, turns);
        unrank_events_in_place(turns, events);
        rank_by_place(turns, events);
    }
    sort_turns(turns, goes_first, events);
}
