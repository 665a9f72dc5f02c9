/* Writes each link as a pair of flow events, which bind to a span by their time.
 *
 * Perfetto binds one to the span that started last on its thread, even if that is over. Where it or
 * etch would find the wrong span, the link is pinned to its spans' own events. The flow events are
 * then echoes, each just after its span's start. */
#include "write/chrome_json/document.h"

#include "base/bisect.h"
#include "base/hash.h"
#include "format/chrome_json.h"
#include "model/table/deferral.h"

enum {
    LINK_IS_PINNED = 1 << 0,
    LINK_HAS_ECHO = 1 << 1, /* one of its two is written */
};

/* Of the spans on the track that start no later than the time, the last; or NONE. */
static uint32_t last_span_by(const struct trace *trace, track_id track, int64_t time_ns) {
    struct span_rows rows = trace_track_spans(trace, track);
    const int64_t *starts_ns = trace->spans.start_ns;
    size_t started = PARTITION_POINT(i, 0, rows.count, starts_ns[rows.items[i]] <= time_ns);
    return started > 0 ? rows.items[started - 1] : NONE;
}

static bool binds_by_time(const struct document *document, uint32_t span, int64_t time_ns) {
    const struct trace *trace = document->trace;
    track_id track = trace->spans.track[span];
    return catalog_track(document->catalog, track)->kind != TRACK_ASYNC &&
           subtrack_of(&document->subtracks, span) == 0 && trace_span_is_finished(trace, span) &&
           time_ns < shown_end_ns(&trace->spans, span) &&
           last_span_by(trace, track, time_ns) == span;
}

void links_plan(struct document *document) {
    const struct trace *trace = document->trace;
    span_links_index(&document->links, trace);
    document->link_marks = memory_allocate(trace->links.count, sizeof *document->link_marks);
    for (uint32_t i = 0; i < trace->links.count; i++) {
        const struct link *link = &trace->links.items[i];
        /* Any time may lie in a deferred span. */
        if (trace_has_deferred(trace) || !binds_by_time(document, link->from, link->from_ns) ||
            !binds_by_time(document, link->to, link->to_ns)) {
            document->link_marks[i] = LINK_IS_PINNED;
        }
    }
}

/* Ids are global, so a mere count would join the links of two converted files that are merged. */
static uint64_t link_id(const struct document *document, uint32_t index) {
    const struct link *link = &document->trace->links.items[index];
    const struct track_plan *from = &document->tracks[document->trace->spans.track[link->from]];
    uint64_t times = hash_words((uint64_t)link->from_ns, (uint64_t)link->to_ns);
    uint64_t thread = hash_words((uint64_t)from->pid.number, (uint64_t)from->tid.number);
    return hash_words(times, thread) << 32 | index;
}

static void write_flow_event(struct document *document, uint32_t index, uint32_t span,
                             int64_t time_ns, bool is_start) {
    const struct link *link = &document->trace->links.items[index];
    track_id track = document->trace->spans.track[span];
    document_begin_shown_event(document, is_start ? "s" : "f", track,
                               subtrack_of(&document->subtracks, span),
                               document->link_marks[index] & LINK_IS_PINNED ? NONE : track);
    document_time(document, "ts", time_ns);
    document_label(document, link->category, link->name);
    document_hex(document, "id", link_id(document, index));
    if (!is_start) {
        json_string(&document->json, "bp", "e");
    }
    json_end_object(&document->json);
}

void links_write_plain(struct document *document) {
    for (uint32_t i = 0; i < document->trace->links.count; i++) {
        const struct link *link = &document->trace->links.items[i];
        if (!(document->link_marks[i] & LINK_IS_PINNED)) {
            write_flow_event(document, i, link->from, link->from_ns, true);
            write_flow_event(document, i, link->to, link->to_ns, false);
        }
    }
}

/* A flow must start before it finishes, so it starts on the span that a viewer meets first. */
void links_write_echoes(struct document *document, uint32_t span) {
    const int64_t *start_ns = document->trace->spans.start_ns;
    struct span_link_list ends = span_links_of(&document->links, span);
    for (size_t i = 0; i < ends.count; i++) {
        uint8_t *marks = &document->link_marks[ends.items[i].link];
        if (*marks & LINK_IS_PINNED) {
            int64_t partner_ns = start_ns[span_link_partner(document->trace, &ends.items[i])];
            bool is_first = start_ns[span] == partner_ns ? !(*marks & LINK_HAS_ECHO)
                                                         : start_ns[span] < partner_ns;
            write_flow_event(document, ends.items[i].link, span, start_ns[span], is_first);
            *marks |= LINK_HAS_ECHO;
        }
    }
}

void links_write_pinned(struct document *document, uint32_t span) {
    struct json_writer *json = &document->json;
    struct span_link_list ends = span_links_of(&document->links, span);
    bool is_open = false;
    for (size_t i = 0; i < ends.count; i++) {
        const struct span_link *end = &ends.items[i];
        const struct link *link = &document->trace->links.items[end->link];
        if (!(document->link_marks[end->link] & LINK_IS_PINNED)) {
            continue;
        }
        if (!is_open) {
            json_begin_array(json, JSON_LINKS_KEY);
            is_open = true;
        }
        json_begin_object(json, NULL);
        document_hex(document, end->is_cause ? "out" : "in", link_id(document, end->link));
        document_time(document, "ts", end->is_cause ? link->from_ns : link->to_ns);
        document_label(document, link->category, link->name);
        json_end_object(json);
    }
    if (is_open) {
        json_end_array(json);
    }
}
