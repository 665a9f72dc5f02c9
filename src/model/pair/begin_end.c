#include "model/pair/begin_end.h"

/* A span that was still open when one around it ended. A later end may yet be its own. */
struct left_open {
    uint32_t event; /* NONE once it has ended */
    uint32_t older_of_name;
};

/* The begins of a track that have no end yet. A name's mark counts its open spans. */
struct pairing {
    struct pending *pending;
    track_id track;
    struct pending_event *events;
    VECTOR(uint32_t) open;
    VECTOR(struct left_open) left;
    struct map latest_left; /* by name */
    /* The end that first left spans open at the latest time, or NULL; and where those start. */
    const struct pending_event *crossing_end;
    size_t first_just_left;
    int64_t open_early; /* begins that the window filter let go */
    bool has_extra_ends;
    bool has_lost_begins;
};

static struct pending_event *pop_begin(struct pairing *pairing) {
    struct pending_event *begin = &pairing->events[pairing->open.items[--pairing->open.count]];
    --*string_mark(&pairing->pending->marks, begin->name);
    return begin;
}

static void finish_span(struct pending *pending, struct pending_event *begin,
                        const struct pending_event *end) {
    begin->duration_ns = end->time_ns - begin->time_ns;
    bool has_cpu = begin->cpu_ns != UNKNOWN && end->cpu_ns >= begin->cpu_ns;
    begin->cpu_ns = has_cpu ? end->cpu_ns - begin->cpu_ns : UNKNOWN;
    if (begin->extras == NONE) {
        begin->extras = end->extras;
    } else if (end->extras != NONE) {
        pending_merge(pending, &pending->extras.items[begin->extras].attached,
                      &pending->extras.items[end->extras].attached);
    }
}

static void abandon_open_spans(struct pairing *pairing, int64_t time_ns) {
    while (pairing->open.count > 0) {
        struct pending_event *begin = pop_begin(pairing);
        begin->duration_ns = time_ns - begin->time_ns;
        begin->flags |= EVENT_ABANDONED;
    }
    pairing->left.count = 0;
    map_free(&pairing->latest_left);
    pairing->open_early = 0;
    pairing->has_lost_begins = true;
}

/* A span that began before the window is not selected, but bounds the incomplete ones inside it.
 * Its end becomes a span that stands in for it. */
static void stand_in_for_early_span(const struct pending *pending, struct pending_event *end) {
    int64_t start_ns = pending->environment->selector.window.from_ns - 1;
    *end = (struct pending_event){
        .time_ns = start_ns,
        .duration_ns = end->time_ns - start_ns,
        .cpu_ns = UNKNOWN,
        .extras = NONE,
        .kind = EVENT_COMPLETE,
    };
}

/* Sets aside the open spans inside the innermost one of the end's name. */
static void leave_inner_spans_open(struct pairing *pairing, const struct pending_event *end) {
    size_t first = pairing->open.count;
    while (first > 0 && pairing->events[pairing->open.items[first - 1]].name != end->name) {
        first--;
    }
    if (first < pairing->open.count && !pairing->crossing_end) {
        pairing->crossing_end = end;
        pairing->first_just_left = pairing->left.count;
    }
    for (size_t i = first; i < pairing->open.count; i++) {
        uint32_t event = pairing->open.items[i];
        uint32_t *latest = map_place(&pairing->latest_left, pairing->events[event].name, 0);
        VECTOR_PUSH(&pairing->left, (struct left_open){event, *latest});
        *latest = (uint32_t)pairing->left.count - 1;
    }
    while (pairing->open.count > first) {
        pop_begin(pairing);
    }
}

/* Returns whether any from this place on is still open. */
static bool has_left_open(struct pairing *pairing, size_t first) {
    while (pairing->left.count > first && VECTOR_LAST(&pairing->left)->event == NONE) {
        pairing->left.count--;
    }
    return pairing->left.count > first;
}

/* Some writers put the ends of one moment outermost first, and then nothing stays open. */
static void warn_of_crossing(struct pairing *pairing) {
    if (pairing->crossing_end && has_left_open(pairing, pairing->first_just_left)) {
        pending_warn(pairing->pending, "crossed_end", pairing->track, pairing->crossing_end,
                     "ends while a span inside it is still open; that one was left open");
    }
    pairing->crossing_end = NULL;
}

/* The latest span of this name, or of any name for 0, that was left open from the place `first` on;
 * or NULL. */
static struct pending_event *take_left_open(struct pairing *pairing, string_id name, size_t first) {
    if (!has_left_open(pairing, first)) {
        return NULL;
    }
    name = name ? name : pairing->events[VECTOR_LAST(&pairing->left)->event].name;
    uint32_t *latest = map_place(&pairing->latest_left, name, 0);
    if (*latest == MAP_ABSENT || *latest < first) {
        return NULL;
    }
    struct left_open *left = &pairing->left.items[*latest];
    struct pending_event *begin = &pairing->events[left->event];
    *latest = left->older_of_name;
    left->event = NONE;
    return begin;
}

static struct pending_event *take_begin(struct pairing *pairing, const struct pending_event *end) {
    struct pending_event *left =
        pairing->crossing_end ? take_left_open(pairing, end->name, pairing->first_just_left) : NULL;
    if (left) {
        return left;
    }
    bool has_open = pairing->open.count > 0;
    if (has_open && end->name && *string_mark(&pairing->pending->marks, end->name) > 0) {
        leave_inner_spans_open(pairing, end);
        return pop_begin(pairing);
    }
    left = end->name || !has_open ? take_left_open(pairing, end->name, 0) : NULL;
    if (left) {
        return left;
    }
    return has_open && !(end->name && pairing->has_extra_ends) ? pop_begin(pairing) : NULL;
}

static void pair_end(struct pairing *pairing, struct pending_event *end) {
    struct pending *pending = pairing->pending;
    struct pending_event *begin = take_begin(pairing, end);
    if (begin) {
        finish_span(pending, begin, end);
    } else if (pairing->open.count == 0 && pairing->open_early > 0) {
        pairing->open_early--;
        stand_in_for_early_span(pending, end);
    } else if (!pairing->has_lost_begins) {
        pending_warn(pending, "stray_end", pairing->track, end,
                     "ends no open span, and was skipped");
    }
}

static void pair_in_order(struct pairing *pairing, sort_order *order) {
    size_t kept = 0;
    for (size_t i = 0; i < order->count; i++) {
        struct sort_entry entry = order->items[i];
        struct pending_event *event = &pairing->events[entry.event];
        if (pairing->crossing_end &&
            (event->time_ns > pairing->crossing_end->time_ns || event->kind != EVENT_END)) {
            warn_of_crossing(pairing);
        }
        if (event->kind == EVENT_BEGIN) {
            VECTOR_PUSH(&pairing->open, entry.event);
            entry.begin_depth = (uint32_t)pairing->open.count;
            ++*string_mark(&pairing->pending->marks, event->name);
        } else if (event->kind == EVENT_INSTANT) {
            entry.begin_depth = (uint32_t)pairing->open.count + 1;
        } else if (event->kind == EVENT_END) {
            pair_end(pairing, event);
        } else if (event->kind == EVENT_LOSS) {
            abandon_open_spans(pairing, event->time_ns);
        }
        if (event->kind != EVENT_END && event->kind != EVENT_LOSS) {
            order->items[kept++] = entry;
        }
    }
    order->count = kept;
    warn_of_crossing(pairing);
    while (pairing->open.count > 0) {
        pop_begin(pairing);
    }
    VECTOR_FREE(&pairing->open);
    VECTOR_FREE(&pairing->left);
    map_free(&pairing->latest_left);
}

void begin_end_pair(struct pending *pending, track_id id, struct dropped_pairs dropped,
                    sort_order *order) {
    const struct pending_track *track = &pending->tracks.items[id];
    struct pairing pairing = {
        .pending = pending,
        .track = id,
        .events = track->events.items,
        .open_early = pending->environment->sink->keeps_overlap ? 0 : dropped.open_early,
        .has_extra_ends = track->unended + dropped.open_early + dropped.open_late < 0,
    };
    pair_in_order(&pairing, order);
}
