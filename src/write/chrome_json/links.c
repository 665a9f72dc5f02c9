/* Writes each link as a pair of flow events, which bind to the innermost span at their time.
 *
 * Where that would be the wrong span, the ends are pinned to their spans' own events. The flow
 * events are then an echo: viewers draw the arrow, and etch's reader passes over them. */
#include "write/chrome_json/document.h"

#include "base/hash.h"
#include "base/sort.h"
#include "format/chrome_json.h"
#include "write/link_binding.h"

static bool is_on_thread(const struct trace *trace, uint32_t span) {
    return catalog_track(&trace->catalog, trace->spans.track[span])->kind != TRACK_ASYNC;
}

/* Ids are global, so a mere count would join the links of two converted files that are merged. */
static uint64_t link_id(const struct document *document, uint32_t index) {
    const struct link *link = &document->trace->links.items[index];
    const struct track_plan *from = &document->tracks[document->trace->spans.track[link->from]];
    uint64_t times = hash_words((uint64_t)link->from_ns, (uint64_t)link->to_ns);
    uint64_t thread = hash_words((uint64_t)from->pid.number, (uint64_t)from->tid.number);
    return hash_words(times, thread) << 32 | index;
}

static void write_flow_event(struct document *document, uint32_t index, bool is_cause) {
    const struct link *link = &document->trace->links.items[index];
    struct json_writer *json = &document->json;
    track_id track = document->trace->spans.track[is_cause ? link->from : link->to];
    document_begin_event(document, is_cause ? "s" : "f", track);
    json_thousandths(json, "ts", is_cause ? link->from_ns : link->to_ns);
    document_label(document, link->category, link->name);
    document_hex(document, "id", link_id(document, index));
    /* Without a binding point, the end binds to the next span that begins. */
    if (!is_cause && link->to_ns >= document->trace->spans.start_ns[link->to]) {
        json_string(json, "bp", "e");
    }
    if (document->is_link_pinned[index]) {
        json_bool(json, JSON_ECHO_KEY, true);
    }
    json_end_object(json);
}

static bool has_lower_span(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct pinned_end *)a)->span < ((const struct pinned_end *)b)->span;
}

void links_write(struct document *document) {
    const struct trace *trace = document->trace;
    for (uint32_t i = 0; i < trace->links.count; i++) {
        const struct link *link = &trace->links.items[i];
        if (is_on_thread(trace, link->from) && is_on_thread(trace, link->to)) {
            write_flow_event(document, i, true);
            write_flow_event(document, i, false);
        }
    }
}

void links_plan(struct document *document) {
    const struct trace *trace = document->trace;
    document->is_link_pinned = memory_allocate(trace->links.count, sizeof(bool));
    for (uint32_t i = 0; i < trace->links.count; i++) {
        const struct link *link = &trace->links.items[i];
        if (!link_binds_by_time(trace, link->from, link->from_ns) ||
            !link_binds_by_time(trace, link->to, link->to_ns)) {
            document->is_link_pinned[i] = true;
            VECTOR_PUSH(&document->pinned_ends, (struct pinned_end){link->from, i, true});
            VECTOR_PUSH(&document->pinned_ends, (struct pinned_end){link->to, i, false});
        }
    }
    VECTOR_SORT(&document->pinned_ends, has_lower_span, NULL);
    for (size_t i = document->pinned_ends.count; i-- > 0;) {
        uint32_t span = document->pinned_ends.items[i].span;
        *map_place(&document->first_pinned_end, span, 0) = (uint32_t)i;
    }
}

void links_write_pinned(struct document *document, uint32_t span) {
    uint32_t first = map_get(&document->first_pinned_end, span, 0);
    if (first == MAP_ABSENT) {
        return;
    }
    struct json_writer *json = &document->json;
    const struct pinned_end *ends = document->pinned_ends.items;
    json_begin_array(json, JSON_LINKS_KEY);
    for (size_t i = first; i < document->pinned_ends.count && ends[i].span == span; i++) {
        const struct link *link = &document->trace->links.items[ends[i].link];
        json_begin_object(json, NULL);
        document_hex(document, ends[i].is_cause ? "out" : "in", link_id(document, ends[i].link));
        json_thousandths(json, "ts", ends[i].is_cause ? link->from_ns : link->to_ns);
        document_label(document, link->category, link->name);
        json_end_object(json);
    }
    json_end_array(json);
}
