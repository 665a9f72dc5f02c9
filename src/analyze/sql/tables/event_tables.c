/* The tables of events: slice, flow, counter, object and object_snapshot, and the table functions
 * that give slices and flows. */
#include "analyze/sql/tables/numbering.h"
#include "analyze/sql/tables/relatives.h"
#include "model/types/args.h"

#include <inttypes.h>

enum field {
    FIELD_ID,
    FIELD_TS,
    FIELD_DUR,
    FIELD_SELF_DUR,
    FIELD_THREAD_DUR,
    FIELD_NAME,
    FIELD_CATEGORY,
    FIELD_TRACK,
    FIELD_DEPTH,
    FIELD_PARENT,
    FIELD_ARG_SET,
    FIELD_SLICE_OUT,
    FIELD_SLICE_IN,
    FIELD_VALUE,
    FIELD_OBJECT,
    FIELD_END_TS,
    FIELD_FILE,
    FIELD_LINE,
};

static struct sql_value slice_id(struct sql_source *source, uint32_t span) {
    return sql_id_of(source, &source->slices, span);
}

static struct sql_value location_cell(struct sql_source *source, uint32_t span, int field) {
    const struct trace *trace = source->trace;
    if (source->locations.count == 0) {
        source->locations = catalog_index_sole_locations(&trace->catalog);
    }
    uint32_t index =
        map_get(&source->locations, trace->spans.category[span], trace->spans.name[span]);
    if (index >= trace->catalog.locations.count) {
        return sql_null();
    }
    const struct span_location *location = &trace->catalog.locations.items[index];
    return field == FIELD_FILE ? sql_name(&trace->catalog.strings, location->file)
                               : sql_integer(location->line);
}

static struct sql_value slice_cell(struct sql_source *source, uint32_t span, int field) {
    const struct span_columns *spans = &source->trace->spans;
    switch (field) {
    case FIELD_TS:
        return sql_integer(spans->start_ns[span]);
    case FIELD_DUR:
        return sql_integer(spans->duration_ns[span] == UNKNOWN ? -1 : spans->duration_ns[span]);
    case FIELD_SELF_DUR:
        return sql_known(spans->self_ns[span]);
    case FIELD_THREAD_DUR:
        return sql_known(spans->cpu_ns[span]);
    case FIELD_NAME:
        return sql_name(&source->trace->catalog.strings, spans->name[span]);
    case FIELD_CATEGORY:
        return sql_name(&source->trace->catalog.strings, spans->category[span]);
    case FIELD_TRACK:
        return sql_integer(spans->track[span]);
    case FIELD_DEPTH:
        return sql_integer(spans->depth[span]);
    case FIELD_PARENT:
        return slice_id(source, spans->parent[span]);
    case FIELD_ARG_SET:
        return spans->args[span].count ? slice_id(source, span) : sql_null();
    case FIELD_FILE:
    case FIELD_LINE:
        return location_cell(source, span, field);
    default:
        return slice_id(source, span);
    }
}

static const struct sql_column slice_columns[] = {
    {"id", SQL_INTEGER, FIELD_ID, false},
    {"ts", SQL_INTEGER, FIELD_TS, false},
    {"dur", SQL_INTEGER, FIELD_DUR, false},
    {"track_id", SQL_INTEGER, FIELD_TRACK, false},
    {"category", SQL_TEXT, FIELD_CATEGORY, false},
    {"name", SQL_TEXT, FIELD_NAME, false},
    {"depth", SQL_INTEGER, FIELD_DEPTH, false},
    {"parent_id", SQL_INTEGER, FIELD_PARENT, false},
    {"arg_set_id", SQL_INTEGER, FIELD_ARG_SET, false},
    {"thread_dur", SQL_INTEGER, FIELD_THREAD_DUR, false},
    {"self_dur", SQL_INTEGER, FIELD_SELF_DUR, false},
    {"cat", SQL_TEXT, FIELD_CATEGORY, true},
    {"slice_id", SQL_INTEGER, FIELD_ID, true},
    {"file", SQL_TEXT, FIELD_FILE, true},
    {"line", SQL_INTEGER, FIELD_LINE, true},
    {0},
};

const struct sql_table sql_slice_table = {"slice", slice_columns, sql_number_slices, slice_cell,
                                          .numbers_rows = true};
const struct sql_table sql_ancestor_slice_table = {"ancestor_slice", slice_columns,
                                                   sql_number_slices, slice_cell,
                                                   .relatives = sql_find_ancestors};
const struct sql_table sql_descendant_slice_table = {"descendant_slice", slice_columns,
                                                     sql_number_slices, slice_cell,
                                                     .relatives = sql_find_descendants};

static struct sql_rows list_flows(struct sql_source *source) {
    sql_number_slices(source);
    return (struct sql_rows){NULL, source->trace->links.count};
}

static struct sql_value flow_cell(struct sql_source *source, uint32_t item, int field) {
    const struct link *link = &source->trace->links.items[item];
    switch (field) {
    case FIELD_SLICE_OUT:
        return slice_id(source, link->from);
    case FIELD_SLICE_IN:
        return slice_id(source, link->to);
    default:
        return sql_integer(item);
    }
}

static const struct sql_column flow_columns[] = {
    {"id", SQL_INTEGER, FIELD_ID, false},
    {"slice_out", SQL_INTEGER, FIELD_SLICE_OUT, false},
    {"slice_in", SQL_INTEGER, FIELD_SLICE_IN, false},
    {0},
};

const struct sql_table sql_flow_table = {"flow", flow_columns, list_flows, flow_cell,
                                         .numbers_rows = true};
const struct sql_table sql_following_flow_table = {
    "following_flow", flow_columns, list_flows, flow_cell, .relatives = sql_find_following_flows};
const struct sql_table sql_preceding_flow_table = {
    "preceding_flow", flow_columns, list_flows, flow_cell, .relatives = sql_find_preceding_flows};
const struct sql_table sql_directly_connected_flow_table = {"directly_connected_flow", flow_columns,
                                                            list_flows, flow_cell,
                                                            .relatives = sql_find_connected_flows};

static struct sql_rows list_samples(struct sql_source *source) {
    return sql_number_by_time(source, &sql_counter_table, FIELD_TS, source->trace->samples.count,
                              &source->samples);
}

static struct sql_value sample_cell(struct sql_source *source, uint32_t item, int field) {
    const struct sample *sample = &source->trace->samples.items[item];
    switch (field) {
    case FIELD_TS:
        return sql_integer(sample->time_ns);
    case FIELD_TRACK:
        return sql_integer(sample->track);
    case FIELD_VALUE:
        return sql_real(arg_number(&sample->value));
    default:
        return sql_id_of(source, &source->samples, item);
    }
}

static const struct sql_column counter_columns[] = {
    {"id", SQL_INTEGER, FIELD_ID, false},
    {"ts", SQL_INTEGER, FIELD_TS, false},
    {"track_id", SQL_INTEGER, FIELD_TRACK, false},
    {"value", SQL_REAL, FIELD_VALUE, false},
    {0},
};

const struct sql_table sql_counter_table = {"counter", counter_columns, list_samples, sample_cell,
                                            .numbers_rows = true};

static struct sql_rows list_objects(struct sql_source *source) {
    return (struct sql_rows){NULL, source->trace->objects.count};
}

static struct sql_value object_address(struct sql_source *source, const struct event_id *id) {
    if (id->is_text) {
        return sql_string(&source->trace->catalog.strings, (string_id)id->value);
    }
    struct text text = {0};
    text_format(&text, "0x%" PRIx64, id->value);
    struct sql_value address = sql_keep_text(source, &text);
    text_free(&text);
    return address;
}

static struct sql_value object_cell(struct sql_source *source, uint32_t item, int field) {
    const struct object *object = &source->trace->objects.items[item];
    bool is_whole = object->created_ns != UNKNOWN && object->deleted_ns != UNKNOWN;
    switch (field) {
    case FIELD_TS:
        return sql_known(object->created_ns);
    case FIELD_END_TS:
        return sql_known(object->deleted_ns);
    case FIELD_DUR:
        return is_whole ? sql_integer(object->deleted_ns - object->created_ns) : sql_null();
    case FIELD_CATEGORY:
        return sql_name(&source->trace->catalog.strings, object->category);
    case FIELD_NAME:
        return sql_name(&source->trace->catalog.strings, object->type);
    case FIELD_OBJECT:
        return object_address(source, &object->id);
    case FIELD_TRACK:
        return sql_id(object->thread);
    default:
        return sql_integer(item);
    }
}

static const struct sql_column object_columns[] = {
    {"id", SQL_INTEGER, FIELD_ID, false},
    {"ts", SQL_INTEGER, FIELD_TS, false},
    {"dur", SQL_INTEGER, FIELD_DUR, false},
    {"end_ts", SQL_INTEGER, FIELD_END_TS, false},
    {"track_id", SQL_INTEGER, FIELD_TRACK, false},
    {"category", SQL_TEXT, FIELD_CATEGORY, false},
    {"name", SQL_TEXT, FIELD_NAME, false},
    {"address", SQL_TEXT, FIELD_OBJECT, false},
    {0},
};

const struct sql_table sql_object_table = {"object", object_columns, list_objects, object_cell,
                                           .numbers_rows = true};

static struct sql_rows list_snapshots(struct sql_source *source) {
    return (struct sql_rows){NULL, source->trace->snapshots.count};
}

static struct sql_value snapshot_cell(struct sql_source *source, uint32_t item, int field) {
    const struct trace *trace = source->trace;
    const struct snapshot *snapshot = &trace->snapshots.items[item];
    switch (field) {
    case FIELD_TS:
        return sql_integer(snapshot->time_ns);
    case FIELD_OBJECT:
        return sql_integer(snapshot->object);
    case FIELD_TRACK:
        return sql_id(snapshot->thread);
    case FIELD_NAME:
        return sql_name(&trace->catalog.strings, snapshot->type);
    case FIELD_ARG_SET:
        return snapshot->args.count ? sql_integer((int64_t)trace->spans.count + item) : sql_null();
    default:
        return sql_integer(item);
    }
}

static const struct sql_column snapshot_columns[] = {
    {"id", SQL_INTEGER, FIELD_ID, false},
    {"ts", SQL_INTEGER, FIELD_TS, false},
    {"object_id", SQL_INTEGER, FIELD_OBJECT, false},
    {"track_id", SQL_INTEGER, FIELD_TRACK, false},
    {"name", SQL_TEXT, FIELD_NAME, false},
    {"arg_set_id", SQL_INTEGER, FIELD_ARG_SET, false},
    {0},
};

const struct sql_table sql_object_snapshot_table = {
    "object_snapshot", snapshot_columns, list_snapshots, snapshot_cell, .numbers_rows = true};
