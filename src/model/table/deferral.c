/* The first pass appends every span as usual, and takes it off again when it closes, if it is still
 * the last row. Spans are known again in the second pass by their serials: the order of opening. */
#include "model/table/deferral.h"

struct track_state {
    bool defers_next; /* it has a kept span, and the latest of those was finished */
    bool has_deferred;
    int64_t kept_until_ns; /* the latest end of those */
};

enum name_verdict {
    NAME_NOT_ASKED,
    NAME_KEPT,
    NAME_DEFERRED
};

struct deferral {
    struct trace *trace;
    struct sink columns; /* the trace's own callbacks */
    struct deferral_rules rules;
    deferral_reader *read;
    void *context;
    bool has_failed;

    uint64_t opened_count;
    VECTOR(uint64_t) serials; /* by row */
    size_t pinned_count;      /* these first rows stay */
    bool has_empty_last;      /* the last row took no time, and the next event decides its fate */
    VECTOR(struct track_state) tracks;
    VECTOR(uint8_t) name_verdicts;
    track_id latest_track; /* that had a span deferred, or NONE */
};

static void remove_last_row(struct deferral *deferral) {
    struct trace *trace = deferral->trace;
    trace->args.count = trace->spans.args[--trace->spans.count].first;
    deferral->serials.count--;
    track_id track = trace->spans.track[trace->spans.count];
    if (deferral->rules.keeps_tracks_apart && trace->spans.count > 0 &&
        trace->spans.track[trace->spans.count - 1] != track) {
        deferral->pinned_count = trace->spans.count; /* their visits would come out of turn */
    }
    deferral->latest_track = track;
    deferral->tracks.items[deferral->latest_track].has_deferred = true;
}

/* A span that closes and stays also keeps those that are open, since they come before or cross it.
 */
static void keep_row(struct deferral *deferral, uint32_t row) {
    const struct span_columns *spans = &deferral->trace->spans;
    struct track_state *track = &deferral->tracks.items[spans->track[row]];
    deferral->pinned_count = spans->count;
    if (spans->duration_ns[row] == UNKNOWN) {
        track->defers_next = false;
    } else {
        track->kept_until_ns = spans->start_ns[row] + spans->duration_ns[row];
    }
}

static void settle_empty_last(struct deferral *deferral, track_id track, int64_t time_ns) {
    const struct span_columns *spans = &deferral->trace->spans;
    uint32_t row = (uint32_t)spans->count - 1;
    deferral->has_empty_last = false;
    if (track == spans->track[row] && time_ns > spans->start_ns[row]) {
        remove_last_row(deferral);
    } else {
        keep_row(deferral, row);
    }
}

static uint32_t open_in_first_pass(struct sink *sink, const struct span *span) {
    struct deferral *deferral = ((struct trace *)sink)->deferral;
    if (deferral->has_empty_last) {
        settle_empty_last(deferral, span->track, span->start_ns);
    }
    uint32_t row = deferral->columns.span_open(sink, span);
    VECTOR_PUSH(&deferral->serials, deferral->opened_count);
    deferral->opened_count++;
    VECTOR_EXTEND(&deferral->tracks, (size_t)span->track + 1);
    struct track_state *track = &deferral->tracks.items[span->track];
    if (!track->defers_next || row < deferral->rules.least_rows) {
        deferral->pinned_count = (size_t)row + 1;
        track->defers_next = true;
        track->kept_until_ns = span->start_ns;
    }
    return row;
}

static bool has_turn(const struct deferral *deferral, const struct span *span) {
    if (!deferral->rules.keeps_tracks_apart || deferral->latest_track == NONE ||
        deferral->latest_track == span->track) {
        return true;
    }
    const struct catalog *catalog = &deferral->trace->catalog;
    return !deferral->tracks.items[span->track].has_deferred &&
           catalog_track(catalog, span->track)->process ==
               catalog_track(catalog, deferral->latest_track)->process;
}

static bool can_defer_name(struct deferral *deferral, string_id name) {
    VECTOR_EXTEND(&deferral->name_verdicts, (size_t)name + 1);
    uint8_t *verdict = &deferral->name_verdicts.items[name];
    if (*verdict == NAME_NOT_ASKED) {
        bool (*keeps_name)(const char *) = deferral->rules.keeps_name;
        bool is_kept = keeps_name && keeps_name(catalog_text(&deferral->trace->catalog, name));
        *verdict = is_kept ? NAME_KEPT : NAME_DEFERRED;
    }
    return *verdict == NAME_DEFERRED;
}

static bool can_defer(struct deferral *deferral, const struct span *span) {
    const struct trace *trace = deferral->trace;
    uint32_t row = span->handle;
    return row >= deferral->pinned_count && row + 1 == trace->spans.count &&
           span->duration_ns != UNKNOWN && span->cpu_ns == UNKNOWN &&
           !(span->flags & SPAN_IS_LINKED) && span->depth < DEFERRAL_MOST_DEPTH &&
           deferral->opened_count - deferral->serials.items[row] <= DEFERRAL_MOST_ROWS &&
           span->start_ns > deferral->tracks.items[span->track].kept_until_ns &&
           (span->parent == NONE || span->start_ns > trace->spans.start_ns[span->parent]) &&
           catalog_track(&trace->catalog, span->track)->is_streamed && has_turn(deferral, span) &&
           can_defer_name(deferral, span->name);
}

static void close_in_first_pass(struct sink *sink, const struct span *span) {
    struct deferral *deferral = ((struct trace *)sink)->deferral;
    if (deferral->has_empty_last) {
        bool is_finished = span->duration_ns != UNKNOWN;
        settle_empty_last(deferral, span->track,
                          is_finished ? span->start_ns + span->duration_ns : INT64_MIN);
    }
    deferral->columns.span_close(sink, span);
    if (!can_defer(deferral, span)) {
        keep_row(deferral, span->handle);
    } else if (span->duration_ns > 0) {
        remove_last_row(deferral);
    } else {
        deferral->has_empty_last = true;
    }
}

struct deferral *deferral_create(struct trace *trace, struct deferral_rules rules,
                                 deferral_reader *read, void *context) {
    struct deferral *deferral = memory_allocate(1, sizeof *deferral);
    *deferral = (struct deferral){trace, trace->sink,        rules,
                                  read,  .context = context, .latest_track = NONE};
    trace->deferral = deferral;
    trace->sink.span_open = open_in_first_pass;
    trace->sink.span_close = close_in_first_pass;
    return deferral;
}

bool deferral_free(struct deferral *deferral) {
    bool succeeded = !deferral->has_failed;
    deferral->trace->deferral = NULL;
    VECTOR_FREE(&deferral->serials);
    VECTOR_FREE(&deferral->tracks);
    VECTOR_FREE(&deferral->name_verdicts);
    memory_free(deferral);
    return succeeded;
}

struct second_pass {
    struct sink sink;
    struct deferral *deferral;
    deferred_visitor *visit;
    void *context;
    uint64_t opened_count;
    uint32_t next_kept; /* a row */
    uint32_t kept_count;
};

static uint32_t open_in_second_pass(struct sink *sink, const struct span *span) {
    struct second_pass *pass = (struct second_pass *)sink;
    struct deferral *deferral = pass->deferral;
    struct trace *trace = deferral->trace;
    uint64_t serial = pass->opened_count++;
    if (pass->next_kept < pass->kept_count && deferral->serials.items[pass->next_kept] == serial) {
        deferral->has_failed |= trace->spans.start_ns[pass->next_kept] != span->start_ns;
        return pass->next_kept++;
    }
    deferral->has_failed |= trace->spans.count - pass->kept_count == DEFERRAL_MOST_ROWS ||
                            span->track >= deferral->tracks.count;
    return deferral->has_failed ? NONE : deferral->columns.span_open(&trace->sink, span);
}

static void close_in_second_pass(struct sink *sink, const struct span *span) {
    struct second_pass *pass = (struct second_pass *)sink;
    struct trace *trace = pass->deferral->trace;
    if (span->handle < pass->kept_count || pass->deferral->has_failed) {
        return;
    }
    pass->deferral->columns.span_close(&trace->sink, span);
    if (span->parent != NONE && span->parent >= pass->kept_count) {
        return;
    }
    uint32_t end = (uint32_t)trace->spans.count;
    trace->spans.count = pass->kept_count;
    pass->visit(pass->context, span->handle, end);
    trace->spans.count = span->handle;
    for (uint32_t row = span->handle; row < end; row++) {
        trace->args.count -= trace->spans.args[row].count;
    }
}

/* With this, readers put the stacks' frames in the catalog again. */
static void ignore_stack_sample(struct sink *sink, const struct stack_sample *sample) {
    (void)sink;
    (void)sample;
}

bool trace_has_deferred(const struct trace *trace) {
    return trace->deferral && trace->deferral->opened_count > trace->deferral->serials.count;
}

bool trace_track_has_deferred(const struct trace *trace, track_id track) {
    const struct deferral *deferral = trace->deferral;
    return deferral && track < deferral->tracks.count && deferral->tracks.items[track].has_deferred;
}

void trace_visit_deferred(const struct trace *trace, deferred_visitor *visit, void *context) {
    if (!trace_has_deferred(trace)) {
        return;
    }
    struct deferral *deferral = trace->deferral;
    struct second_pass pass = {
        .sink = {.wants_args = trace->sink.wants_args,
                 .skips_self_time = trace->sink.skips_self_time,
                 .keeps_overlap = trace->sink.keeps_overlap,
                 .span_open = open_in_second_pass,
                 .span_close = close_in_second_pass,
                 .stack_sample = trace->sink.stack_sample ? ignore_stack_sample : NULL},
        .deferral = deferral,
        .visit = visit,
        .context = context,
        .kept_count = (uint32_t)trace->spans.count,
    };
    size_t track_count = trace->catalog.tracks.count;
    bool is_read = deferral->read(deferral->context, &pass.sink);
    deferral->has_failed |= !is_read || pass.opened_count != deferral->opened_count;
    deferral->trace->spans.count = pass.kept_count;
    deferral->trace->catalog.tracks.count = track_count; /* async spans were given new ones */
}
