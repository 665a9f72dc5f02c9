/* Writes the links between the timeline's spans. */
#include "report/timeline/detail.h"
#include "report/timeline/encoder.h"

enum {
    MAX_LINKS = 40000,
};

/* Returns false if either end was merged into a block. */
static bool write_link(struct encoder *encoder, const struct link *link) {
    uint32_t from = map_get(&encoder->item_of_row, link->from, 0);
    uint32_t to = map_get(&encoder->item_of_row, link->to, 0);
    if (from == MAP_ABSENT || to == MAP_ABSENT) {
        return false;
    }
    const int64_t *start_ns = encoder->page->trace->spans.start_ns;
    struct json_writer *json = &encoder->page->json;
    json_uint(json, NULL, from);
    json_uint(json, NULL, to);
    json_int(json, NULL, link->from_ns - start_ns[link->from]);
    json_int(json, NULL, link->to_ns - start_ns[link->to]);
    return true;
}

/* [from, to, how far into `from`, how far into `to`...], those of slow spans first. */
void encoder_write_links(struct encoder *encoder) {
    const struct trace *trace = encoder->page->trace;
    const uint8_t *details = encoder->timeline->details;
    const struct thinning *thinning = encoder->page->thinning;
    size_t max_links = page_room(encoder->page, MAX_LINKS);
    size_t count = 0;
    json_begin_array(&encoder->page->json, "links");
    for (int wants_slow = 1; wants_slow >= 0; wants_slow--) {
        for (size_t i = 0; i < trace->links.count && count < max_links; i++) {
            const struct link *link = &trace->links.items[i];
            bool is_slow = details[link->from] >= DETAIL_SLOW || details[link->to] >= DETAIL_SLOW;
            count += is_slow == wants_slow && write_link(encoder, link);
        }
    }
    json_end_array(&encoder->page->json);
    json_uint(&encoder->page->json, "omitted_links",
              trace->links.count - count + (thinning ? thinning->omitted_link_count : 0));
}
