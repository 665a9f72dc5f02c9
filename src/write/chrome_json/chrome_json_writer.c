/* Writes Chrome's JSON trace format: the object form, one event a line. */
#include "base/sort.h"
#include "format/chrome_json.h"
#include "model/args.h"
#include "write/chrome_json/document.h"
#include "write/writer.h"

#include <string.h>

static void write_sample(struct document *document, const struct sample *sample) {
    const struct track *track = catalog_track(document->catalog, sample->track);
    const struct track_plan *plan = &document->tracks[sample->track];
    struct json_writer *json = &document->json;
    document_begin_event(document, "C", sample->track);
    json_thousandths(json, "ts", sample->time_ns);
    document_label(document, track->category, track->name);
    if (plan->is_separate) {
        document_hex(document, "id", sample->track);
    }
    if (plan->is_declared) {
        json_uint(json, JSON_TRACK_KEY, sample->track);
    }
    json_begin_object(json, "args");
    const struct string_pool *strings = &document->catalog->strings;
    if (track->series) {
        json_key(json, string_text(strings, track->series), string_length(strings, track->series));
    }
    arg_write_json(&sample->value, strings, json, track->series ? NULL : JSON_DEFAULT_SERIES);
    json_end_object(json);
    json_end_object(json);
}

static void begin_object_event(struct document *document, const char *phase,
                               const struct object *object, const struct snapshot *snapshot,
                               int64_t time_ns) {
    document_begin_event(document, phase, snapshot ? snapshot->thread : object->thread);
    json_thousandths(&document->json, "ts", time_ns);
    document_label(document, object->category, snapshot ? snapshot->type : object->type);
    document_id(document, &object->id, false);
}

/* A screenshot, for one: its snapshot is a string, and has no members. */
static bool is_bare_snapshot(const struct catalog *catalog, struct arg_list args) {
    return args.count > 0 && args.items->type != ARG_OBJECT &&
           arg_extent(args.items) == args.count &&
           strcmp(catalog_text(catalog, args.items->key), "snapshot") == 0;
}

static void write_snapshot(struct document *document, const struct object *object,
                           const struct snapshot *snapshot) {
    struct json_writer *json = &document->json;
    bool is_derived = snapshot->type != object->type;
    begin_object_event(document, "O", object, snapshot, snapshot->time_ns);
    if (!is_derived && is_bare_snapshot(document->catalog, snapshot->args)) {
        document_values(document, "args", snapshot->args);
    } else {
        json_begin_object(json, "args");
        json_begin_object(json, "snapshot");
        if (is_derived) {
            document_text(document, "base_type", object->type);
        }
        args_write_json(snapshot->args, &document->catalog->strings, json);
        json_end_object(json);
        json_end_object(json);
    }
    json_end_object(json);
}

static void write_life_event(struct document *document, const char *phase,
                             const struct object *object, int64_t time_ns) {
    if (time_ns != UNKNOWN) {
        begin_object_event(document, phase, object, NULL, time_ns);
        json_end_object(&document->json);
    }
}

static bool has_earlier_object(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct snapshot *)a)->object < ((const struct snapshot *)b)->object;
}

/* One lifetime after another, so that an id which is reused at the same instant stays apart. */
static void write_objects(struct document *document) {
    const struct trace *trace = document->trace;
    VECTOR(struct snapshot) snapshots = {0};
    VECTOR_APPEND(&snapshots, trace->snapshots.items, trace->snapshots.count);
    VECTOR_SORT(&snapshots, has_earlier_object, NULL);
    size_t next = 0;
    for (size_t i = 0; i < trace->objects.count; i++) {
        const struct object *object = &trace->objects.items[i];
        write_life_event(document, "N", object, object->created_ns);
        for (; next < snapshots.count && snapshots.items[next].object == i; next++) {
            write_snapshot(document, object, &snapshots.items[next]);
        }
        write_life_event(document, "D", object, object->deleted_ns);
    }
    VECTOR_FREE(&snapshots);
}

static bool chrome_json_write(const struct trace *trace, struct output *output,
                              struct warnings *warnings, struct error *error) {
    (void)warnings;
    (void)error;
    const struct catalog *catalog = &trace->catalog;
    struct document document = {
        .trace = trace,
        .catalog = catalog,
        .json = {.output = output},
        .pids = memory_allocate(catalog->processes.count, sizeof *document.pids),
        .tracks = memory_allocate(catalog->tracks.count, sizeof *document.tracks),
    };
    struct json_writer *json = &document.json;
    json_begin_object(json, NULL);
    json_begin_array(json, "traceEvents");
    declarations_write(&document);
    links_plan(&document);
    spans_write(&document);
    links_write(&document);
    for (size_t i = 0; i < trace->samples.count; i++) {
        write_sample(&document, &trace->samples.items[i]);
    }
    write_objects(&document);
    json_break_line(json);
    json_end_array(json);
    json_string(json, "displayTimeUnit", "ns");
    json_end_object(json);
    output_text(output, "\n");

    map_free(&document.first_pinned_end);
    VECTOR_FREE(&document.pinned_ends);
    memory_free(document.is_link_pinned);
    memory_free(document.tracks);
    memory_free(document.pids);
    return true;
}

const struct writer chrome_json_writer = {"chrome-json", ".json", chrome_json_write};
