/* The top of the page: the inputs, their size, and what went wrong in reading them.
 * The page is meant to be passed on, so no input's folder appears in it. */
#include "model/types/catalog_queries.h"
#include "report/page.h"

#include <etch/detail/version.h>
#include <string.h>

enum {
    MAX_SOURCES = 50,
    MAX_FIRINGS = 5,
};

static const char *without_folders(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static void remove_folders_of(struct text *message, const char *path) {
    size_t folder_bytes = (size_t)(without_folders(path) - path);
    char *found = NULL;
    while (folder_bytes && (found = strstr(text_string(message), path))) {
        message->count -= folder_bytes;
        memmove(found, found + folder_bytes, message->count - (size_t)(found - message->items));
    }
}

static void write_source(struct page *page, const struct source *source) {
    static const char *const states[] = {
        [SOURCE_CLEAN] = "clean",
        [SOURCE_CUT] = "cut",
        [SOURCE_CRASHED] = "crashed",
        [SOURCE_LIVE] = "live",
    };
    const char *path = catalog_text(&page->trace->catalog, source->name);
    json_begin_object(&page->json, NULL);
    json_string(&page->json, "name", without_folders(path));
    json_string(&page->json, "format", source->format);
    json_string(&page->json, "state", states[source->state]);
    json_end_object(&page->json);
}

static void write_counts(struct page *page) {
    const struct trace *trace = page->trace;
    uint64_t finished = 0;
    uint64_t incomplete = 0;
    for (size_t i = 0; i < page->totals->summary->rows.count; i++) {
        finished += page->totals->summary->rows.items[i].count;
        incomplete += page->totals->summary->rows.items[i].incomplete;
    }
    uint64_t threads = 0;
    for (track_id track = 0; track < trace->catalog.tracks.count; track++) {
        threads += catalog_track(&trace->catalog, track)->kind == TRACK_THREAD &&
                   trace_track_spans(trace, track).count;
    }
    struct source all = catalog_combined_source(&trace->catalog);
    json_uint(&page->json, "spans", finished);
    json_uint(&page->json, "incomplete", incomplete);
    json_uint(&page->json, "threads", threads);
    json_uint(&page->json, "dropped", all.dropped);
    json_uint(&page->json, "overwritten", all.overwritten);
}

static void write_extent(struct page *page) {
    const struct selection *selection = page->selection;
    const struct extent *life = &page->trace->catalog.life;
    int64_t duration_ns = life->last_ns - life->first_ns;
    json_int(&page->json, "duration_ns", duration_ns);
    json_int(&page->json, "from_ns", page->totals->from_ns);
    json_int(&page->json, "to_ns", page->totals->to_ns);
    json_bool(&page->json, "is_selection", !selection_is_everything(selection));
}

/* A warning names its file first, and may name other inputs later. */
static void write_warning(struct page *page, const struct warning *warning) {
    const struct catalog *catalog = &page->trace->catalog;
    struct text message = {0};
    text_add(&message, warning->message);
    for (size_t i = 0; i < catalog->sources.count; i++) {
        remove_folders_of(&message, catalog_text(catalog, catalog->sources.items[i].name));
    }
    const char *shown = text_string(&message);
    const char *colon = strstr(shown, ": ");
    const char *slash = colon ? memrchr(shown, '/', (size_t)(colon - shown)) : NULL;
    json_begin_object(&page->json, NULL);
    json_string(&page->json, "message", slash && slash + 1 < colon ? slash + 1 : shown);
    json_uint(&page->json, "more", warning->message_has_count ? 0 : warning->count - 1);
    json_end_object(&page->json);
    text_free(&message);
}

static void write_firing(struct page *page, const struct firing *firing) {
    json_begin_object(&page->json, NULL);
    json_string(&page->json, "name", catalog_text(&page->trace->catalog, firing->name));
    json_int(&page->json, "start_ns", page_time_ns(page, firing->start_ns));
    json_int(&page->json, "duration_ns", firing->duration_ns);
    json_int(&page->json, "limit_ns", firing->limit_ns);
    json_end_object(&page->json);
}

void page_write_overview(struct page *page, const struct warnings *warnings) {
    const struct catalog *catalog = &page->trace->catalog;
    struct json_writer *json = &page->json;
    json_begin_object(json, "overview");
    json_string(json, "version", ETCH_VERSION);
    write_extent(page);
    write_counts(page);
    json_uint(json, "source_count", catalog->sources.count);
    json_begin_array(json, "sources");
    for (size_t i = 0; i < catalog->sources.count && i < MAX_SOURCES; i++) {
        write_source(page, &catalog->sources.items[i]);
    }
    json_end_array(json);
    json_begin_array(json, "warnings");
    for (size_t i = 0; i < warnings->list.count; i++) {
        write_warning(page, &warnings->list.items[i]);
    }
    json_end_array(json);
    json_begin_array(json, "firings");
    for (size_t i = 0; i < catalog->firings.count && i < MAX_FIRINGS; i++) {
        write_firing(page, &catalog->firings.items[i]);
    }
    json_end_array(json);
    json_end_object(json);
}
