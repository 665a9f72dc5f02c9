/* etch convert: writes traces, or a part of them, as one file of another format. */
#include "cli/large_trace.h"
#include "cli/output_file.h"
#include "read/load.h"
#include "write/writers.h"

#include <string.h>
#include <unistd.h>

struct destination {
    const char *path;
    const struct write_format *format;
    struct output_file file;
};

static bool is_standard_stream(const char *path) {
    return strcmp(path, "-") == 0;
}

static bool choose_format(struct invocation *invocation, struct destination *destination) {
    const char *path = destination->path;
    const char *name = invocation_value(invocation, "format");
    destination->format = name ? write_format_named(name) : write_format_for_path(path);
    if (destination->format) {
        return true;
    }
    struct text known = {0};
    write_formats_describe(&known);
    if (name) {
        error_set(&invocation->error, "there is no format \"%s\"; choose from %s", name,
                  text_string(&known));
    } else {
        error_set(&invocation->error, "%s: its name tells no format; give --format with one of %s",
                  is_standard_stream(path) ? "standard output" : path, text_string(&known));
    }
    text_free(&known);
    return false;
}

static bool check_standard_output(struct invocation *invocation,
                                  const struct destination *destination) {
    if (!is_standard_stream(destination->path)) {
        return true;
    }
    if (invocation->wants_json) {
        return error_set(&invocation->error, "--json needs standard output for its own result; "
                                             "for a JSON trace, give --format json");
    }
    if (destination->format->is_binary && isatty(STDOUT_FILENO)) {
        return error_set(&invocation->error,
                         "the format is binary and standard output is a terminal; give -o FILE");
    }
    return true;
}

static bool refuse_to_replace_input(struct invocation *invocation, const char *path) {
    return error_set(&invocation->error,
                     "%s: it is an input too, and the result would not be the same trace; write "
                     "to another name",
                     path);
}

/* The result may replace an input only with the same trace. */
static bool check_inputs(struct invocation *invocation, const struct output_file *file) {
    bool is_whole_copy = file->input_count == 1 && selection_is_everything(&invocation->selection);
    return !file->is_input || is_whole_copy || refuse_to_replace_input(invocation, file->path);
}

static bool check_sources(struct invocation *invocation, const struct catalog *catalog,
                          const struct destination *destination) {
    const struct write_format *format = destination->format;
    for (size_t i = 0; format->source_format && i < catalog->sources.count; i++) {
        const struct source *source = &catalog->sources.items[i];
        if (strcmp(source->format, format->source_format) != 0) {
            return error_set(&invocation->error,
                             "%s: its format is %s, and %s is written only from %s; write .json or "
                             ".pftrace",
                             catalog_text(catalog, source->name), source->format,
                             format->writer->ending, format->writer->ending);
        }
    }
    /* A warning tells of something that the input holds and the trace does not. */
    if (destination->file.is_input && invocation->warnings.list.count > 0) {
        return refuse_to_replace_input(invocation, destination->path);
    }
    return true;
}

/* The catalog knows every thread, and a viewer would show those left out as empty rows. */
static void forget_other_threads(struct catalog *catalog, const struct selection *selection) {
    if (selection->threads.count == 0) {
        return;
    }
    bool *is_selected = memory_allocate(catalog->tracks.count, sizeof *is_selected);
    for (track_id track = 0; track < catalog->tracks.count; track++) {
        is_selected[track] = selection_has_track(selection, catalog, track);
    }
    for (track_id id = 0; id < catalog->tracks.count; id++) {
        struct track *track = catalog_track(catalog, id);
        if (!is_selected[id] && (track->kind == TRACK_THREAD || track->kind == TRACK_FIBER)) {
            track->name = 0;
            track->exited = false;
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < catalog->metadata.count; i++) {
        if (is_selected[catalog->metadata.items[i].thread]) {
            catalog->metadata.items[kept++] = catalog->metadata.items[i];
        }
    }
    catalog->metadata.count = kept;
    memory_free(is_selected);
}

static void warn_if_empty(struct invocation *invocation, const struct trace *trace) {
    if (trace->spans.count + trace->samples.count + trace->objects.count == 0 &&
        !selection_is_everything(&invocation->selection)) {
        warnings_note(&invocation->warnings, "nothing_selected",
                      "the selection matches no event, so the output has none");
    }
}

static bool convert(struct invocation *invocation, const struct destination *destination,
                    struct output *output) {
    const struct write_format *format = destination->format;
    struct trace *trace = trace_create();
    trace->sink.wants_args = format->needs_args;
    trace->sink.skips_self_time = !format->needs_self_time;
    trace->sink.keeps_overlap = true;
    struct large_trace large = {
        .invocation = invocation,
        .paths = invocation->operands,
        .path_count = invocation->operand_count,
        .trace = trace,
        .rules.keeps_tracks_apart = format->takes_tracks_apart,
        .adjust = forget_other_threads,
    };
    if (format->takes_deferred) {
        large_trace_defer(&large);
    }
    bool succeeded = large_trace_read(&large, &trace->sink) &&
                     check_sources(invocation, &trace->catalog, destination);
    if (succeeded) {
        warn_if_empty(invocation, trace);
        succeeded = format->writer->write(trace, output, &invocation->warnings, &invocation->error);
    }
    return large_trace_finish(&large, succeeded);
}

static int convert_run(struct invocation *invocation) {
    const char *path = invocation_value(invocation, "output");
    if (!path) {
        return invocation_fail(invocation, "convert needs -o FILE, or -o - for standard output");
    }
    struct destination destination = {.path = path};
    if (!choose_format(invocation, &destination) ||
        !check_standard_output(invocation, &destination)) {
        return EXIT_TROUBLE;
    }
    struct output_file *file = &destination.file;
    *file = (struct output_file){path, .is_trace = destination.format->is_trace};
    if (!output_file_open(file, invocation)) {
        return EXIT_TROUBLE;
    }
    bool is_whole =
        check_inputs(invocation, file) && convert(invocation, &destination, file->output);
    if (!output_file_close(file, invocation, is_whole)) {
        return EXIT_TROUBLE;
    }
    if (invocation->wants_json) {
        json_string(invocation_json(invocation), "output", path);
        json_string(invocation_json(invocation), "format", destination.format->writer->format);
    }
    return EXIT_DONE;
}

static const struct command_option options[] = {
    {"output", 'o', "FILE", "the file to write, or - for standard output"},
    {"format", 0, "FORMAT", "json, pftrace, folded, csv, pprof, otlp or etch"},
    {0},
};

const struct command convert_command = {
    .name = "convert",
    .summary = "convert, cut or merge traces",
    .usage = "TRACE... -o FILE [--format FORMAT]",
    .description = "Reads the traces as one timeline, and writes what is selected. The ending of\n"
                   "FILE chooses the format, and a further .gz or .zst compresses it:\n"
                   "\n"
                   "  .json     Chrome JSON, for ui.perfetto.dev and many other viewers\n"
                   "  .pftrace  Perfetto protobuf, which is smaller and opens faster\n"
                   "  .folded   stacks with their self time, for flame graphs\n"
                   "  .csv      a row for each event, for spreadsheets\n"
                   "  .pprof    a profile of span time and stack samples, for go tool pprof\n"
                   "  .otlp     OpenTelemetry spans, as OTLP JSON lines\n"
                   "  .etch     etch's own format, from .etch inputs only\n"
                   "\n"
                   "A window keeps the spans that overlap it, with their true starts and lengths.\n"
                   "FILE appears only when it is whole.\n",
    .examples = "etch convert app.etch -o app.pftrace\n"
                "etch convert huge.json.gz --from 12s --to 13s --thread main -o slice.json\n"
                "etch convert client.etch server.etch -o both.etch.zst\n"
                "etch convert app.etch --format folded -o - | flamegraph.pl > app.svg\n",
    .options = options,
    .reads_traces = true,
    .min_operands = 1,
    .run = convert_run,
};
