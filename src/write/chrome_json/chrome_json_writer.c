/* Writes Chrome's JSON trace format: the object form, one event a line. */
#include "format/chrome_json.h"
#include "model/types/args.h"
#include "write/chrome_json/document.h"
#include "write/viewer/timeline.h"
#include "write/writer.h"

#include <math.h>

/* JSON has no such numbers, and null is an error to Perfetto, which reads these strings. */
static void write_counter_value(struct document *document, const char *key,
                                const struct arg *value) {
    double real = arg_number(value);
    if (isfinite(real)) {
        arg_write_json(value, &document->catalog->strings, &document->json, key);
    } else if (isnan(real)) {
        json_string(&document->json, key, "NaN");
    } else {
        json_string(&document->json, key, real > 0 ? "Infinity" : "-Infinity");
    }
}

static void write_sample(struct document *document, const struct sample *sample) {
    const struct track *track = catalog_track(document->catalog, sample->track);
    const struct track_plan *plan = &document->tracks[sample->track];
    struct json_writer *json = &document->json;
    document_begin_event(document, "C", sample->track);
    document_time(document, "ts", sample->time_ns);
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
    write_counter_value(document, track->series ? NULL : JSON_DEFAULT_SERIES, &sample->value);
    json_end_object(json);
    json_end_object(json);
}

/* Perfetto drops negative times. It also reads times as doubles, which lose nanoseconds once a
 * clock has run for 26 days, and spans that touch then seem to overlap. Such times are moved back
 * by a round amount, so that traces of one machine mostly still line up. Unix times stay as they
 * are. */
static int64_t choose_shift_ns(const struct trace *trace) {
    const int64_t exact_limit_ns = (int64_t)1 << 51;
    const int64_t round_ns = 1000000000000000;
    int64_t start_ns = timeline_start_ns(trace);
    int64_t last_ns = trace->catalog.life.last_ns;
    if (start_ns < 0) {
        return last_ns <= TIME_LIMIT_NS + start_ns ? -start_ns : 0;
    }
    return last_ns >= exact_limit_ns && start_ns < LEAST_UNIX_TIME_NS
               ? start_ns % round_ns - start_ns
               : 0;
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
        .shift_ns = choose_shift_ns(trace),
        .pids = memory_allocate(catalog->processes.count, sizeof *document.pids),
        .tracks = memory_allocate(catalog->tracks.count, sizeof *document.tracks),
    };
    struct json_writer *json = &document.json;
    json_begin_object(json, NULL);
    json_begin_array(json, "traceEvents");
    subtracks_plan(&document.subtracks, trace);
    links_plan(&document);
    identities_plan(&document);
    declarations_write(&document);
    spans_write(&document);
    links_write_plain(&document);
    for (size_t i = 0; i < trace->samples.count; i++) {
        write_sample(&document, &trace->samples.items[i]);
    }
    objects_write(&document);
    context_write(&document);
    json_break_line(json);
    json_end_array(json);
    json_string(json, "displayTimeUnit", "ns");
    json_end_object(json);
    output_text(output, "\n");

    subtracks_free(&document.subtracks);
    span_links_free(&document.links);
    memory_free(document.link_marks);
    memory_free(document.subtrack_tids);
    memory_free(document.tracks);
    memory_free(document.pids);
    return true;
}

const struct writer chrome_json_writer = {"chrome-json", ".json", chrome_json_write};
