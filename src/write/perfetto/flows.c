/* Writes each link as a flow of its own, in one of two ways.
 *
 * Flow ids on the two spans' events always find the right spans, but have those events' times.
 * Legacy flow events keep the link's own times and name, but bind by time. So they are used when
 * the link lies inside its spans, and they would find them. */
#include "write/perfetto/emitter.h"

#include "base/sort.h"
#include "write/link_binding.h"

static int64_t span_end_ns(const struct trace *trace, uint32_t span) {
    int64_t duration_ns = trace->spans.duration_ns[span];
    return duration_ns == UNKNOWN ? UNKNOWN : trace->spans.start_ns[span] + duration_ns;
}

/* At the very end of a span, Perfetto would have closed it already. And an incomplete span that
 * starts with it may be read back as its child. */
static bool binds_by_time(const struct emitter *emitter, uint32_t span, int64_t time_ns) {
    const struct trace *trace = emitter->trace;
    uint32_t rival = map_get(&emitter->incomplete_starts, trace->spans.track[span],
                             (uint64_t)trace->spans.start_ns[span]);
    return rival == MAP_ABSENT && time_ns < span_end_ns(trace, span) &&
           link_binds_by_time(trace, span, time_ns);
}

static bool uses_flow_events(const struct emitter *emitter, const struct link *link) {
    const struct trace *trace = emitter->trace;
    bool ids_say_all = !link->name && link->from_ns == trace->spans.start_ns[link->from] &&
                       link->to_ns == trace->spans.start_ns[link->to];
    return !ids_say_all && binds_by_time(emitter, link->from, link->from_ns) &&
           binds_by_time(emitter, link->to, link->to_ns);
}

static uint64_t flow_id(const struct emitter *emitter, uint32_t link) {
    return emitter->salt << 32 | link;
}

static bool has_lower_span(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct flow_end *)a)->span < ((const struct flow_end *)b)->span;
}

static void plan_flow_ids(struct emitter *emitter, uint32_t index) {
    const struct trace *trace = emitter->trace;
    const struct link *link = &trace->links.items[index];
    struct flow_end cause = {link->from, index, .is_cause = true};
    struct flow_end effect = {link->to, index, .is_cause = false};
    cause.is_on_end =
        trace->spans.duration_ns[link->from] > 0 && link->from_ns == span_end_ns(trace, link->from);
    int64_t cause_ns = cause.is_on_end ? link->from_ns : trace->spans.start_ns[link->from];
    /* Perfetto draws a flow only forward in time. */
    effect.is_on_end =
        trace->spans.duration_ns[link->to] > 0 &&
        (link->to_ns == span_end_ns(trace, link->to) || trace->spans.start_ns[link->to] < cause_ns);
    VECTOR_PUSH(&emitter->flow_ends, cause);
    VECTOR_PUSH(&emitter->flow_ends, effect);
}

void flows_plan(struct emitter *emitter) {
    const struct trace *trace = emitter->trace;
    for (uint32_t span = 0; trace->links.count > 0 && span < trace->spans.count; span++) {
        if (trace->spans.duration_ns[span] == UNKNOWN) {
            *map_place(&emitter->incomplete_starts, trace->spans.track[span],
                       (uint64_t)trace->spans.start_ns[span]) = span;
        }
    }
    for (uint32_t i = 0; i < trace->links.count; i++) {
        if (!uses_flow_events(emitter, &trace->links.items[i])) {
            plan_flow_ids(emitter, i);
        }
    }
    VECTOR_SORT(&emitter->flow_ends, has_lower_span, NULL);
    for (uint32_t i = (uint32_t)emitter->flow_ends.count; i-- > 0;) {
        *map_place(&emitter->first_flow_end, emitter->flow_ends.items[i].span, 0) = i;
    }
}

void emit_flow_ids(struct emitter *emitter, uint32_t span, bool is_end) {
    const struct flow_end *ends = emitter->flow_ends.items;
    for (size_t i = map_get(&emitter->first_flow_end, span, 0);
         i < emitter->flow_ends.count && ends[i].span == span; i++) {
        if (ends[i].is_on_end == is_end) {
            uint64_t tag = ends[i].is_cause ? TRACK_EVENT_FLOW : TRACK_EVENT_LAST_FLOW;
            encode_number(&emitter->packet, tag, flow_id(emitter, ends[i].link));
        }
    }
}

static void emit_flow_event(struct emitter *emitter, uint32_t index, bool is_cause) {
    const struct link *link = &emitter->trace->links.items[index];
    track_id track = emitter->trace->spans.track[is_cause ? link->from : link->to];
    emit_event_open(emitter, emitter_track_uuid(emitter, track),
                    is_cause ? link->from_ns : link->to_ns);
    emit_label(emitter, link->category, link->name);
    emit_legacy_open(emitter, is_cause ? 's' : 'f');
    encode_number(&emitter->packet, LEGACY_UNSCOPED_ID, flow_id(emitter, index));
    if (!is_cause) {
        encode_number(&emitter->packet, LEGACY_BIND_TO_ENCLOSING, true);
    }
    encode_close(&emitter->packet);
    emit_event_close(emitter);
}

void emit_flow_events(struct emitter *emitter) {
    const struct trace *trace = emitter->trace;
    for (uint32_t i = 0; i < trace->links.count; i++) {
        if (uses_flow_events(emitter, &trace->links.items[i])) {
            emit_flow_event(emitter, i, true);
            emit_flow_event(emitter, i, false);
        }
    }
}
