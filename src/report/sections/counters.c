/* The counters, for the timeline. */
#include "model/types/args.h"
#include "report/sections/series.h"

#include <math.h>

enum {
    MAX_COUNTERS = 200,
    MAX_COUNTER_POINTS = 60000, /* of all counters together */
};

static void write_counter(struct page *page, track_id id, series *points, size_t limit) {
    const struct track *track = catalog_track(&page->trace->catalog, id);
    json_begin_object(&page->json, NULL);
    json_uint(&page->json, "name", page_string(page, track->name));
    json_uint(&page->json, "key", page_string(page, track->series));
    json_uint(&page->json, "unit", page_string(page, track->unit));
    json_uint(&page->json, "process", page_process(page, track->process));
    series_write(page, "samples", points, limit);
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
