/* Writes one track's spans as begins and ends, each on the track or subtrack chosen for it. */
#include "model/table/deferral.h"
#include "write/perfetto/emitter.h"

struct open_slice {
    uint32_t span;
    int64_t cpu_clock_ns; /* at its begin */
};

struct slice_stack {
    VECTOR(struct open_slice) open;
};

struct cut_span {
    uint32_t span;
    int64_t limit_ns; /* the end of its nearest finished ancestor, or INT64_MAX */
};

struct walk {
    struct emitter *emitter;
    const struct span_columns *spans;
    track_id track;
    bool is_thread;
    /* The track's own stack, and then those of its subtracks, which are numbered as they are met.
     */
    VECTOR(struct slice_stack) stacks;
    uint32_t first_subtrack;
    /* Perfetto takes a span's CPU time from a clock, which the trace does not keep. This one counts
     * the CPU time that the thread's spans have used so far. */
    int64_t cpu_clock_ns;
    uint64_t cpu_clock_uuid;           /* 0 until a span needs it */
    VECTOR(struct cut_span) cut_spans; /* those that may yet have children, outermost first */
    VECTOR(int64_t) limits_ns;         /* by depth, for the children of the latest span there */
};

static void emit_cpu_clock(struct walk *walk, int64_t reading_ns) {
    encode_number(&walk->emitter->packet, TRACK_EVENT_EXTRA_UUID, walk->cpu_clock_uuid);
    encode_number(&walk->emitter->packet, TRACK_EVENT_EXTRA_VALUE, (uint64_t)reading_ns);
}

static void emit_start(struct walk *walk, uint32_t span) {
    struct emitter *emitter = walk->emitter;
    const struct span_columns *spans = walk->spans;
    unsigned flags = spans->flags[span];
    bool has_cpu = walk->is_thread && spans->cpu_ns[span] != UNKNOWN;
    bool has_links = span_has_links(&emitter->links, span);
    if (has_cpu && !walk->cpu_clock_uuid) {
        walk->cpu_clock_uuid = emit_cpu_clock_descriptor(emitter, walk->track);
    }
    if (has_links) {
        emit_link_notes(emitter, span);
    }
    emit_event_open(emitter, emitter_span_uuid(emitter, span), spans->start_ns[span]);
    encode_number(&emitter->packet, TRACK_EVENT_TYPE,
                  flags & SPAN_INSTANT ? TYPE_INSTANT : TYPE_SLICE_BEGIN);
    emit_label(emitter, spans->category[span], spans->name[span]);
    if (flags & SPAN_INSTANT && flags & (EVENT_GLOBAL | EVENT_PROCESS_WIDE)) {
        emit_legacy_open(emitter, 'i');
        encode_number(&emitter->packet, LEGACY_INSTANT_SCOPE,
                      flags & EVENT_GLOBAL ? INSTANT_SCOPE_GLOBAL : INSTANT_SCOPE_PROCESS);
        encode_close(&emitter->packet);
    }
    if (has_cpu) {
        emit_cpu_clock(walk, walk->cpu_clock_ns);
    }
    if (has_links) {
        emit_flow_ids(emitter, span);
    }
    emit_values(emitter, TRACK_EVENT_ANNOTATION, trace_span_args(emitter->trace, span));
    emit_event_close(emitter);
}

static void end_innermost(struct walk *walk, struct slice_stack *stack) {
    struct emitter *emitter = walk->emitter;
    struct open_slice slice = stack->open.items[--stack->open.count];
    if (walk->spans->duration_ns[slice.span] == UNKNOWN) {
        return;
    }
    emit_event_open(emitter, emitter_span_uuid(emitter, slice.span),
                    shown_end_ns(walk->spans, slice.span));
    encode_number(&emitter->packet, TRACK_EVENT_TYPE, TYPE_SLICE_END);
    int64_t cpu_ns = walk->spans->cpu_ns[slice.span];
    if (cpu_ns != UNKNOWN && !walk->is_thread) {
        emit_named_number(emitter, CPU_TIME_KEY, (uint64_t)cpu_ns);
    } else if (cpu_ns != UNKNOWN) {
        int64_t reading_ns = add_saturating(slice.cpu_clock_ns, cpu_ns);
        emit_cpu_clock(walk, reading_ns);
        walk->cpu_clock_ns = reading_ns > walk->cpu_clock_ns ? reading_ns : walk->cpu_clock_ns;
    }
    emit_event_close(emitter);
}

/* Notes that the innermost of the spans which were cut short holds nothing from this time on. */
static void abandon_innermost(struct walk *walk, int64_t time_ns) {
    struct cut_span cut = walk->cut_spans.items[--walk->cut_spans.count];
    emit_note_open(walk->emitter, NOTE_ABANDONED, emitter_span_uuid(walk->emitter, cut.span),
                   cut.limit_ns < time_ns ? cut.limit_ns : time_ns);
    emit_event_close(walk->emitter);
}

/* With no note, the last of them would be taken for spans that were open when the trace ended. */
static void abandon_the_rest(struct walk *walk) {
    int64_t last_ns = walk->emitter->catalog->life.last_ns;
    while (walk->cut_spans.count > 0 && last_ns + walk->emitter->shift_ns < TIME_LIMIT_NS &&
           !(walk->spans->flags[VECTOR_LAST(&walk->cut_spans)->span] & SPAN_OPEN_AT_END)) {
        abandon_innermost(walk, last_ns + 1);
    }
}

/* How far the span can reach: to its own end, or else as far as its parent can. */
static int64_t record_limit(struct walk *walk, uint32_t span) {
    size_t depth = walk->spans->depth[span];
    VECTOR_EXTEND(&walk->limits_ns, depth + 1);
    int64_t *limits_ns = walk->limits_ns.items;
    bool inherits = depth > 0 && walk->spans->duration_ns[span] == UNKNOWN;
    limits_ns[depth] = inherits ? limits_ns[depth - 1] : shown_end_ns(walk->spans, span);
    return limits_ns[depth];
}

static struct slice_stack *stack_of(struct walk *walk, uint32_t subtrack) {
    if (!walk->first_subtrack) {
        walk->first_subtrack = subtrack;
    }
    size_t index = subtrack ? 1 + subtrack - walk->first_subtrack : 0;
    VECTOR_EXTEND(&walk->stacks, index + 1);
    return &walk->stacks.items[index];
}

static void emit_span(struct walk *walk, uint32_t span) {
    const struct span_columns *spans = walk->spans;
    while (walk->cut_spans.count > 0 &&
           spans->depth[VECTOR_LAST(&walk->cut_spans)->span] >= spans->depth[span]) {
        abandon_innermost(walk, spans->start_ns[span]);
    }
    int64_t limit_ns = record_limit(walk, span);
    uint32_t subtrack = subtrack_of(&walk->emitter->subtracks, span);
    struct slice_stack *stack = stack_of(walk, subtrack);
    while (stack->open.count > 0 && is_over_before(spans, VECTOR_LAST(&stack->open)->span, span)) {
        end_innermost(walk, stack);
    }
    emit_start(walk, span);
    if (subtrack_is_incomplete(&walk->emitter->subtracks, subtrack)) {
        VECTOR_PUSH(&walk->cut_spans, (struct cut_span){span, limit_ns});
    } else if (!(spans->flags[span] & SPAN_INSTANT)) {
        VECTOR_PUSH(&stack->open, (struct open_slice){span, walk->cpu_clock_ns});
    }
}

static void walk_free(struct walk *walk) {
    for (size_t i = 0; i < walk->stacks.count; i++) {
        VECTOR_FREE(&walk->stacks.items[i].open);
    }
    VECTOR_FREE(&walk->stacks);
    VECTOR_FREE(&walk->cut_spans);
    VECTOR_FREE(&walk->limits_ns);
}

static void end_open_slices(struct walk *walk) {
    for (size_t i = walk->stacks.count; i-- > 0;) {
        while (walk->stacks.items[i].open.count > 0) {
            end_innermost(walk, &walk->stacks.items[i]);
        }
    }
}

void emit_slices(struct emitter *emitter, track_id track) {
    struct span_rows rows = trace_track_spans(emitter->trace, track);
    if (rows.count == 0 || trace_async_origin(emitter->trace, rows.items[0])) {
        return;
    }
    struct walk walk = {
        .emitter = emitter,
        .spans = &emitter->trace->spans,
        .track = track,
        .is_thread = catalog_track(emitter->catalog, track)->kind == TRACK_THREAD,
    };
    for (size_t i = 0; i < rows.count; i++) {
        emit_span(&walk, rows.items[i]);
    }
    abandon_the_rest(&walk);
    end_open_slices(&walk);
    walk_free(&walk);
}

static void emit_subtree(void *walk, uint32_t first, uint32_t end) {
    for (uint32_t span = first; span < end; span++) {
        emit_span(walk, span);
    }
    end_open_slices(walk);
}

void emit_deferred_slices(struct emitter *emitter) {
    struct walk walk = {.emitter = emitter, .spans = &emitter->trace->spans};
    trace_visit_deferred(emitter->trace, emit_subtree, &walk);
    walk_free(&walk);
}
