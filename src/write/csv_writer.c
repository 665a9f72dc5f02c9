/* Writes one table for spreadsheets and data frames, with a row for each event of any kind.
 * A cell that does not apply, or is not known, is empty. */
#include "base/csv.h"
#include "base/decimal.h"
#include "model/table/deferral.h"
#include "model/types/args.h"
#include "write/writer.h"

#include <math.h>

#define HEADER                                                                                  \
    "kind,name,category,pid,tid,thread,start_ns,duration_ns,self_ns,cpu_ns,depth,id,parent_id," \
    "value,unit,args\n"

/* In the order of the header; the track stands for the pid, the tid and the thread. */
struct row {
    const char *kind;
    string_id name;
    string_id category;
    track_id track;
    int64_t time_ns;
    int64_t duration_ns;
    int64_t self_ns;
    int64_t cpu_ns;
    uint32_t depth;
    uint32_t id;
    uint32_t parent_id;
    const struct arg *value;
    struct arg_list args;
};

struct sheet {
    const struct trace *trace;
    struct output *output;
    struct text line;
    struct text cell;
    struct output *cell_output; /* appends to `cell` */
    uint32_t deferred_count;    /* so far; their ids follow those of the trace's own rows */
};

static struct row row_start(const char *kind, string_id category, string_id name, track_id track,
                            int64_t time_ns) {
    return (struct row){kind,    name, category, track, time_ns, UNKNOWN, UNKNOWN,
                        UNKNOWN, NONE, NONE,     NONE,  NULL,    {0}};
}

static void add_text(struct sheet *sheet, string_id text) {
    const struct string_pool *strings = &sheet->trace->catalog.strings;
    text_add(&sheet->line, ",");
    csv_add_text(&sheet->line, string_text(strings, text), string_length(strings, text));
}

static void add_number(struct sheet *sheet, int64_t number) {
    char cell[1 + DECIMAL_MAX_BYTES] = ",";
    const char *end = number == UNKNOWN ? cell + 1 : decimal_put_integer(cell + 1, number);
    text_append(&sheet->line, cell, (size_t)(end - cell));
}

static void add_index(struct sheet *sheet, uint32_t index) {
    add_number(sheet, index == NONE ? UNKNOWN : (int64_t)index);
}

static void add_identity(struct sheet *sheet, const struct identity *identity) {
    if (identity && identity->text) {
        add_text(sheet, identity->text);
    } else {
        add_number(sheet, identity ? identity->number : UNKNOWN);
    }
}

/* Adds what has collected in `cell`. */
static void add_cell(struct sheet *sheet) {
    text_add(&sheet->line, ",");
    csv_add_text(&sheet->line, sheet->cell.items, sheet->cell.count);
    sheet->cell.count = 0;
}

/* A counter is named with its series, as SQL names it. */
static void add_name(struct sheet *sheet, const struct row *row, const struct track *track) {
    const struct string_pool *strings = &sheet->trace->catalog.strings;
    text_append(&sheet->cell, string_text(strings, row->name), string_length(strings, row->name));
    if (track->series) {
        text_format(&sheet->cell, " %s", string_text(strings, track->series));
    }
    add_cell(sheet);
}

static void add_place(struct sheet *sheet, const struct track *track) {
    const struct process *processes = sheet->trace->catalog.processes.items;
    add_identity(sheet, track->process == NONE ? NULL : &processes[track->process].pid);
    add_identity(sheet, track->kind == TRACK_THREAD ? &track->tid : NULL);
    add_text(sheet, track->kind == TRACK_COUNTER ? 0 : track->name);
}

static void add_args(struct sheet *sheet, struct arg_list args) {
    if (args.count > 0) {
        struct json_writer json = {.output = sheet->cell_output};
        json_begin_object(&json, NULL);
        args_write_json(args, &sheet->trace->catalog.strings, &json);
        json_end_object(&json);
        output_flush(sheet->cell_output);
    }
    add_cell(sheet);
}

static void write_row(struct sheet *sheet, const struct row *row) {
    const struct catalog *catalog = &sheet->trace->catalog;
    const struct track *track = catalog_track(catalog, row->track);
    sheet->line.count = 0;
    text_add(&sheet->line, row->kind);
    add_name(sheet, row, track);
    add_text(sheet, row->category);
    add_place(sheet, track);
    add_number(sheet, row->time_ns - trace_start_ns(sheet->trace));
    add_number(sheet, row->duration_ns);
    add_number(sheet, row->self_ns);
    add_number(sheet, row->cpu_ns);
    add_index(sheet, row->depth);
    add_index(sheet, row->id);
    add_index(sheet, row->parent_id);
    text_add(&sheet->line, ",");
    if (isfinite(arg_number(row->value))) {
        arg_describe(row->value, &catalog->strings, &sheet->line);
    }
    add_text(sheet, track->unit);
    add_args(sheet, row->args);
    text_add(&sheet->line, "\n");
    output_write(sheet->output, sheet->line.items, sheet->line.count);
}

/* `shift` makes an id of a deferred span's row. */
static void write_span(struct sheet *sheet, uint32_t span, uint32_t shift) {
    const struct trace *trace = sheet->trace;
    const struct span_columns *spans = &trace->spans;
    const struct async_origin *origin = trace_async_origin(trace, span);
    bool is_async = catalog_track(&trace->catalog, spans->track[span])->kind == TRACK_ASYNC;
    struct row row =
        row_start(is_async ? "async" : "span", spans->category[span], spans->name[span],
                  origin ? origin->begin_thread : spans->track[span], spans->start_ns[span]);
    if (spans->flags[span] & SPAN_INSTANT) {
        row.kind = "instant";
    } else {
        row.duration_ns = spans->duration_ns[span];
        row.self_ns = spans->self_ns[span];
        row.cpu_ns = spans->cpu_ns[span];
    }
    row.depth = spans->depth[span];
    uint32_t parent = spans->parent[span];
    row.id = span + shift;
    row.parent_id = parent != NONE && parent >= spans->count ? parent + shift : parent;
    row.args = trace_span_args(trace, span);
    write_row(sheet, &row);
}

static void write_deferred(void *context, uint32_t first, uint32_t end) {
    struct sheet *sheet = context;
    uint32_t first_id = (uint32_t)sheet->trace->spans.count + sheet->deferred_count;
    for (uint32_t span = first; span < end; span++) {
        write_span(sheet, span, first_id - first);
    }
    sheet->deferred_count += end - first;
}

static void write_sample(struct sheet *sheet, const struct sample *sample) {
    const struct track *track = catalog_track(&sheet->trace->catalog, sample->track);
    struct row row =
        row_start("counter", track->category, track->name, sample->track, sample->time_ns);
    row.value = &sample->value;
    write_row(sheet, &row);
}

static void write_link(struct sheet *sheet, const struct link *link) {
    track_id track = sheet->trace->spans.track[link->from];
    struct row row = row_start("link", link->category, link->name, track, link->from_ns);
    row.duration_ns = link->to_ns - link->from_ns;
    row.id = link->to;
    row.parent_id = link->from;
    write_row(sheet, &row);
}

static void write_life_event(struct sheet *sheet, const char *kind, uint32_t number,
                             int64_t time_ns) {
    const struct object *object = &sheet->trace->objects.items[number];
    if (time_ns != UNKNOWN) {
        struct row row = row_start(kind, object->category, object->type, object->thread, time_ns);
        row.id = number;
        write_row(sheet, &row);
    }
}

static void write_snapshot(struct sheet *sheet, const struct snapshot *snapshot) {
    string_id category = sheet->trace->objects.items[snapshot->object].category;
    struct row row =
        row_start("snapshot", category, snapshot->type, snapshot->thread, snapshot->time_ns);
    row.id = snapshot->object;
    row.args = snapshot->args;
    write_row(sheet, &row);
}

static bool csv_write(const struct trace *trace, struct output *output, struct warnings *warnings,
                      struct error *error) {
    (void)warnings;
    (void)error;
    struct sheet sheet = {.trace = trace, .output = output};
    sheet.cell_output = output_open_text(&sheet.cell);
    output_text(output, HEADER);
    for (track_id track = 0; track < trace->catalog.tracks.count; track++) {
        struct span_rows rows = trace_track_spans(trace, track);
        for (size_t i = 0; i < rows.count; i++) {
            write_span(&sheet, rows.items[i], 0);
        }
    }
    trace_visit_deferred(trace, write_deferred, &sheet);
    for (size_t i = 0; i < trace->samples.count; i++) {
        write_sample(&sheet, &trace->samples.items[i]);
    }
    for (size_t i = 0; i < trace->links.count; i++) {
        write_link(&sheet, &trace->links.items[i]);
    }
    for (uint32_t i = 0; i < trace->objects.count; i++) {
        write_life_event(&sheet, "created", i, trace->objects.items[i].created_ns);
        write_life_event(&sheet, "deleted", i, trace->objects.items[i].deleted_ns);
    }
    for (size_t i = 0; i < trace->snapshots.count; i++) {
        write_snapshot(&sheet, &trace->snapshots.items[i]);
    }
    output_discard(sheet.cell_output);
    text_free(&sheet.cell);
    text_free(&sheet.line);
    return true;
}

const struct writer csv_writer = {"csv", ".csv", csv_write};
