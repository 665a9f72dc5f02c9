#include "analyze/activity.h"

#include "base/sort.h"

#include <math.h>
#include <string.h>

struct tally {
    struct durations durations;
    double time_in_window_ns;
};

struct measuring {
    const struct trace *trace;
    struct activity activity;
    VECTOR(struct tally) tallies; /* by name, as activity.names */
    struct map index;
};

static uint32_t find_name(struct measuring *measuring, track_id track, string_id category,
                          string_id name) {
    const struct catalog *catalog = &measuring->trace->catalog;
    bool is_async = catalog_track(catalog, track)->kind == TRACK_ASYNC;
    uint32_t *place = map_place(&measuring->index, map_pair(name, category), is_async);
    if (*place == MAP_ABSENT) {
        *place = (uint32_t)measuring->tallies.count;
        VECTOR_PUSH(&measuring->activity.names,
                    (struct name_activity){.name = catalog_text(catalog, name),
                                           .category = catalog_text(catalog, category),
                                           .is_async = is_async});
        VECTOR_EXTEND(&measuring->tallies, measuring->tallies.count + 1);
    }
    return *place;
}

static void add_unfinished_span(struct measuring *measuring, uint32_t row) {
    const struct trace *trace = measuring->trace;
    struct span span = {
        .track = trace->spans.track[row],
        .category = trace->spans.category[row],
        .name = trace->spans.name[row],
        .flags = trace->spans.flags[row],
        .start_ns = trace->spans.start_ns[row],
        .duration_ns = UNKNOWN,
        .args = trace_span_args(trace, row),
        .async = trace_async_origin(trace, row),
    };
    open_spans_add_span(&measuring->activity.open, &span);
}

static void add_spans(struct measuring *measuring, struct extent window) {
    const struct span_columns *spans = &measuring->trace->spans;
    /* Backwards, since open spans are taken from the innermost out. */
    for (uint32_t row = (uint32_t)spans->count; row-- > 0;) {
        int64_t duration_ns = spans->duration_ns[row];
        if (duration_ns == UNKNOWN) {
            add_unfinished_span(measuring, row);
            continue;
        }
        int64_t end_ns = spans->start_ns[row] + duration_ns;
        if (spans->flags[row] & SPAN_INSTANT || end_ns < window.first_ns ||
            end_ns > window.last_ns) {
            continue;
        }
        uint32_t name =
            find_name(measuring, spans->track[row], spans->category[row], spans->name[row]);
        struct tally *tally = &measuring->tallies.items[name];
        durations_add(&tally->durations, duration_ns);
        tally->time_in_window_ns += fmin((double)duration_ns, (double)(end_ns - window.first_ns));
    }
}

static void add_open_spans(struct measuring *measuring, struct extent window) {
    const struct trace *trace = measuring->trace;
    struct open_spans *open = &measuring->activity.open;
    for (size_t i = 0; i < trace->thread_states.count; i++) {
        open_spans_add_state(open, &trace->thread_states.items[i]);
    }
    open_spans_finish(open, &trace->catalog);
    for (size_t i = 0; i < open->spans.count; i++) {
        const struct open_span *span = &open->spans.items[i];
        uint32_t name = find_name(measuring, span->track, span->category, span->name);
        double from_ns = fmax((double)(span->start_ns - window.first_ns), 0);
        double to_ns = fmin((double)(span->start_ns + span->age_ns - window.first_ns),
                            (double)(window.last_ns - window.first_ns));
        measuring->activity.names.items[name].open_count++;
        measuring->tallies.items[name].time_in_window_ns += fmax(to_ns - from_ns, 0);
    }
}

struct activity activity_measure(const struct trace *trace, struct extent window) {
    struct measuring measuring = {.trace = trace};
    VECTOR_RESERVE(&measuring.tallies, 1);
    VECTOR_RESERVE(&measuring.activity.names, 1);
    add_spans(&measuring, window);
    add_open_spans(&measuring, window);
    double window_ns =
        window.last_ns > window.first_ns ? (double)(window.last_ns - window.first_ns) : NAN;
    for (size_t i = 0; i < measuring.tallies.count; i++) {
        struct name_activity *name = &measuring.activity.names.items[i];
        struct tally *tally = &measuring.tallies.items[i];
        name->count = durations_count(&tally->durations);
        name->rate_per_s = (double)name->count * 1e9 / window_ns;
        name->busy = tally->time_in_window_ns / window_ns;
        name->distribution = durations_distribution(&tally->durations);
        durations_free(&tally->durations);
    }
    VECTOR_FREE(&measuring.tallies);
    map_free(&measuring.index);
    return measuring.activity;
}

static double sort_key(const struct name_activity *name, enum activity_order order) {
    const double keys[ORDER_COUNT] = {
        [ORDER_BY_RATE] = (double)name->count,
        [ORDER_BY_P50] = (double)name->distribution.p50_ns,
        [ORDER_BY_P90] = (double)name->distribution.p90_ns,
        [ORDER_BY_P99] = (double)name->distribution.p99_ns,
        [ORDER_BY_MAX] = (double)name->distribution.max_ns,
        [ORDER_BY_BUSY] = isnan(name->busy) ? 0 : name->busy,
        [ORDER_BY_OPEN] = (double)name->open_count,
    };
    return keys[order];
}

static bool name_before(const void *a, const void *b, const void *context) {
    const struct name_activity *first = a;
    const struct name_activity *second = b;
    double first_key = sort_key(first, *(const enum activity_order *)context);
    double second_key = sort_key(second, *(const enum activity_order *)context);
    return first_key != second_key ? first_key > second_key : strcmp(first->name, second->name) < 0;
}

void activity_sort(struct activity *activity, enum activity_order order) {
    VECTOR_SORT(&activity->names, name_before, &order);
}

void activity_free(struct activity *activity) {
    VECTOR_FREE(&activity->names);
    open_spans_free(&activity->open);
}
