#include "cli/report/reading.h"

#include "report/sections/tails.h"

enum {
    MAX_SPANS_READ_WHOLE = 5000000,
    EXCERPT_SPANS = 2000000,
};

/* Only this pass's warnings are kept, since it alone meets every event. */
static bool load_last(struct invocation *invocation, struct catalog *catalog, struct sink *sink) {
    warnings_free(&invocation->warnings);
    invocation->rereads = false;
    return invocation_load(invocation, invocation->operands, invocation->operand_count, catalog,
                           sink);
}

static bool load_whole(struct report_reading *reading, struct invocation *invocation) {
    reading->trace = trace_create();
    reading->trace->sink.keeps_overlap = true;
    return load_last(invocation, &reading->trace->catalog, &reading->trace->sink);
}

static bool is_large(const struct summary *summary) {
    uint64_t span_count = 0;
    for (size_t i = 0; i < summary->rows.count; i++) {
        span_count += summary->rows.items[i].count;
    }
    return span_count > MAX_SPANS_READ_WHOLE;
}

static bool draw_sample(struct report_reading *reading, struct invocation *invocation) {
    static const struct slow_choice slowest_percent = {0};
    struct reading_request request = {
        .path_count = invocation->operand_count,
        .max_tails = TAIL_MAX_COUNT,
        .choice = &slowest_percent,
        .spans_to_draw = EXCERPT_SPANS,
    };
    invocation->selection.keeps_name = tail_subjects.keeps_name;
    bool succeeded = reading_load(&reading->sample, invocation, &request);
    invocation->selection.keeps_name = NULL;
    return succeeded;
}

static string_id copy_string(string_id id, const struct catalog *from, struct catalog *to) {
    return string_intern(&to->strings, catalog_text(from, id), string_length(&from->strings, id));
}

/* The summary was read with a catalog of its own, and gives that up. */
static void summary_move_to(struct summary *summary, struct catalog *catalog) {
    for (size_t i = 0; i < summary->rows.count; i++) {
        struct summary_row *row = &summary->rows.items[i];
        row->name = copy_string(row->name, &summary->catalog, catalog);
        row->category = copy_string(row->category, &summary->catalog, catalog);
    }
    catalog_free(&summary->catalog);
}

/* The sample's catalog moves to the new trace, so that the excerpt's ids stay. */
static bool load_thinned(struct report_reading *reading, struct invocation *invocation,
                         struct summary *summary) {
    struct reading *sample = &reading->sample;
    struct trace *trace = trace_create();
    reading->trace = trace;
    trace->catalog = sample->trace->catalog;
    sample->trace->catalog = (struct catalog){0};
    sample->scan->catalog = &trace->catalog;
    trace_free(sample->trace);
    sample->trace = NULL;

    summary_move_to(summary, &trace->catalog);
    reading->thinning = thinning_create(trace, &invocation->selection, summary, &sample->excerpt);
    return load_last(invocation, &trace->catalog, &reading->thinning->sink);
}

bool report_reading_load(struct report_reading *reading, struct invocation *invocation) {
    *reading = (struct report_reading){0};
    if (!reading_can_take_parts(invocation, invocation->operand_count)) {
        return load_whole(reading, invocation);
    }
    struct summary *summary = summary_create((struct summary_grouping){0});
    bool succeeded = invocation_load(invocation, invocation->operands, invocation->operand_count,
                                     &summary->catalog, &summary->sink) &&
                     (!is_large(summary) || draw_sample(reading, invocation));
    if (succeeded && reading->sample.scan) {
        return load_thinned(reading, invocation, summary);
    }
    summary_free(summary);
    reading_free(&reading->sample);
    return succeeded && load_whole(reading, invocation);
}

void report_reading_free(struct report_reading *reading) {
    thinning_free(reading->thinning);
    reading_free(&reading->sample);
    trace_free(reading->trace);
}
