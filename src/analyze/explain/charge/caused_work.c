#include "analyze/explain/charge/caused_work.h"

#include "base/bisect.h"
#include "base/sort.h"

enum {
    MAX_HANDOVERS = 4,
};

/* For each row, the index of the first link into it or into its nearest ancestor that has one. */
static uint32_t *find_incoming(const struct trace *trace) {
    uint32_t *incoming = memory_resize(NULL, trace->spans.count, sizeof *incoming);
    for (size_t row = 0; row < trace->spans.count; row++) {
        incoming[row] = NONE;
    }
    for (uint32_t i = (uint32_t)trace->links.count; i-- > 0;) {
        incoming[trace->links.items[i].to] = i;
    }
    for (size_t row = 0; row < trace->spans.count; row++) {
        if (incoming[row] == NONE && trace->spans.parent[row] != NONE) {
            incoming[row] = incoming[trace->spans.parent[row]];
        }
    }
    return incoming;
}

/* The link that caused the sender of this one, or NULL. */
static const struct link *link_before(const struct trace *trace, const uint32_t *incoming,
                                      const struct link *link) {
    uint32_t index = incoming[link->from];
    const struct link *earlier = index == NONE ? NULL : &trace->links.items[index];
    return earlier && earlier != link && earlier->to_ns <= link->from_ns ? earlier : NULL;
}

static bool is_reply(const struct trace *trace, const uint32_t *incoming, const struct link *link) {
    const struct link *earlier = link_before(trace, incoming, link);
    for (int hops = 0; earlier && hops < MAX_HANDOVERS; hops++) {
        if (trace->spans.track[earlier->from] == trace->spans.track[link->to]) {
            return true;
        }
        earlier = link_before(trace, incoming, earlier);
    }
    return false;
}

static int64_t end_of(const struct trace *trace, uint32_t row) {
    int64_t duration_ns = trace->spans.duration_ns[row];
    return duration_ns == UNKNOWN ? INT64_MAX : trace->spans.start_ns[row] + duration_ns;
}

static void add_link(struct caused_work *work, const struct trace *trace, const uint32_t *incoming,
                     const struct link *link) {
    int64_t start_ns = trace->spans.start_ns[link->to];
    bool was_open = start_ns < link->from_ns;
    if (trace->spans.duration_ns[link->to] == UNKNOWN ||
        (was_open && is_reply(trace, incoming, link))) {
        return;
    }
    struct caused_span caused = {
        .row = link->to,
        .sent_ns = link->from_ns,
        .begun_ns = was_open ? link->to_ns : start_ns,
        .end_ns = end_of(trace, link->to),
        .is_send_time_unsure = link->from_ns == trace->spans.start_ns[link->from],
    };
    for (int hops = 0; hops <= MAX_HANDOVERS; hops++) {
        caused.origin = trace->spans.track[link->from];
        caused.origin_ns = link->from_ns;
        if (caused.origin == trace->spans.track[caused.row]) {
            return;
        }
        VECTOR_PUSH(&work->spans, caused);
        link = link_before(trace, incoming, link);
        if (!link || end_of(trace, link->to) >= caused.end_ns) {
            return;
        }
    }
}

static bool caused_before(const void *a_item, const void *b_item, const void *context) {
    (void)context;
    const struct caused_span *a = a_item;
    const struct caused_span *b = b_item;
    return a->origin != b->origin ? a->origin < b->origin : a->end_ns < b->end_ns;
}

void caused_work_init(struct caused_work *work, const struct trace *trace) {
    size_t track_count = trace->catalog.tracks.count;
    *work =
        (struct caused_work){.first_of_track = memory_allocate(track_count + 1, sizeof(size_t))};
    if (!trace->links.count) {
        return;
    }
    uint32_t *incoming = find_incoming(trace);
    for (size_t i = 0; i < trace->links.count; i++) {
        add_link(work, trace, incoming, &trace->links.items[i]);
    }
    memory_free(incoming);
    VECTOR_SORT(&work->spans, caused_before, NULL);
    for (size_t i = 0; i < work->spans.count; i++) {
        work->first_of_track[work->spans.items[i].origin + 1]++;
    }
    for (size_t track = 0; track < track_count; track++) {
        work->first_of_track[track + 1] += work->first_of_track[track];
    }
}

void caused_work_free(struct caused_work *work) {
    VECTOR_FREE(&work->spans);
    memory_free(work->first_of_track);
}

struct caused_slice caused_work_ending(const struct caused_work *work, track_id origin,
                                       int64_t after_ns, int64_t by_ns) {
    size_t limit = work->first_of_track[origin + 1];
    size_t first = PARTITION_POINT(i, work->first_of_track[origin], limit,
                                   work->spans.items[i].end_ns <= after_ns);
    size_t end = first;
    while (end < limit && work->spans.items[end].end_ns <= by_ns) {
        end++;
    }
    return (struct caused_slice){end > first ? work->spans.items + first : NULL, end - first};
}
