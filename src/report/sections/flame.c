/* The flame graph of spans. It covers every span, drawn or not. */
#include "analyze/summary_listing.h"
#include "report/page.h"

enum {
    MAX_FLAME_FRAMES = 8000,
};

static void write_frame(struct page *page, const struct summary_row *row, uint32_t depth) {
    json_begin_object(&page->json, NULL);
    json_uint(&page->json, "name", page_string(page, row->name));
    json_bool(&page->json, "async", row->is_async);
    json_uint(&page->json, "count", row->count);
    json_int(&page->json, "total_ns", row->total_ns);
    json_int(&page->json, "self_ns", row->self_ns);
    json_uint(&page->json, "depth", depth);
    json_end_object(&page->json);
}

void page_write_flame(struct page *page) {
    const struct summary *tree = page->totals->call_tree;
    summary_listing listed = {0};
    summary_list(tree, MAX_FLAME_FRAMES, &listed);
    json_begin_object(&page->json, "flame");
    json_uint(&page->json, "omitted", tree->rows.count - listed.count);
    json_begin_array(&page->json, "rows");
    for (size_t i = 0; i < listed.count; i++) {
        write_frame(page, &tree->rows.items[listed.items[i].row], listed.items[i].depth);
    }
    json_end_array(&page->json);
    json_end_object(&page->json);
    VECTOR_FREE(&listed);
}
