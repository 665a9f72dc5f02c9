/* Each collector's figures and verdict, and its pauses and heap over time. */
#include "base/sort.h"
#include "gc/gc_json.h"
#include "report/sections/series.h"

enum {
    MAX_COLLECTORS = 20,
    MAX_CHART_POINTS = 1000,
};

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
    series_write(page, "pause_series", &points, MAX_CHART_POINTS);

    series after = {0};
    for (size_t i = 0; i < gc->cycles.count; i++) {
        const struct gc_cycle *cycle = &gc->cycles.items[i];
        if (cycle->collector == index) {
            add_known_point(&points, cycle->seen_ns, cycle->heap_before_bytes);
            add_known_point(&after, cycle->seen_ns, cycle->heap_after_bytes);
        }
    }
    series_write(page, "heap_before_series", &points, MAX_CHART_POINTS);
    series_write(page, "heap_after_series", &after, MAX_CHART_POINTS);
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
