/* The span table and the flame graph. Both cover every span, drawn or not. */
#include "analyze/summary_listing.h"
#include "analyze/trace_summary.h"
#include "report/page.h"

enum {
    MAX_TABLE_ROWS = 2500,
    MAX_FLAME_FRAMES = 8000,
};

static void write_histogram(const struct durations *durations, struct json_writer *json) {
    struct histogram histogram;
    durations_histogram(durations, &histogram);
    json_begin_array(json, "histogram");
    for (size_t i = 0; i < histogram.count; i++) {
        json_begin_array(json, NULL);
        json_int(json, NULL, histogram.buckets[i].low_ns);
        json_int(json, NULL, histogram.buckets[i].high_ns);
        json_uint(json, NULL, histogram.buckets[i].count);
        json_end_array(json);
    }
    json_end_array(json);
}

static void write_sums(struct page *page, const struct summary_row *row) {
    json_uint(&page->json, "name", page_string(page, row->name));
    json_bool(&page->json, "async", row->is_async);
    json_uint(&page->json, "count", row->count);
    json_int(&page->json, "total_ns", row->total_ns);
    json_int(&page->json, "self_ns", row->self_ns);
}

static void write_table_row(struct page *page, const struct summary_row *row) {
    struct json_writer *json = &page->json;
    json_begin_object(json, NULL);
    write_sums(page, row);
    json_uint(json, "category", page_string(page, row->category));
    json_uint(json, "incomplete", row->incomplete);
    json_int(json, "cpu_ns", row->cpu_ns);
    json_int(json, "p50_ns", row->distribution.p50_ns);
    json_int(json, "p90_ns", row->distribution.p90_ns);
    json_int(json, "p99_ns", row->distribution.p99_ns);
    json_int(json, "max_ns", row->distribution.max_ns);
    write_histogram(&row->durations, json);
    json_end_object(json);
}

static void write_frame(struct page *page, const struct summary_row *row, uint32_t depth) {
    json_begin_object(&page->json, NULL);
    write_sums(page, row);
    json_uint(&page->json, "depth", depth);
    json_end_object(&page->json);
}

static void write_listing(struct page *page, const char *key, const struct summary *summary,
                          size_t limit) {
    summary_listing listed = {0};
    summary_list(summary, limit, &listed);
    /* The page colours a name by its number, so the largest names should get one after another. */
    for (size_t i = 0; i < listed.count; i++) {
        page_string(page, summary->rows.items[listed.items[i].row].name);
    }
    json_begin_object(&page->json, key);
    json_uint(&page->json, "omitted", summary->rows.count - listed.count);
    json_begin_array(&page->json, "rows");
    for (size_t i = 0; i < listed.count; i++) {
        const struct summary_row *row = &summary->rows.items[listed.items[i].row];
        if (summary->grouping.by_caller) {
            write_frame(page, row, listed.items[i].depth);
        } else {
            write_table_row(page, row);
        }
    }
    json_end_array(&page->json);
    json_end_object(&page->json);
    VECTOR_FREE(&listed);
}

void page_write_table(struct page *page) {
    write_listing(page, "table", page->summary, MAX_TABLE_ROWS);
}

void page_write_flame(struct page *page) {
    struct summary *tree = trace_summarise(page->trace, true);
    write_listing(page, "flame", tree, MAX_FLAME_FRAMES);
    summary_free(tree);
}
