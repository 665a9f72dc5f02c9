/* The table of statistics. It covers every span, drawn or not. */
#include "report/page.h"

static void write_histogram(const struct histogram *histogram, struct json_writer *json) {
    json_begin_array(json, "histogram");
    for (size_t i = 0; i < histogram->count; i++) {
        json_begin_array(json, NULL);
        json_int(json, NULL, histogram->buckets[i].low_ns);
        json_int(json, NULL, histogram->buckets[i].high_ns);
        json_uint(json, NULL, histogram->buckets[i].count);
        json_end_array(json);
    }
    json_end_array(json);
}

static string_id location_of(struct page *page, const struct summary_row *figures) {
    const struct catalog *catalog = &page->trace->catalog;
    for (size_t i = 0; i < catalog->locations.count; i++) {
        const struct span_location *location = &catalog->locations.items[i];
        if (location->name == figures->name && location->category == figures->category) {
            return page_location(page, location->file, location->line);
        }
    }
    return 0;
}

static string_id description_of(struct page *page, string_id category) {
    const struct catalog *catalog = &page->trace->catalog;
    for (size_t i = 0; i < catalog->descriptions.count; i++) {
        if (catalog->descriptions.items[i].category == category) {
            return page_string(page, catalog->descriptions.items[i].description);
        }
    }
    return 0;
}

static void write_row(struct page *page, const struct span_table_row *row) {
    const struct summary_row *figures = row->figures;
    struct json_writer *json = &page->json;
    json_begin_object(json, NULL);
    json_uint(json, "name", page_string(page, figures->name));
    json_uint(json, "category", page_string(page, figures->category));
    json_uint(json, "description", description_of(page, figures->category));
    json_uint(json, "location", location_of(page, figures));
    json_bool(json, "async", figures->is_async);
    json_uint(json, "count", figures->count);
    json_uint(json, "incomplete", figures->incomplete);
    json_int(json, "total_ns", figures->total_ns);
    json_int(json, "self_ns", figures->self_ns);
    json_int(json, "cpu_ns", figures->cpu_ns);
    distribution_write_percentiles(&figures->distribution, json);
    uint32_t longest = span_table_longest(row);
    json_int(json, "longest_start_ns",
             longest == NONE ? UNKNOWN : page_time_ns(page, page->trace->spans.start_ns[longest]));
    write_histogram(&row->histogram, json);
    json_end_object(json);
}

void page_write_table(struct page *page) {
    const struct span_table *table = &page->totals->table;
    /* The page colours a name by its number, so the largest names should get one after another. */
    for (size_t i = 0; i < table->rows.count; i++) {
        page_string(page, table->rows.items[i].figures->name);
    }
    json_begin_object(&page->json, "table");
    json_uint(&page->json, "omitted", table->omitted_count);
    json_begin_array(&page->json, "rows");
    for (size_t i = 0; i < table->rows.count; i++) {
        write_row(page, &table->rows.items[i]);
    }
    json_end_array(&page->json);
    json_end_object(&page->json);
}
