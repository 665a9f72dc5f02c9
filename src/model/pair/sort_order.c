/* The events are first put in order of time by a merge sort, which reads and writes in sequence, so
 * a track that lies in a scratch file is sorted as an external sort would. After that only events
 * of one time change places, and only their entries move. */
#include "model/pair/sort_order.h"

#include "base/sort.h"

enum {
    RANK_OF_INSTANT = -1,
    RANK_OF_LINK = -2
};

static bool is_earlier(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct pending_event *)a)->time_ns < ((const struct pending_event *)b)->time_ns;
}

/* Most tracks are in order already, which this finds without a call for each event. */
static void list_by_time(struct pending_track *track, sort_order *order) {
    for (size_t i = 1; i < track->events.count; i++) {
        if (track->events.items[i].time_ns < track->events.items[i - 1].time_ns) {
            VECTOR_SORT(&track->events, is_earlier, NULL);
            break;
        }
    }
    VECTOR_RESERVE(order, track->events.count);
    order->count = track->events.count;
    for (size_t i = 0; i < order->count; i++) {
        order->items[i] = (struct sort_entry){.event = (uint32_t)i, .ranked_as = (uint32_t)i};
    }
}

/* Among events of one time, the larger goes first. So of two spans, the longer is the outer. */
static int64_t rank_of(const struct sort_entry *entry, const struct pending_event *events) {
    const int64_t rank_of_endless_span = INT64_MAX - 1;
    if (entry->ranked_as == NONE) {
        return rank_of_endless_span;
    }
    const struct pending_event *event = &events[entry->ranked_as];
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

static inline bool goes_first(const void *a_entry, const void *b_entry, const void *context) {
    const struct pending_event *events = context;
    const struct sort_entry *a = a_entry;
    const struct sort_entry *b = b_entry;
    int64_t a_ns = events[a->event].time_ns;
    int64_t b_ns = events[b->event].time_ns;
    return a_ns != b_ns ? a_ns < b_ns : rank_of(a, events) > rank_of(b, events);
}

static void sort_by_rank(sort_order *order, const struct pending_event *events) {
    for (size_t i = 1; i < order->count; i++) {
        if (goes_first(&order->items[i], &order->items[i - 1], events)) {
            VECTOR_SORT(order, goes_first, events);
            return;
        }
    }
}

/* Some events must stay where the source put them: an empty span made of a begin and an end, and an
 * instant that a begin of its own time follows, since it is no part of that span. */
static void unrank_events_in_place(sort_order *order, const struct pending_event *events) {
    int64_t next_begin_ns = UNKNOWN;
    for (size_t i = order->count; i-- > 0;) {
        const struct pending_event *event = &events[order->items[i].event];
        if (event->kind == EVENT_BEGIN) {
            next_begin_ns = event->time_ns;
        }
        if ((event->kind == EVENT_BEGIN && event->duration_ns == 0) ||
            (event->kind == EVENT_INSTANT && event->time_ns == next_begin_ns)) {
            order->items[i].ranked_as = NONE;
        }
    }
}

/* Each of those takes the rank of the begin before it, if that is of its own time. */
static void rank_by_place(sort_order *order, const struct pending_event *events) {
    const struct sort_entry *last_begin = NULL;
    for (size_t i = 0; i < order->count; i++) {
        struct sort_entry *entry = &order->items[i];
        if (entry->ranked_as == NONE && last_begin &&
            events[last_begin->event].time_ns == events[entry->event].time_ns) {
            entry->ranked_as = last_begin->ranked_as;
        }
        if (events[entry->event].kind == EVENT_BEGIN) {
            last_begin = entry;
        }
    }
}

void sort_order_find(struct pending *pending, track_id id, struct dropped_pairs dropped,
                     sort_order *order) {
    struct pending_track *track = &pending->tracks.items[id];
    struct pending_event *events = track->events.items;
    list_by_time(track, order);
    if (track->has_pairs) {
        begin_end_pair(pending, id, dropped, order);
        unrank_events_in_place(order, events);
        rank_by_place(order, events);
    }
    sort_by_rank(order, events);
}
