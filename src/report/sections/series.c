#include "report/sections/series.h"

static void write_point(struct page *page, struct point point) {
    json_int(&page->json, NULL, page_time_ns(page, point.time_ns));
    json_double(&page->json, NULL, point.value);
}

void series_write(struct page *page, const char *key, series *points, size_t limit) {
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
