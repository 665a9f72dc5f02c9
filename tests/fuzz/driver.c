/* Whatever a reader accepts, everything downstream must be able to use. */
#include "driver.h"

#include "gc/gc_model.h"
#include "read/load.h"
#include "read/reader.h"
#include "write/writers.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require(bool holds, const char *rule) {
    if (!holds) {
        fprintf(stderr, "broken rule: %s\n", rule);
        abort();
    }
}

static const struct selection everything;

/* NULL if the bytes are refused. */
static struct trace *read_trace(const void *bytes, size_t length, const struct selection *selection,
                                struct warnings *warnings) {
    struct trace *trace = trace_create();
    struct load load = {
        .selection = selection,
        .catalog = &trace->catalog,
        .sink = &trace->sink,
        .warnings = warnings,
    };
    struct error error = {0};
    if (load_memory(&load, bytes, length, &error)) {
        return trace;
    }
    require(error.message[0] != '\0', "a refusal has a message");
    trace_free(trace);
    return NULL;
}

static void check_spans(const struct span_columns *spans) {
    for (uint32_t span = 0; span < spans->count; span++) {
        uint32_t parent = spans->parent[span];
        int64_t duration_ns = spans->duration_ns[span];
        require(parent == NONE || (parent < span && spans->track[parent] == spans->track[span]),
                "a parent is an earlier span of the same track");
        require(duration_ns == UNKNOWN ||
                    (spans->self_ns[span] >= 0 && spans->self_ns[span] <= duration_ns),
                "self time lies within the duration");
    }
}

static void write_trace(const struct trace *trace, const struct writer *writer, struct text *text) {
    struct warnings warnings = {0};
    struct error error;
    text->count = 0;
    struct output *output = output_open_text(text);
    writer->write(trace, output, &warnings, &error);
    output_commit(output, &error);
    warnings_free(&warnings);
}

static uint64_t total_duration_ns(const struct span_columns *spans) {
    uint64_t total_ns = 0;
    for (size_t span = 0; span < spans->count; span++) {
        total_ns += spans->duration_ns[span] == UNKNOWN ? 1 : (uint64_t)spans->duration_ns[span];
    }
    return total_ns;
}

static void check_json_copy(const struct trace *trace, const struct text *json) {
    struct warnings warnings = {0};
    struct trace *copy = read_trace(json->items, json->count, &everything, &warnings);
    /* Values just within the limit of nesting can pass it, inside an event. */
    if (copy) {
        require(copy->spans.count == trace->spans.count, "JSON keeps the spans");
        require(total_duration_ns(&copy->spans) == total_duration_ns(&trace->spans),
                "JSON keeps the durations");
        require(copy->samples.count == trace->samples.count, "JSON keeps the samples");
        require(copy->links.count == trace->links.count, "JSON keeps the links");
        require(copy->snapshots.count == trace->snapshots.count, "JSON keeps the snapshots");
        trace_free(copy);
    }
    warnings_free(&warnings);
}

/* Strings may be cut and odd tracks left out, so all that is asked is that the copy can be read. */
static void check_etch_copy(const struct text *etch) {
    struct warnings warnings = {0};
    trace_free(read_trace(etch->items, etch->count, &everything, &warnings));
    warnings_free(&warnings);
}

static void use_trace(const struct trace *trace, struct warnings *warnings) {
    static const char *const formats[] = {"folded", "csv", "pftrace", "json"};
    check_spans(&trace->spans);
    gc_model_free(gc_model_build(trace, NULL, warnings));
    struct text text = {0};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        write_trace(trace, write_format_named(formats[i])->writer, &text);
    }
    check_json_copy(trace, &text);
    if (strcmp(trace->catalog.sources.items[0].format, "etch") == 0) {
        write_trace(trace, write_format_named("etch")->writer, &text);
        check_etch_copy(&text);
    }
    text_free(&text);
}

/* Reads the middle third of the trace's time. */
static void check_window(const struct trace *trace, const uint8_t *bytes, size_t length) {
    int64_t third_ns = (trace->catalog.life.last_ns - trace_start_ns(trace)) / 3;
    struct selection window = {
        .has_from = true, .has_to = true, .from_ns = third_ns, .to_ns = 2 * third_ns};
    size_t count = 0;
    for (size_t span = 0; span < trace->spans.count; span++) {
        int64_t start_ns = trace->spans.start_ns[span] - trace_start_ns(trace);
        count += start_ns >= window.from_ns && start_ns < window.to_ns;
    }
    struct warnings warnings = {0};
    struct trace *part = read_trace(bytes, length, &window, &warnings);
    require(part && part->spans.count == count, "a window has the spans that start in it");
    check_spans(&part->spans);
    trace_free(part);
    warnings_free(&warnings);
}

int fuzz_reader(const char *format_pattern, const uint8_t *bytes, size_t length) {
    size_t head_bytes = length < INPUT_HEAD_BYTES ? length : INPUT_HEAD_BYTES;
    const struct reader *reader = length > 0 ? reader_for(bytes, head_bytes) : NULL;
    if (!reader || fnmatch(format_pattern, reader->format, 0) != 0) {
        return 0;
    }
    struct warnings warnings = {0};
    struct trace *trace = read_trace(bytes, length, &everything, &warnings);
    if (trace) {
        use_trace(trace, &warnings);
        check_window(trace, bytes, length);
        trace_free(trace);
    }
    warnings_free(&warnings);
    return 0;
}
