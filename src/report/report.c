/* Writes the page: fixed text, with one JSON object in the middle.
 *
 * All that comes from the trace is in that object, and the scripts put it on the page only as text.
 * That is why no name or value can become markup. */
#include "report/report.h"

#include "analyze/trace_summary.h"
#include "gc/intervals.h"
#include "report/assets.h"
#include "report/explanation_json.h"
#include "report/page.h"

#include <etch/detail/version.h>
#include <string.h>

enum {
    MAX_TAILS = 8,
    MAX_TAIL_ROWS = 7,
    MAX_SOURCES = 50,
    MAX_DATA_BYTES = 24000000,
};

/* The limits count items, whose size varies. Data that comes out too large is written again with
 * less room; the last share is enough for the longest numbers. */
static const double room_shares[] = {1, 0.75, 0.55};

/* Folders are left out: the page is meant to be passed on. */
static void write_source(struct page *page, const struct source *source) {
    static const char *const states[] = {
        [SOURCE_CLEAN] = "clean",
        [SOURCE_CUT] = "cut",
        [SOURCE_CRASHED] = "crashed",
        [SOURCE_LIVE] = "live",
    };
    const char *path = catalog_text(&page->trace->catalog, source->name);
    const char *slash = strrchr(path, '/');
    json_begin_object(&page->json, NULL);
    json_string(&page->json, "name", slash ? slash + 1 : path);
    json_string(&page->json, "format", source->format);
    json_string(&page->json, "state", states[source->state]);
    json_end_object(&page->json);
}

static void write_counts(struct page *page) {
    const struct trace *trace = page->trace;
    uint64_t finished = 0;
    uint64_t incomplete = 0;
    for (size_t i = 0; i < page->summary->rows.count; i++) {
        finished += page->summary->rows.items[i].count;
        incomplete += page->summary->rows.items[i].incomplete;
    }
    uint64_t threads = 0;
    for (track_id track = 0; track < trace->catalog.tracks.count; track++) {
        threads += catalog_track(&trace->catalog, track)->kind == TRACK_THREAD &&
                   trace_track_spans(trace, track).count;
    }
    uint64_t dropped = 0;
    uint64_t overwritten = 0;
    for (size_t i = 0; i < trace->catalog.sources.count; i++) {
        dropped += trace->catalog.sources.items[i].dropped;
        overwritten += trace->catalog.sources.items[i].overwritten;
    }
    json_uint(&page->json, "spans", finished);
    json_uint(&page->json, "incomplete", incomplete);
    json_uint(&page->json, "threads", threads);
    json_uint(&page->json, "dropped", dropped);
    json_uint(&page->json, "overwritten", overwritten);
}

static void write_extent(struct page *page, const struct selection *selection) {
    const struct extent *life = &page->trace->catalog.life;
    int64_t duration_ns = life->last_ns - life->first_ns;
    int64_t to_ns = selection->has_to ? time_min(selection->to_ns, duration_ns) : duration_ns;
    json_int(&page->json, "duration_ns", duration_ns);
    json_int(&page->json, "from_ns", selection->has_from ? time_min(selection->from_ns, to_ns) : 0);
    json_int(&page->json, "to_ns", to_ns);
    json_bool(&page->json, "is_selection", !selection_is_everything(selection));
}

static void write_overview(struct page *page, const struct selection *selection,
                           const struct warnings *warnings) {
    const struct catalog *catalog = &page->trace->catalog;
    struct json_writer *json = &page->json;
    json_begin_object(json, "overview");
    json_string(json, "version", ETCH_VERSION);
    write_extent(page, selection);
    write_counts(page);
    json_uint(json, "source_count", catalog->sources.count);
    json_begin_array(json, "sources");
    for (size_t i = 0; i < catalog->sources.count && i < MAX_SOURCES; i++) {
        write_source(page, &catalog->sources.items[i]);
    }
    json_end_array(json);
    json_begin_array(json, "warnings");
    for (size_t i = 0; i < warnings->list.count; i++) {
        const struct warning *warning = &warnings->list.items[i];
        json_begin_object(json, NULL);
        json_string(json, "message", warning->message);
        json_uint(json, "more", warning->message_has_count ? 0 : warning->count - 1);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void write_tails(struct page *page) {
    json_begin_array(&page->json, "tails");
    for (size_t i = 0; i < page->tails->count; i++) {
        json_begin_object(&page->json, NULL);
        explanation_write_json(&page->tails->items[i], page->trace, MAX_TAIL_ROWS, &page->json);
        json_end_object(&page->json);
    }
    json_end_array(&page->json);
}

/* Takes a copy of the page, so that each attempt starts with no texts. */
static struct text data_of(struct page page, const struct selection *selection,
                           const struct warnings *warnings) {
    struct text data = {0};
    page.json = (struct json_writer){.output = output_open_text(&data)};
    page.string_of_trace =
        memory_allocate(string_count(&page.trace->catalog.strings), sizeof *page.string_of_trace);
    json_begin_object(&page.json, NULL);
    write_overview(&page, selection, warnings);
    write_tails(&page);
    page_write_table(&page);
    page_write_flame(&page);
    page_write_collectors(&page);
    page_write_counters(&page);
    page_write_timeline(&page);
    page_write_strings(&page);
    json_end_object(&page.json);
    output_flush(page.json.output);
    output_discard(page.json.output);
    memory_free(page.string_of_trace);
    string_pool_free(&page.strings);
    return data;
}

void report_write(const struct trace *trace, const struct gc_model *gc,
                  const struct selection *selection, const struct warnings *warnings,
                  struct output *output) {
    struct explainer *explainer = explainer_create(trace, gc, NULL);
    struct explanations tails = explain_worst_tails(explainer, MAX_TAILS);
    explainer_free(explainer);
    struct summary *summary = trace_summarise(trace, false);
    struct page page = {.trace = trace, .gc = gc, .summary = summary, .tails = &tails};
    struct text data = {0};
    for (size_t i = 0; i < COUNT_OF(room_shares) && (i == 0 || data.count > MAX_DATA_BYTES); i++) {
        text_free(&data);
        page.room_share = room_shares[i];
        data = data_of(page, selection, warnings);
    }
    output_text(output, (const char *)report_page_head);
    output_write(output, data.items, data.count);
    output_text(output, (const char *)report_page_tail);

    text_free(&data);
    summary_free(summary);
    explanations_free(&tails);
}
