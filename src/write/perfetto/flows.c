/* Writes each link as a flow of its own, whose id is on the begins of its two spans.
 *
 * Only so does Perfetto always find the right spans, whatever their tracks. It draws a flow from
 * the span that starts first, and knows no time or name of it; notes keep these for etch. */
#include "write/perfetto/emitter.h"

static uint64_t flow_id(const struct emitter *emitter, uint32_t link) {
    return emitter->salt << 32 | link;
}

/* Perfetto ignores an id that ends a flow which has not begun. Any other id does either. */
static bool ends_flow(const struct emitter *emitter, const struct span_link *end) {
    const int64_t *start_ns = emitter->trace->spans.start_ns;
    return start_ns[span_link_partner(emitter->trace, end)] < start_ns[end->span];
}

static bool needs_note(const struct emitter *emitter, const struct span_link *end) {
    const struct span_columns *spans = &emitter->trace->spans;
    const struct link *link = &emitter->trace->links.items[end->link];
    return ends_flow(emitter, end) == end->is_cause ||
           (end->is_cause ? link->from_ns : link->to_ns) != spans->start_ns[end->span] ||
           (end->is_cause && (link->name || link->category != spans->category[end->span])) ||
           link->from == link->to;
}

void emit_link_notes(struct emitter *emitter, uint32_t span) {
    struct span_link_list ends = span_links_of(&emitter->links, span);
    for (size_t i = 0; i < ends.count; i++) {
        const struct span_link *end = &ends.items[i];
        const struct link *link = &emitter->trace->links.items[end->link];
        if (!needs_note(emitter, end)) {
            continue;
        }
        emit_note_open(emitter, NOTE_LINK, emitter_notes_uuid(emitter),
                       end->is_cause ? link->from_ns : link->to_ns);
        emit_named_number(emitter, "id", flow_id(emitter, end->link));
        if (end->is_cause) {
            emit_named_number(emitter, "is_cause", true);
            emit_interned(emitter, TRACK_EVENT_CATEGORY_IID, INTERNED_CATEGORY, link->category);
        }
        if (end->is_cause && link->name) {
            emit_named_string(emitter, TRACK_EVENT_ANNOTATION, "name", link->name);
        }
        emit_event_close(emitter);
    }
}

void emit_flow_ids(struct emitter *emitter, uint32_t span) {
    struct span_link_list ends = span_links_of(&emitter->links, span);
    for (size_t i = 0; i < ends.count; i++) {
        const struct span_link *end = &ends.items[i];
        uint64_t tag = ends_flow(emitter, end) ? TRACK_EVENT_LAST_FLOW : TRACK_EVENT_FLOW;
        encode_number(&emitter->packet, tag, flow_id(emitter, end->link));
    }
}
