/* Writes the timeline: its items in columns, and the values and links of those that are spans.
 * Items are numbered through all lanes, in the order written. */
#include "base/sort.h"
#include "model/args.h"
#include "report/detail.h"
#include "report/timeline.h"

#include <string.h>

enum {
    MAX_VALUES = 220000,
    MAX_VALUES_OF_SPAN = 64,
    MAX_LINKS = 40000,
};

/* In the column of counts, for items that are no block. */
enum item_mark {
    MARK_INCOMPLETE = -1,
    MARK_INSTANT = 0,
};

/* An item as the page has it. Times are from the end of the item before it in its lane. */
struct item_record {
    int64_t gap_ns;
    int64_t duration_ns;
    int64_t label;
    int64_t count;
    int64_t part_ns; /* a span's time in its children; a block's time between its members */
    int64_t cpu_ns;  /* -1 if unknown */
    uint32_t row;    /* NONE unless it is one span */
};

struct triple {
    int64_t parts[3];
};

struct label_record {
    string_id name;
    string_id category;
};

typedef VECTOR(struct triple) triple_vector;

struct encoder {
    struct page *page;
    const struct timeline *timeline;
    VECTOR(struct item_record) items;
    VECTOR(struct label_record) labels;
    struct map label_index;
    struct map item_of_row;
    struct text scratch;
    size_t merged_count;
    bool has_cpu_time;
};

static uint32_t label_of(struct encoder *encoder, string_id name, string_id category) {
    uint32_t *index = map_place(&encoder->label_index, name, category);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)encoder->labels.count;
        VECTOR_PUSH(&encoder->labels, (struct label_record){name, category});
    }
    return *index;
}

static uint32_t item_label(struct encoder *encoder, enum lane_content content, uint32_t source) {
    struct page *page = encoder->page;
    const struct trace *trace = page->trace;
    if (content == LANE_SPANS) {
        return label_of(encoder, page_string(page, trace->spans.name[source]),
                        page_string(page, trace->spans.category[source]));
    }
    struct text *name = &encoder->scratch;
    name->count = 0;
    if (content == LANE_PAUSES) {
        const char *own_name = page->gc->pauses.items[source].name;
        text_add(name, own_name ? own_name : "GC pause");
    } else {
        text_add(name, "running on ");
        catalog_describe_track(&trace->catalog, trace->fiber_runs.items[source].thread, name);
    }
    return label_of(encoder, page_text(page, name->items, name->count), 0);
}

static void encode_span(struct encoder *encoder, uint32_t row, struct item_record *record) {
    const struct span_columns *spans = &encoder->page->trace->spans;
    record->row = row;
    *map_place(&encoder->item_of_row, row, 0) = (uint32_t)encoder->items.count;
    if (spans->flags[row] & SPAN_INSTANT) {
        record->count = MARK_INSTANT;
    } else if (spans->duration_ns[row] == UNKNOWN) {
        record->count = MARK_INCOMPLETE;
    } else {
        record->part_ns = spans->duration_ns[row] - spans->self_ns[row];
    }
    if (spans->cpu_ns[row] != UNKNOWN) {
        record->cpu_ns = spans->cpu_ns[row];
        encoder->has_cpu_time = true;
    }
}

static void encode_lane(struct encoder *encoder, const struct timeline_lane *lane) {
    int64_t reached_ns = trace_start_ns(encoder->page->trace);
    for (size_t i = 0; i < lane->items.count; i++) {
        const struct timeline_item *item = &lane->items.items[i];
        struct item_record record = {
            .gap_ns = item->start_ns - reached_ns,
            .duration_ns = item->end_ns - item->start_ns,
            .label = item_label(encoder, lane->content, item->source),
            .count = item->count,
            .part_ns = item->end_ns - item->start_ns - item->busy_ns,
            .cpu_ns = -1,
            .row = NONE,
        };
        if (lane->content == LANE_SPANS && item->count == 1) {
            encode_span(encoder, item->source, &record);
        } else if (lane->content == LANE_SPANS) {
            encoder->merged_count += item->count;
        }
        VECTOR_PUSH(&encoder->items, record);
        reached_ns = item->end_ns;
    }
}

static void write_group(struct encoder *encoder, const struct timeline_group *group) {
    static const char *const contents[] = {
        [LANE_SPANS] = "spans", [LANE_PAUSES] = "pauses", [LANE_FIBER_RUNS] = "runs"};
    struct json_writer *json = &encoder->page->json;
    json_begin_object(json, NULL);
    json_string(json, "kind", group->kind);
    json_uint(json, "title", group->title);
    json_uint(json, "process", page_process(encoder->page, group->process));
    json_int(json, "track", group->track == NONE ? UNKNOWN : group->track);
    json_uint(json, "count", group->member_count);
    json_begin_array(json, "lanes");
    for (size_t i = 0; i < group->lanes.count; i++) {
        const struct timeline_lane *lane = &group->lanes.items[i];
        if (lane->items.count) {
            json_begin_array(json, NULL);
            json_string(json, NULL, contents[lane->content]);
            json_uint(json, NULL, lane->items.count);
            json_end_array(json);
            encode_lane(encoder, lane);
        }
    }
    json_end_array(json);
    json_end_object(json);
}

static void write_columns(struct encoder *encoder) {
    static const struct {
        const char *key;
        size_t offset;
    } columns[] = {
        {"gap_ns", offsetof(struct item_record, gap_ns)},
        {"duration_ns", offsetof(struct item_record, duration_ns)},
        {"label", offsetof(struct item_record, label)},
        {"count", offsetof(struct item_record, count)},
        {"part_ns", offsetof(struct item_record, part_ns)},
        {"cpu_ns", offsetof(struct item_record, cpu_ns)},
    };
    struct json_writer *json = &encoder->page->json;
    for (size_t column = 0; column < COUNT_OF(columns); column++) {
        bool is_empty = columns[column].offset == offsetof(struct item_record, cpu_ns) &&
                        !encoder->has_cpu_time;
        json_begin_array(json, columns[column].key);
        for (size_t i = 0; !is_empty && i < encoder->items.count; i++) {
            int64_t value;
            memcpy(&value, (const char *)&encoder->items.items[i] + columns[column].offset,
                   sizeof value);
            json_int(json, NULL, value);
        }
        json_end_array(json);
    }
    json_begin_array(json, "labels");
    for (size_t i = 0; i < encoder->labels.count; i++) {
        json_uint(json, NULL, encoder->labels.items[i].name);
        json_uint(json, NULL, encoder->labels.items[i].category);
    }
    json_end_array(json);
}

/* Writes the list flat, and frees it. */
static void write_triples(struct json_writer *json, const char *key, triple_vector *triples) {
    json_begin_array(json, key);
    for (size_t i = 0; i < triples->count; i++) {
        for (size_t part = 0; part < COUNT_OF(triples->items[i].parts); part++) {
            json_int(json, NULL, triples->items[i].parts[part]);
        }
    }
    json_end_array(json);
    VECTOR_FREE(triples);
}

/* Returns whether they all found room. */
static bool add_values(struct encoder *encoder, uint32_t item, triple_vector *values) {
    struct page *page = encoder->page;
    struct arg_list args = trace_span_args(page->trace, encoder->items.items[item].row);
    for (size_t i = 0, added = 0; i < args.count; i += arg_extent(&args.items[i]), added++) {
        if (added == MAX_VALUES_OF_SPAN || values->count == page_room(page, MAX_VALUES) ||
            !page_has_room_for_values(page)) {
            return false;
        }
        encoder->scratch.count = 0;
        arg_describe(&args.items[i], &page->trace->catalog.strings, &encoder->scratch);
        string_id key = page_string(page, args.items[i].key);
        string_id value = page_text(page, text_string(&encoder->scratch), encoder->scratch.count);
        VECTOR_PUSH(values, (struct triple){{item, key, value}});
    }
    return true;
}

static bool matters_more(const void *a, const void *b, const void *context) {
    const struct encoder *encoder = context;
    const struct item_record *first = &encoder->items.items[*(const uint32_t *)a];
    const struct item_record *second = &encoder->items.items[*(const uint32_t *)b];
    const uint8_t *details = encoder->timeline->details;
    if (details[first->row] != details[second->row]) {
        return details[first->row] > details[second->row];
    }
    return first->duration_ns > second->duration_ns;
}

/* [item, key, value], the spans that matter most first. */
static void write_values(struct encoder *encoder) {
    VECTOR(uint32_t) order = {0};
    for (uint32_t item = 0; item < encoder->items.count; item++) {
        uint32_t row = encoder->items.items[item].row;
        if (row != NONE && trace_span_args(encoder->page->trace, row).count) {
            VECTOR_PUSH(&order, item);
        }
    }
    VECTOR_SORT(&order, matters_more, encoder);
    triple_vector values = {0};
    size_t short_count = 0;
    for (size_t i = 0; i < order.count; i++) {
        short_count += !add_values(encoder, order.items[i], &values);
    }
    VECTOR_FREE(&order);
    write_triples(&encoder->page->json, "values", &values);
    json_uint(&encoder->page->json, "spans_short_of_values", short_count);
}

/* [from, to, wait], those of slow spans first. */
static void write_links(struct encoder *encoder) {
    const struct trace *trace = encoder->page->trace;
    const uint8_t *details = encoder->timeline->details;
    size_t max_links = page_room(encoder->page, MAX_LINKS);
    triple_vector links = {0};
    for (int wants_slow = 1; wants_slow >= 0; wants_slow--) {
        for (size_t i = 0; i < trace->links.count && links.count < max_links; i++) {
            const struct link *link = &trace->links.items[i];
            bool is_slow = details[link->from] >= DETAIL_SLOW || details[link->to] >= DETAIL_SLOW;
            if (is_slow != wants_slow) {
                continue;
            }
            uint32_t from = map_get(&encoder->item_of_row, link->from, 0);
            uint32_t to = map_get(&encoder->item_of_row, link->to, 0);
            if (from != MAP_ABSENT && to != MAP_ABSENT) {
                VECTOR_PUSH(&links, (struct triple){{from, to, link->to_ns - link->from_ns}});
            }
        }
    }
    json_uint(&encoder->page->json, "omitted_links", trace->links.count - links.count);
    write_triples(&encoder->page->json, "links", &links);
}

void page_write_timeline(struct page *page) {
    struct timeline timeline = timeline_create(page);
    struct encoder encoder = {.page = page, .timeline = &timeline};
    json_begin_object(&page->json, "timeline");
    json_begin_array(&page->json, "groups");
    for (size_t i = 0; i < timeline.groups.count; i++) {
        write_group(&encoder, &timeline.groups.items[i]);
    }
    json_end_array(&page->json);
    json_uint(&page->json, "merged_spans", encoder.merged_count);
    json_uint(&page->json, "hidden_spans", timeline.hidden_count);
    write_columns(&encoder);
    write_values(&encoder);
    write_links(&encoder);
    json_end_object(&page->json);

    VECTOR_FREE(&encoder.items);
    VECTOR_FREE(&encoder.labels);
    map_free(&encoder.label_index);
    map_free(&encoder.item_of_row);
    text_free(&encoder.scratch);
    timeline_free(&timeline);
}
