/* The page's data while it is being written, and the parts that write it. page/data.js describes
 * the result.
 *
 * Every list has a limit, so that the page's size has one whatever the trace's. Where a limit takes
 * effect, the data says so, and so does the page. */
#ifndef ETCH_REPORT_PAGE_H
#define ETCH_REPORT_PAGE_H

#include "analyze/explain.h"
#include "analyze/summary.h"
#include "base/json_writer.h"

struct page {
    const struct trace *trace;
    const struct gc_model *gc;
    const struct summary *summary;
    const struct explanations *tails;
    struct json_writer json;
    double room_share; /* scales the limits of the timeline and the texts */

    /* Texts are written once, and referred to by number. */
    struct string_pool strings;
    size_t string_bytes;
    uint32_t *string_of_trace; /* a cache: one more than the page's number, or 0 */
};

static inline size_t page_room(const struct page *page, size_t full_limit) {
    return (size_t)(page->room_share * (double)full_limit);
}

/* A long text is cut. Once the page has its fill of texts, a new one becomes an ellipsis, so ask
 * for what matters most first. */
string_id page_text(struct page *page, const char *text, size_t length);
string_id page_string(struct page *page, string_id of_trace);
/* "server (pid 4100)"; empty for NONE. */
string_id page_process(struct page *page, process_id process);
bool page_has_room_for_values(const struct page *page);
void page_write_strings(struct page *page);

/* Each writes one member of the data. */
void page_write_table(struct page *page);
void page_write_flame(struct page *page);
void page_write_timeline(struct page *page);
void page_write_counters(struct page *page);
void page_write_collectors(struct page *page);

#endif
