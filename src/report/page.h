/* The page's data while it is being written, and the parts that write it. page/data.js describes
 * the result.
 *
 * Every list has a limit, so that the page's size has one whatever the trace's. Where a limit takes
 * effect, the data says so, and so does the page. */
#ifndef ETCH_REPORT_PAGE_H
#define ETCH_REPORT_PAGE_H

#include "analyze/explain.h"
#include "analyze/explain/track_lookup.h"
#include "base/json_writer.h"
#include "report/thinning/thinning.h"
#include "report/totals/counted.h"

struct page {
    const struct trace *trace;
    const struct track_lookup *lookup;
    const struct gc_model *gc;
    const struct selection *selection; /* what the trace was read under */
    const struct totals *totals;
    const struct thinning *thinning; /* NULL if the trace has all its spans */
    const struct explanations *tails;
    struct json_writer json;
    double room_share; /* scales the limits of the timeline and the texts */

    /* Texts are written once, and referred to by number. */
    struct string_pool strings;
    size_t string_bytes;
    /* Two caches, by the trace's ids. Each holds one more than the page's number, or 0. */
    VECTOR(uint32_t) string_of_trace;
    VECTOR(uint32_t) title_of_process;
    struct map title_counts; /* how many processes have each title */
};

static inline size_t page_room(const struct page *page, size_t full_limit) {
    return (size_t)(page->room_share * (double)full_limit);
}

/* A time as the page has it. */
static inline int64_t page_time_ns(const struct page *page, int64_t time_ns) {
    return time_ns == UNKNOWN ? UNKNOWN : time_ns - trace_start_ns(page->trace);
}

static inline const struct block *page_block(const struct page *page, uint32_t index) {
    return &page->thinning->blocks.list.items[index];
}

/* A long text is cut. Once the page has its fill of texts, a new one becomes an ellipsis, so ask
 * for what matters most first. */
string_id page_text(struct page *page, const char *text, size_t length);
string_id page_string(struct page *page, string_id of_trace);
/* "python (pid 4100): GPU 0", which no other process has; empty for NONE. */
string_id page_process(struct page *page, process_id process);
/* "worker (4107)". */
string_id page_track(struct page *page, track_id track);
/* A path as the page may show it: without its folders, unless it lies inside a project.
 * NULL stays NULL. */
const char *page_file_name(const char *path);
/* "table.c:212"; empty with no file. */
string_id page_location(struct page *page, string_id file, uint32_t line);
bool page_has_room_for_values(const struct page *page);
void page_write_strings(struct page *page);
void page_free_strings(struct page *page);

/* Each writes one member of the data. */
void page_write_overview(struct page *page, const struct warnings *warnings);
void page_write_tails(struct page *page);
void page_write_table(struct page *page);
void page_write_heat_maps(struct page *page);
void page_write_flame(struct page *page);
void page_write_sampled_flames(struct page *page);
void page_write_timeline(struct page *page);
void page_write_counters(struct page *page);
void page_write_collectors(struct page *page);

#endif
