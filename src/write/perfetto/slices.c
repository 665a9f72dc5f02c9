/* Writes one track's spans as begins and ends.
 *
 * Those pair by stack, so a span that does not nest goes on a lane: an extra track under this one.
 * Lane 0 is the track itself. An incomplete span never ends, so one that was cut short would seem
 * to hold all that follows it; those have a lane of their own. */
#include "write/perfetto/emitter.h"

enum {
    /* Trying every lane would be quadratic when all spans overlap. */
    LANES_TO_TRY = 8
};

struct lane {
    uint64_t uuid;
    VECTOR(uint32_t) open;
};

struct cut_span {
    uint32_t span;
    int64_t limit_ns; /* the end of its nearest finished ancestor, or INT64_MAX */
};

struct layout {
    struct emitter *emitter;
    const struct span_columns *spans;
    track_id track;
    uint64_t cpu_clock_uuid; /* 0 until a span needs it */
    VECTOR(struct lane) lanes;
    size_t latest_lane; /* the extra lane that was used last */
    size_t next_to_try;
    uint64_t cut_lane_uuid;            /* 0 until a span needs it */
    VECTOR(struct cut_span) cut_spans; /* those that may yet have children, outermost first */
    VECTOR(int64_t) limits_ns;         /* by depth, for the children of the latest span there */
};

static int64_t end_of(const struct span_columns *spans, uint32_t span) {
    int64_t duration_ns = spans->duration_ns[span];
    return duration_ns == UNKNOWN ? INT64_MAX : spans->start_ns[span] + duration_ns;
}

/* Only the CPU time used is known, so each span's clock starts at zero. */
static void emit_cpu_clock(struct layout *layout, uint32_t span, bool is_end) {
    int64_t cpu_ns = layout->spans->cpu_ns[span];
    if (cpu_ns != UNKNOWN) {
        struct encoder *packet = &layout->emitter->packet;
        encode_number(packet, TRACK_EVENT_EXTRA_UUID, layout->cpu_clock_uuid);
        encode_number(packet, TRACK_EVENT_EXTRA_VALUE, is_end ? (uint64_t)cpu_ns : 0);
    }
}

static void emit_start(struct layout *layout, uint64_t uuid, uint32_t span) {
    struct emitter *emitter = layout->emitter;
    const struct span_columns *spans = layout->spans;
    unsigned flags = spans->flags[span];
    if (spans->cpu_ns[span] != UNKNOWN && !layout->cpu_clock_uuid) {
        layout->cpu_clock_uuid = emit_cpu_clock_descriptor(emitter, layout->track);
    }
    emit_event_open(emitter, uuid, spans->start_ns[span]);
    encode_number(&emitter->packet, TRACK_EVENT_TYPE,
                  flags & SPAN_INSTANT ? TYPE_INSTANT : TYPE_SLICE_BEGIN);
    emit_label(emitter, spans->category[span], spans->name[span]);
    if (flags & SPAN_INSTANT && flags & (EVENT_GLOBAL | EVENT_PROCESS_WIDE)) {
        emit_legacy_open(emitter, 'i');
        encode_number(&emitter->packet, LEGACY_INSTANT_SCOPE,
                      flags & EVENT_GLOBAL ? INSTANT_SCOPE_GLOBAL : INSTANT_SCOPE_PROCESS);
        encode_close(&emitter->packet);
    }
    emit_cpu_clock(layout, span, false);
    emit_flow_ids(emitter, span, false);
    emit_values(emitter, TRACK_EVENT_ANNOTATION, trace_span_args(emitter->trace, span));
    emit_event_close(emitter);
}

static void end_innermost(struct layout *layout, struct lane *lane) {
    struct emitter *emitter = layout->emitter;
    uint32_t span = lane->open.items[--lane->open.count];
    if (layout->spans->duration_ns[span] == UNKNOWN) {
        return;
    }
    emit_event_open(emitter, lane->uuid, end_of(layout->spans, span));
    encode_number(&emitter->packet, TRACK_EVENT_TYPE, TYPE_SLICE_END);
    emit_cpu_clock(layout, span, true);
    emit_flow_ids(emitter, span, true);
    emit_event_close(emitter);
}

/* An empty span at the very end of another may be inside it or after it; its depth tells. */
static bool is_over_before(const struct span_columns *spans, uint32_t earlier, uint32_t span) {
    int64_t end_ns = end_of(spans, earlier);
    if (end_ns != spans->start_ns[span]) {
        return end_ns < spans->start_ns[span];
    }
    return spans->duration_ns[span] != 0 || spans->depth[span] <= spans->depth[earlier];
}

/* Ends what is over on the lane, and says whether the span nests in the rest. */
static bool make_room(struct layout *layout, size_t index, uint32_t span) {
    const struct span_columns *spans = layout->spans;
    struct lane *lane = &layout->lanes.items[index];
    while (lane->open.count > 0 && is_over_before(spans, *VECTOR_LAST(&lane->open), span)) {
        end_innermost(layout, lane);
    }
    return lane->open.count == 0 || end_of(spans, span) <= end_of(spans, *VECTOR_LAST(&lane->open));
}

static size_t choose_extra_lane(struct layout *layout, uint32_t span) {
    if (layout->latest_lane && make_room(layout, layout->latest_lane, span)) {
        return layout->latest_lane;
    }
    size_t extra_count = layout->lanes.count - 1;
    for (size_t tries = 0; tries < LANES_TO_TRY && tries < extra_count; tries++) {
        size_t index = 1 + layout->next_to_try++ % extra_count;
        if (make_room(layout, index, span)) {
            return index;
        }
    }
    uint64_t uuid = emit_lane_descriptor(layout->emitter, layout->track, "overlapping");
    VECTOR_PUSH(&layout->lanes, (struct lane){.uuid = uuid});
    return layout->lanes.count - 1;
}

/* Notes that the spans which were cut short, at this depth or below, hold nothing more. */
static void abandon_from(struct layout *layout, uint32_t depth, int64_t time_ns) {
    while (layout->cut_spans.count > 0 &&
           layout->spans->depth[VECTOR_LAST(&layout->cut_spans)->span] >= depth) {
        int64_t limit_ns = layout->cut_spans.items[--layout->cut_spans.count].limit_ns;
        emit_note_open(layout->emitter, NOTE_ABANDONED, layout->cut_lane_uuid,
                       limit_ns < time_ns ? limit_ns : time_ns);
        emit_event_close(layout->emitter);
    }
}

/* With no note, the last of them would be taken for spans that were open when the trace ended. */
static void abandon_the_rest(struct layout *layout) {
    const struct emitter *emitter = layout->emitter;
    int64_t last_ns = emitter->catalog->life.last_ns;
    if (last_ns + emitter->shift_ns < TIME_LIMIT_NS) {
        abandon_from(layout, 0, last_ns + 1);
    }
}

static void place_cut_span(struct layout *layout, uint32_t span, int64_t limit_ns) {
    if (!layout->cut_lane_uuid) {
        layout->cut_lane_uuid = emit_lane_descriptor(layout->emitter, layout->track, "incomplete");
    }
    emit_start(layout, layout->cut_lane_uuid, span);
    VECTOR_PUSH(&layout->cut_spans, (struct cut_span){span, limit_ns});
}

/* How far the span can reach: to its own end, or else as far as its parent can. */
static int64_t record_limit(struct layout *layout, uint32_t span) {
    size_t depth = layout->spans->depth[span];
    VECTOR_EXTEND(&layout->limits_ns, depth + 1);
    int64_t *limits_ns = layout->limits_ns.items;
    bool inherits = depth > 0 && layout->spans->duration_ns[span] == UNKNOWN;
    limits_ns[depth] = inherits ? limits_ns[depth - 1] : end_of(layout->spans, span);
    return limits_ns[depth];
}

static void place_span(struct layout *layout, uint32_t span) {
    unsigned flags = layout->spans->flags[span];
    abandon_from(layout, layout->spans->depth[span], layout->spans->start_ns[span]);
    int64_t limit_ns = record_limit(layout, span);
    bool fits_track = make_room(layout, 0, span);
    if (layout->spans->duration_ns[span] == UNKNOWN && !(fits_track && flags & SPAN_OPEN_AT_END)) {
        place_cut_span(layout, span, limit_ns);
        return;
    }
    size_t index = 0;
    if (!fits_track) {
        index = layout->latest_lane = choose_extra_lane(layout, span);
    }
    struct lane *lane = &layout->lanes.items[index];
    emit_start(layout, lane->uuid, span);
    if (!(flags & SPAN_INSTANT)) {
        VECTOR_PUSH(&lane->open, span);
    }
}

void emit_slices(struct emitter *emitter, track_id track) {
    struct span_rows rows = trace_track_spans(emitter->trace, track);
    if (rows.count == 0 || trace_async_origin(emitter->trace, rows.items[0])) {
        return;
    }
    struct layout layout = {.emitter = emitter, .spans = &emitter->trace->spans, .track = track};
    VECTOR_PUSH(&layout.lanes, (struct lane){.uuid = emitter_track_uuid(emitter, track)});
    for (size_t i = 0; i < rows.count; i++) {
        place_span(&layout, rows.items[i]);
    }
    abandon_the_rest(&layout);
    for (size_t i = 0; i < layout.lanes.count; i++) {
        struct lane *lane = &layout.lanes.items[i];
        while (lane->open.count > 0) {
            end_innermost(&layout, lane);
        }
        VECTOR_FREE(&lane->open);
    }
    VECTOR_FREE(&layout.lanes);
    VECTOR_FREE(&layout.cut_spans);
    VECTOR_FREE(&layout.limits_ns);
}
