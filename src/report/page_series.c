/* Values over time: counters, and each collector's pauses and heap.
 *
 * A series that is too long is cut into equal runs of points, and each run keeps its least and its
 * greatest. So no spike is lost, and every point that is shown is a real one. */
#include "base/sort.h"
#include "gc/gc_json.h"
#include "model/args.h"
#include "report/page.h"

#include <math.h>

enum {
    MAX_COUNTERS = 200,
    MAX_COUNTER_POINTS = 60000, /* of all counters together */
    MAX_COLLECTORS = 20,
    MAX_CHART_POINTS = 1000,
};

struct point {
    int64_t time_ns;
    double value;
};

typedef VECTOR(struct point) series;

static void write_point(struct page *page, struct point point) {
    json_int(&page->json, NULL, point.time_ns - trace_start_ns(page->trace));
    json_double(&page->json, NULL, point.value);
}

/* Writes {count, points: [time, value, time, value...]}, and empties the series. */
static void write_series(struct page *page, const char *key, series *points, size_t limit) {
    size_t run_length = points->count <= limit ? 1 : points->count / (limit / 2) + 1;
    json_begin_object(&page->json, key);
    json_uint(&page->json, "count", points->count);
    json_begin_array(&page->json, "points");
    for (size_t first = 0; first < points->count; first += run_length) {
        size_t least = first;
        size_t greatest = first;
        for (size_t i = first; i < first + run_length && i < points->count; i++) {
            least = points->items[i].value < points->items[least].value ? i : least;
            greatest = points->items[i].value >= points->items[greatest].value ? i : greatest;
        }
        write_point(page, points->items[least < greatest ? least : greatest]);
        if (least != greatest) {
            write_point(page, points->items[least < greatest ? greatest : least]);
        }
    }
    json_end_array(&page->json);
    json_end_object(&page->json);
    points->count = 0;
}

static void write_counter(struct page *page, track_id id, series *points, size_t limit) {
    const struct track *track = catalog_track(&page->trace->catalog, id);
    json_begin_object(&page->json, NULL);
    json_uint(&page->json, "name", page_string(page, track->name));
    json_uint(&page->json, "key", page_string(page, track->series));
    json_uint(&page->json, "unit", page_string(page, track->unit));
    json_uint(&page->json, "process", page_process(page, track->process));
    write_series(page, "samples", points, limit);
    json_end_object(&page->json);
}

static bool ends_counter(const struct trace *trace, size_t sample) {
    return sample + 1 == trace->samples.count ||
           trace->samples.items[sample + 1].track != trace->samples.items[sample].track;
}

void page_write_counters(struct page *page) {
    const struct trace *trace = page->trace;
    size_t count = 0;
    for (size_t i = 0; i < trace->samples.count; i++) {
        count += ends_counter(trace, i);
    }
    size_t shown = count < MAX_COUNTERS ? count : MAX_COUNTERS;
    json_begin_object(&page->json, "counters");
    json_uint(&page->json, "omitted", count - shown);
    json_begin_array(&page->json, "rows");
    series points = {0};
    for (size_t i = 0, written = 0; written < shown; i++) {
        const struct sample *sample = &trace->samples.items[i];
        if (isfinite(arg_number(&sample->value))) {
            VECTOR_PUSH(&points, (struct point){sample->time_ns, arg_number(&sample->value)});
        }
        if (ends_counter(trace, i)) {
            write_counter(page, sample->track, &points, MAX_COUNTER_POINTS / shown);
            written++;
        }
    }
    VECTOR_FREE(&points);
    json_end_array(&page->json);
    json_end_object(&page->json);
}

static void add_known_point(series *points, int64_t time_ns, int64_t value) {
    if (time_ns != UNKNOWN && value != UNKNOWN) {
        VECTOR_PUSH(points, (struct point){time_ns, (double)value});
    }
}

static bool point_before(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct point *)a)->time_ns < ((const struct point *)b)->time_ns;
}

static void write_collector(struct page *page, uint32_t index) {
    const struct gc_model *gc = page->gc;
    const struct gc_collector *collector = &gc->collectors.items[index];
    json_begin_object(&page->json, NULL);
    gc_collector_write_json(gc, collector, &page->json);
    json_bool(&page->json, "is_sampled", collector->flags & GC_SAMPLED);
    json_bool(&page->json, "is_untimed", collector->flags & GC_UNTIMED);

    /* A pause that the source does not place is drawn where its cycle was seen. */
    series points = {0};
    for (uint32_t i = 0; i < collector->pauses.count; i++) {
        const struct gc_pause *pause = &gc->pauses.items[collector->pauses.first + i];
        bool uses_cycle = pause->start_ns == UNKNOWN && pause->cycle != NONE;
        add_known_point(&points,
                        uses_cycle ? gc->cycles.items[pause->cycle].seen_ns : pause->start_ns,
                        pause->duration_ns);
    }
    VECTOR_SORT(&points, point_before, NULL);
    write_series(page, "pause_series", &points, MAX_CHART_POINTS);

    series after = {0};
    for (size_t i = 0; i < gc->cycles.count; i++) {
        const struct gc_cycle *cycle = &gc->cycles.items[i];
        if (cycle->collector == index) {
            add_known_point(&points, cycle->seen_ns, cycle->heap_before_bytes);
            add_known_point(&after, cycle->seen_ns, cycle->heap_after_bytes);
        }
    }
    write_series(page, "heap_before_series", &points, MAX_CHART_POINTS);
    write_series(page, "heap_after_series", &after, MAX_CHART_POINTS);
    VECTOR_FREE(&points);
    VECTOR_FREE(&after);
    json_end_object(&page->json);
}

static bool pauses_more(const void *a, const void *b, const void *all_collectors) {
    const struct gc_collector *collectors = all_collectors;
    return collectors[*(const uint32_t *)a].time_ns[GC_TIME_PAUSE] >
           collectors[*(const uint32_t *)b].time_ns[GC_TIME_PAUSE];
}

void page_write_collectors(struct page *page) {
    VECTOR(uint32_t) order = {0};
    for (uint32_t i = 0; i < page->gc->collectors.count; i++) {
        VECTOR_PUSH(&order, i);
    }
    VECTOR_SORT(&order, pauses_more, page->gc->collectors.items);
    size_t shown = order.count < MAX_COLLECTORS ? order.count : MAX_COLLECTORS;
    json_begin_object(&page->json, "collectors");
    json_uint(&page->json, "omitted", order.count - shown);
    json_begin_array(&page->json, "rows");
    for (size_t i = 0; i < shown; i++) {
        write_collector(page, order.items[i]);
    }
    json_end_array(&page->json);
    json_end_object(&page->json);
    VECTOR_FREE(&order);
}
