/* Writes the timeline: its groups and lanes, and their items in columns. */
#include "report/timeline/encoder.h"

#include <string.h>

/* In the column of counts, for items that are no block. */
enum item_mark {
    MARK_INCOMPLETE = -1,
    MARK_INSTANT = 0,
};

static struct label_record label_of(struct encoder *encoder, enum lane_content content,
                                    const struct timeline_item *item) {
    struct page *page = encoder->page;
    const struct trace *trace = page->trace;
    uint32_t source = item->source;
    if (item->is_thinned) {
        return (struct label_record){page_string(page, page_block(page, source)->name),
                                     page_string(page, page_block(page, source)->category)};
    }
    if (content == LANE_SPANS) {
        return (struct label_record){page_string(page, trace->spans.name[source]),
                                     page_string(page, trace->spans.category[source])};
    }
    if (content == LANE_STATES) {
        return encoder_state_label(encoder, &trace->thread_states.items[source]);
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
    return (struct label_record){.name = page_text(page, name->items, name->count)};
}

static uint32_t label_number(struct encoder *encoder, struct label_record label) {
    uint32_t *index = map_place(&encoder->label_index, label.name, label.category);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)encoder->labels.count;
        VECTOR_PUSH(&encoder->labels, label);
    }
    return *index;
}

static void encode_span(struct encoder *encoder, const struct timeline_group *group,
                        struct item_record *record) {
    const struct trace *trace = encoder->page->trace;
    const struct span_columns *spans = &trace->spans;
    uint32_t row = record->source;
    *map_place(&encoder->item_of_row, row, 0) = (uint32_t)encoder->items.count;
    if (spans->flags[row] & SPAN_INSTANT) {
        record->count = MARK_INSTANT;
    } else if (spans->duration_ns[row] == UNKNOWN) {
        record->count = MARK_INCOMPLETE;
    } else if (row_is_counted(trace, row)) {
        record->part_ns = spans->duration_ns[row] - spans->self_ns[row];
    }
    if (spans->cpu_ns[row] != UNKNOWN) {
        record->cpu_ns = spans->cpu_ns[row];
    }
    bool is_async = catalog_track(&trace->catalog, spans->track[row])->kind == TRACK_ASYNC;
    if (group->track == NONE && !is_async && page_has_room_for_values(encoder->page)) {
        record->own_track = page_track(encoder->page, spans->track[row]);
    }
}

/* A span that was not kept, but had no neighbour to be merged with. */
static void encode_thinned_span(struct encoder *encoder, const struct block *block,
                                struct item_record *record) {
    record->count = block->is_instant ? MARK_INSTANT : 1;
    record->part_ns = block->longest_ns - block->self_ns;
    encoder->short_of_values_count += block->has_values;
}

static void encode_lane(struct encoder *encoder, const struct timeline_group *group,
                        const struct timeline_lane *lane) {
    const struct trace *trace = encoder->page->trace;
    int64_t reached_ns = trace_start_ns(trace);
    for (size_t i = 0; i < lane->items.count; i++) {
        const struct timeline_item *item = &lane->items.items[i];
        struct item_record record = {
            .gap_ns = item->start_ns - reached_ns,
            .duration_ns = item->end_ns - item->start_ns,
            .label = label_number(encoder, label_of(encoder, lane->content, item)),
            .count = item->count,
            .part_ns = item->end_ns - item->start_ns - item->busy_ns,
            .cpu_ns = -1,
            .content = lane->content,
            .source = item->count == 1 && !item->is_thinned ? item->source : NONE,
        };
        if (item->count > 1) {
            encoder->merged_count += lane->content == LANE_SPANS ? item->count : 0;
        } else if (item->is_thinned) {
            encode_thinned_span(encoder, page_block(encoder->page, item->source), &record);
        } else if (lane->content == LANE_SPANS) {
            encode_span(encoder, group, &record);
        } else if (lane->content == LANE_FIBER_RUNS) {
            record.own_track =
                page_track(encoder->page, trace->fiber_runs.items[item->source].thread);
        } else if (lane->content == LANE_STATES &&
                   trace->thread_states.items[item->source].flags & STATE_ONGOING) {
            record.count = MARK_INCOMPLETE;
        }
        VECTOR_PUSH(&encoder->items, record);
        reached_ns = item->end_ns;
    }
}

static void write_group(struct encoder *encoder, const struct timeline_group *group) {
    static const char *const contents[] = {
        [LANE_SPANS] = "spans",
        [LANE_PAUSES] = "pauses",
        [LANE_FIBER_RUNS] = "runs",
        [LANE_STATES] = "states",
    };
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
            encode_lane(encoder, group, lane);
        }
    }
    json_end_array(json);
    json_end_object(json);
}

struct column {
    const char *key;
    size_t offset;
    int64_t absent; /* a column that holds nothing else is written empty; UNKNOWN for never */
};

static int64_t column_value(const struct encoder *encoder, struct column column, size_t item) {
    int64_t value;
    memcpy(&value, (const char *)&encoder->items.items[item] + column.offset, sizeof value);
    return value;
}

static void write_column(struct encoder *encoder, struct column column) {
    bool is_needed = false;
    for (size_t i = 0; !is_needed && i < encoder->items.count; i++) {
        is_needed = column_value(encoder, column, i) != column.absent;
    }
    json_begin_array(&encoder->page->json, column.key);
    for (size_t i = 0; is_needed && i < encoder->items.count; i++) {
        json_int(&encoder->page->json, NULL, column_value(encoder, column, i));
    }
    json_end_array(&encoder->page->json);
}

static void write_columns(struct encoder *encoder) {
    static const struct column columns[] = {
        {"gap_ns", offsetof(struct item_record, gap_ns), UNKNOWN},
        {"duration_ns", offsetof(struct item_record, duration_ns), UNKNOWN},
        {"label", offsetof(struct item_record, label), UNKNOWN},
        {"count", offsetof(struct item_record, count), UNKNOWN},
        {"part_ns", offsetof(struct item_record, part_ns), UNKNOWN},
        {"cpu_ns", offsetof(struct item_record, cpu_ns), -1},
        {"own_track", offsetof(struct item_record, own_track), 0},
    };
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        write_column(encoder, columns[i]);
    }
    struct json_writer *json = &encoder->page->json;
    json_begin_array(json, "labels");
    for (size_t i = 0; i < encoder->labels.count; i++) {
        json_uint(json, NULL, encoder->labels.items[i].name);
        json_uint(json, NULL, encoder->labels.items[i].category);
    }
    json_end_array(json);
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
    encoder_write_pauses(&encoder);
    encoder_write_states(&encoder);
    encoder_write_values(&encoder);
    encoder_write_links(&encoder);
    json_end_object(&page->json);

    VECTOR_FREE(&encoder.items);
    VECTOR_FREE(&encoder.labels);
    map_free(&encoder.label_index);
    map_free(&encoder.item_of_row);
    text_free(&encoder.scratch);
    timeline_free(&timeline);
}
