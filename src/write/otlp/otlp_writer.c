/* Writes spans as OTLP's JSON lines. Each line holds spans of one process, and is also a valid body
 * for a request to a collector's /v1/traces. */
#include "model/types/args.h"
#include "model/types/catalog_queries.h"
#include "write/otlp/attributes.h"
#include "write/otlp/lineage.h"
#include "write/writer.h"

#include <etch/detail/version.h>

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>

enum {
    /* A line ends once it is this long, well under the 1 MiB that the collector reads by default.
     */
    LINE_BYTES = 256 << 10,
    SPAN_KIND_INTERNAL = 1,
};

struct export {
    const struct trace *trace;
    struct lineage lineage;
    struct map span_places; /* (category, name) to the catalog's locations */
    int64_t unix_offset_ns;

    struct output *output;
    struct text line;        /* empty between lines */
    struct json_writer json; /* writes to `line` */
    process_id line_process;
};

/* Tracing systems find spans by date, and drop those of 1970. */
static int64_t find_unix_offset(const struct catalog *catalog, struct warnings *warnings) {
    if (catalog_unix_start_ns(catalog) != UNKNOWN) {
        return catalog_unix_start_ns(catalog) - catalog->life.first_ns;
    }
    if (!catalog->life.known || catalog->life.first_ns >= LEAST_UNIX_TIME_NS) {
        return 0;
    }
    const char *name = catalog_text(catalog, catalog->sources.items[0].name);
    struct stat file;
    bool is_file = stat(name, &file) == 0 && S_ISREG(file.st_mode);
    warnings_note(warnings, "no_wall_clock",
                  "%s: it does not tell the date, so its last event is placed at %s", name,
                  is_file ? "the time when the file was last changed" : "the present");
    return (is_file ? file.st_mtime : time(NULL)) * INT64_C(1000000000) - catalog->life.last_ns;
}

static void write_time(struct export *export, const char *key, int64_t time_ns) {
    int64_t unix_ns = add_saturating(time_ns, export->unix_offset_ns);
    otlp_write_integer(&export->json, key, unix_ns > 0 ? unix_ns : 0);
}

static void write_span_id(struct export *export, const char *key, uint64_t id) {
    char digits[17];
    snprintf(digits, sizeof digits, "%016" PRIx64, id);
    json_string(&export->json, key, digits);
}

static void write_ids(struct export *export, uint32_t row) {
    struct trace_id id = export->lineage.spans[row].trace_id;
    char digits[33];
    snprintf(digits, sizeof digits, "%016" PRIx64 "%016" PRIx64, id.high, id.low);
    json_string(&export->json, "traceId", digits);
    write_span_id(export, "spanId", lineage_span_id(&export->lineage, row));
}

static struct arg text_value(string_id text) {
    return (struct arg){.type = text ? ARG_STRING : ARG_NULL, .text = text};
}

static struct arg integer_value(int64_t integer) {
    return (struct arg){.type = integer == UNKNOWN ? ARG_NULL : ARG_INT, .integer = integer};
}

static struct arg identity_value(struct identity identity) {
    return integer_value(identity.text ? UNKNOWN : identity.number);
}

/* Keys must be unique, so a value that the program recorded under the same key wins. */
static void write_known(struct export *export, struct arg_list recorded, const char *key,
                        struct arg value) {
    const struct string_pool *strings = &export->trace->catalog.strings;
    if (value.type != ARG_NULL &&
        !(recorded.count && args_find(recorded, string_find(strings, key)))) {
        otlp_write_attribute(&export->json, strings, key, value);
    }
}

static void write_span_attributes(struct export *export, uint32_t row) {
    const struct catalog *catalog = &export->trace->catalog;
    const struct span_columns *spans = &export->trace->spans;
    struct arg_list args = trace_span_args(export->trace, row);
    json_begin_array(&export->json, "attributes");
    otlp_write_attributes(&export->json, &catalog->strings, args);
    write_known(export, args, "etch.category", text_value(spans->category[row]));
    write_known(export, args, "etch.cpu_ns", integer_value(spans->cpu_ns[row]));
    if (spans->duration_ns[row] == UNKNOWN) {
        write_known(export, args, "etch.incomplete", (struct arg){.type = ARG_BOOL, .integer = 1});
    }
    const struct track *track = catalog_track(catalog, spans->track[row]);
    if (track->kind == TRACK_THREAD) {
        write_known(export, args, "thread.id", identity_value(track->tid));
    }
    if (track->kind != TRACK_ASYNC) {
        write_known(export, args, "thread.name", text_value(track->name));
    }
    uint32_t place = map_get(&export->span_places, spans->category[row], spans->name[row]);
    if (place != MAP_ABSENT) {
        const struct span_location *location = &catalog->locations.items[place];
        write_known(export, args, "code.file.path", text_value(location->file));
        write_known(export, args, "code.line.number", integer_value(location->line));
    }
    json_end_array(&export->json);
}

static void write_name(struct export *export, uint32_t row) {
    const struct string_pool *strings = &export->trace->catalog.strings;
    string_id name = export->trace->spans.name[row];
    json_bytes(&export->json, "name", string_text(strings, name), string_length(strings, name));
}

static void write_events(struct export *export, uint32_t span) {
    const struct span_lineage *spans = export->lineage.spans;
    struct json_writer *json = &export->json;
    json_begin_array(json, "events");
    for (uint32_t row = spans[span].first_event; row != NONE; row = spans[row].next_event) {
        json_begin_object(json, NULL);
        write_time(export, "timeUnixNano", export->trace->spans.start_ns[row]);
        write_name(export, row);
        json_begin_array(json, "attributes");
        otlp_write_attributes(json, &export->trace->catalog.strings,
                              trace_span_args(export->trace, row));
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_links(struct export *export, uint32_t row) {
    const struct span_lineage *span = &export->lineage.spans[row];
    json_begin_array(&export->json, "links");
    for (uint32_t link = span->first_link; link != NONE; link = export->lineage.next_link[link]) {
        uint32_t from = export->trace->links.items[link].from;
        if (from != span->parent && from != row) {
            json_begin_object(&export->json, NULL);
            write_ids(export, from);
            json_end_object(&export->json);
        }
    }
    json_end_array(&export->json);
}

/* OTLP has no span without an end. One that was still open lasted at least until the trace ended;
 * of any other incomplete span, only the start is known. */
static int64_t end_of(const struct trace *trace, uint32_t row) {
    const struct span_columns *spans = &trace->spans;
    if (spans->duration_ns[row] != UNKNOWN) {
        return spans->start_ns[row] + spans->duration_ns[row];
    }
    bool is_open = spans->flags[row] & SPAN_OPEN_AT_END &&
                   !track_stopped_early(&trace->catalog, spans->track[row]);
    return is_open ? track_last_alive_ns(&trace->catalog, spans->track[row]) : spans->start_ns[row];
}

static void write_span(struct export *export, uint32_t row) {
    const struct span_lineage *span = &export->lineage.spans[row];
    json_begin_object(&export->json, NULL);
    write_ids(export, row);
    if (span->parent_id) {
        write_span_id(export, "parentSpanId", span->parent_id);
    }
    write_name(export, row);
    json_int(&export->json, "kind", SPAN_KIND_INTERNAL);
    write_time(export, "startTimeUnixNano", export->trace->spans.start_ns[row]);
    write_time(export, "endTimeUnixNano", end_of(export->trace, row));
    write_span_attributes(export, row);
    if (span->first_event != NONE) {
        write_events(export, row);
    }
    if (span->first_link != NONE) {
        write_links(export, row);
    }
    json_end_object(&export->json);
}

static void begin_line(struct export *export, process_id id) {
    struct json_writer *json = &export->json;
    *json = (struct json_writer){.output = json->output};
    export->line_process = id;
    json_begin_object(json, NULL);
    json_begin_array(json, "resourceSpans");
    json_begin_object(json, NULL);
    json_begin_object(json, "resource");
    json_begin_array(json, "attributes");
    const struct process *process = id == NONE ? NULL : &export->trace->catalog.processes.items[id];
    if (process && process->name) {
        write_known(export, (struct arg_list){0}, "service.name", text_value(process->name));
    } else {
        json_raw(json, NULL,
                 "{\"key\":\"service.name\",\"value\":{\"stringValue\":\"unknown_service\"}}");
    }
    if (process) {
        write_known(export, (struct arg_list){0}, "process.pid", identity_value(process->pid));
    }
    json_end_array(json);
    json_end_object(json);
    json_begin_array(json, "scopeSpans");
    json_begin_object(json, NULL);
    json_raw(json, "scope", "{\"name\":\"etch\",\"version\":\"" ETCH_VERSION "\"}");
    json_begin_array(json, "spans");
}

static void end_line(struct export *export) {
    if (export->line.count) {
        output_write(export->output, export->line.items, export->line.count);
        output_text(export->output, "]}]}]}\n");
        export->line.count = 0;
    }
}

static void write_track(struct export *export, track_id track) {
    process_id process = catalog_track(&export->trace->catalog, track)->process;
    struct span_rows rows = trace_track_spans(export->trace, track);
    for (size_t i = 0; i < rows.count; i++) {
        if (export->lineage.spans[rows.items[i]].is_event) {
            continue;
        }
        if (process != export->line_process || export->line.count >= LINE_BYTES) {
            end_line(export);
        }
        if (!export->line.count) {
            begin_line(export, process);
        }
        write_span(export, rows.items[i]);
        output_flush(export->json.output);
    }
}

static bool otlp_write(const struct trace *trace, struct output *output, struct warnings *warnings,
                       struct error *error) {
    const struct catalog *catalog = &trace->catalog;
    struct export export = {.trace = trace, .output = output};
    export.unix_offset_ns = find_unix_offset(catalog, warnings);
    export.lineage = lineage_create(trace, export.unix_offset_ns);
    export.span_places = catalog_index_locations(catalog);
    export.json.output = output_open_text(&export.line);
    for (track_id track = 0; track < catalog->tracks.count; track++) {
        write_track(&export, track);
    }
    end_line(&export);
    bool succeeded = output_commit(export.json.output, error);
    text_free(&export.line);
    map_free(&export.span_places);
    lineage_free(&export.lineage);
    return succeeded;
}

const struct writer otlp_writer = {"otlp", ".otlp", otlp_write};
