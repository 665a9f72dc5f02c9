/* Writes the values of the timeline's spans. A member of an object has its path for a key, such as
 * "user.id", as it has in an explanation; so a search finds what the page prints. */
#include "base/sort.h"
#include "model/types/args.h"
#include "report/timeline/detail.h"
#include "report/timeline/encoder.h"

enum {
    MAX_VALUES = 220000,
    MAX_VALUES_OF_SPAN = 100,
};

struct value_writer {
    struct encoder *encoder;
    size_t count;
    struct text path;
    VECTOR(size_t) outer_lengths; /* of the path, outside each object that is open */
};

static void write_value(struct value_writer *writer, uint32_t item, const struct arg *arg) {
    struct page *page = writer->encoder->page;
    struct text *value = &writer->encoder->scratch;
    value->count = 0;
    arg_describe(arg, &page->trace->catalog.strings, value);
    json_uint(&page->json, NULL, item);
    json_uint(&page->json, NULL, page_text(page, writer->path.items, writer->path.count));
    json_uint(&page->json, NULL, page_text(page, text_string(value), value->count));
    writer->count++;
}

/* Returns whether they all found room. */
static bool write_values_of(struct value_writer *writer, uint32_t item) {
    struct page *page = writer->encoder->page;
    struct arg_list args = trace_span_args(page->trace, writer->encoder->items.items[item].source);
    size_t max_count = writer->count + MAX_VALUES_OF_SPAN;
    writer->path.count = 0;
    writer->outer_lengths.count = 0;
    for (size_t i = 0; i < args.count; i++) {
        const struct arg *arg = &args.items[i];
        if (arg->type == ARG_CLOSE && writer->outer_lengths.count) {
            writer->path.count = writer->outer_lengths.items[--writer->outer_lengths.count];
            continue;
        }
        size_t outer_length = writer->path.count;
        text_add(&writer->path, catalog_text(&page->trace->catalog, arg->key));
        if (arg->type == ARG_OBJECT && arg[1].type != ARG_CLOSE) {
            VECTOR_PUSH(&writer->outer_lengths, outer_length);
            text_add(&writer->path, ".");
            continue;
        }
        if (writer->count == max_count || writer->count == page_room(page, MAX_VALUES) ||
            !page_has_room_for_values(page)) {
            return false;
        }
        write_value(writer, item, arg);
        writer->path.count = outer_length;
        i += arg_extent(arg) - 1;
    }
    return true;
}

static bool matters_more(const void *a, const void *b, const void *context) {
    const struct encoder *encoder = context;
    const struct item_record *first = &encoder->items.items[*(const uint32_t *)a];
    const struct item_record *second = &encoder->items.items[*(const uint32_t *)b];
    const uint8_t *details = encoder->timeline->details;
    if (details[first->source] != details[second->source]) {
        return details[first->source] > details[second->source];
    }
    return first->duration_ns > second->duration_ns;
}

/* [item, key, value...], the spans that matter most first. */
void encoder_write_values(struct encoder *encoder) {
    VECTOR(uint32_t) order = {0};
    for (uint32_t item = 0; item < encoder->items.count; item++) {
        uint32_t row = encoder_source(encoder, item, LANE_SPANS);
        if (row != NONE && trace_span_args(encoder->page->trace, row).count) {
            VECTOR_PUSH(&order, item);
        }
    }
    VECTOR_SORT(&order, matters_more, encoder);
    struct json_writer *json = &encoder->page->json;
    struct value_writer writer = {.encoder = encoder};
    json_begin_array(json, "values");
    for (size_t i = 0; i < order.count; i++) {
        encoder->short_of_values_count += !write_values_of(&writer, order.items[i]);
    }
    json_end_array(json);
    json_uint(json, "spans_short_of_values", encoder->short_of_values_count);
    text_free(&writer.path);
    VECTOR_FREE(&writer.outer_lengths);
    VECTOR_FREE(&order);
}
