/* An event's "ph" is what viewers need. Where etch needs another phase, a member says which. */
#include "write/chrome_json/span_events.h"

#include "format/chrome_json.h"

#include <inttypes.h>

enum edge {
    EDGE_WHOLE,
    EDGE_BEGIN,
    EDGE_END,
    EDGE_INSTANT,
    EDGE_NONE, /* the event means nothing to this reader */
};

/* Viewers pass over metadata that they do not know. */
static const char *const thread_phases[] = {"X", "B", "E", "i", "M"};
static const char *const async_phases[] = {"b", "b", "e", "n", "M"};

/* Perfetto knows no scopes, and pairs the events of one id by stack. Where that would go wrong,
 * viewers get an id that is the track's own. */
static void write_origin_id(struct document *document, struct span_form form, struct event_id id) {
    track_id track = document->trace->spans.track[form.span];
    uint32_t subtrack = subtrack_of(&document->subtracks, form.span);
    if (!subtrack && !id.scope && !form.has_own_scope) {
        document_id(document, &id, true);
        return;
    }
    document_track_id(document, track, subtrack, id.is_global);
    document_id_object(document, JSON_ID_KEY, &id);
    struct text scope = {0};
    text_add(&scope, catalog_text(document->catalog, id.scope));
    if (form.has_own_scope) {
        text_format(&scope, "#%" PRIu32, track);
    }
    if (scope.count > 0) {
        json_string(&document->json, "scope", text_string(&scope));
    }
    text_free(&scope);
}

/* The thread that recorded the event of a span that is paired by id, or else the span's track. */
static track_id track_to_read_on(const struct async_origin *origin, track_id track,
                                 enum edge read) {
    if (read == EDGE_NONE) {
        return NONE;
    }
    if (!origin) {
        return track;
    }
    return read == EDGE_END ? origin->end_thread : origin->begin_thread;
}

/* Opens the event, and writes what says where and when it is. */
static void begin_span_event(struct document *document, struct span_form form, enum edge shown,
                             enum edge read) {
    const struct span_columns *spans = &document->trace->spans;
    uint32_t span = form.span;
    track_id track = spans->track[span];
    uint32_t subtrack = subtrack_of(&document->subtracks, span);
    bool is_async = catalog_track(document->catalog, track)->kind == TRACK_ASYNC;
    const struct async_origin *origin = is_async ? trace_async_origin(document->trace, span) : NULL;
    track_id read_on = track_to_read_on(origin, track, read);
    if (!document_shows_as_async(document, track)) {
        document_begin_shown_event(document, thread_phases[shown], track, subtrack, read_on);
        if (read != EDGE_NONE && (origin || read != shown)) {
            json_string(&document->json, JSON_PHASE_KEY,
                        (origin ? async_phases : thread_phases)[read]);
        }
    } else if (origin) {
        document_begin_event(document, async_phases[shown], read_on);
    } else {
        document_begin_shown_event(document, async_phases[shown], track, 0, read_on);
        document_track_id(document, track, subtrack,
                          catalog_track(document->catalog, track)->process == NONE);
        json_uint(&document->json, JSON_TRACK_KEY, track);
    }
    bool is_end = shown == EDGE_END || read == EDGE_END;
    document_time(document, "ts", is_end ? shown_end_ns(spans, span) : spans->start_ns[span]);
    document_label(document, spans->category[span], spans->name[span]);
    if (origin) {
        write_origin_id(document, form, origin->id);
    }
}

static void write_durations(struct document *document, uint32_t span, int64_t limit_ns) {
    const struct span_columns *spans = &document->trace->spans;
    struct json_writer *json = &document->json;
    if (spans->duration_ns[span] != UNKNOWN) {
        json_thousandths(json, "dur", spans->duration_ns[span]);
        if (spans->cpu_ns[span] != UNKNOWN) {
            json_thousandths(json, "tdur", spans->cpu_ns[span]);
        }
    } else if (limit_ns != INT64_MAX) {
        json_thousandths(json, JSON_REACH_KEY, limit_ns - spans->start_ns[span]);
    } else {
        json_int(json, JSON_REACH_KEY, -1); /* still tells it from the begin of a pair */
    }
}

/* Flow events find an instant only on its thread. */
static void write_instant_scope(struct document *document, uint32_t span) {
    unsigned flags = document->trace->spans.flags[span];
    const char *wide_scope = flags & EVENT_GLOBAL ? "g" : "p";
    bool is_wide = flags & (EVENT_GLOBAL | EVENT_PROCESS_WIDE);
    bool is_linked = span_has_links(&document->links, span);
    json_string(&document->json, "s", is_wide && !is_linked ? wide_scope : "t");
    if (is_wide && is_linked) {
        json_string(&document->json, JSON_INSTANT_SCOPE_KEY, wide_scope);
    }
}

void span_events_write_start(struct document *document, struct span_form form, int64_t limit_ns) {
    const struct span_columns *spans = &document->trace->spans;
    uint32_t span = form.span;
    if (spans->flags[span] & SPAN_INSTANT) {
        begin_span_event(document, form, EDGE_INSTANT, EDGE_INSTANT);
        write_instant_scope(document, span);
    } else {
        begin_span_event(document, form, form.is_shown_as_pair ? EDGE_BEGIN : EDGE_WHOLE,
                         form.is_read_as_pair ? EDGE_BEGIN : EDGE_WHOLE);
        bool is_pair_to_viewers =
            form.is_shown_as_pair || document_shows_as_async(document, spans->track[span]);
        if (!form.is_read_as_pair || !is_pair_to_viewers) {
            write_durations(document, span, limit_ns);
        }
        if ((form.is_read_as_pair || form.is_shown_as_pair) && spans->cpu_ns[span] != UNKNOWN) {
            /* Only the CPU time used is known, and not the clock it was read from. */
            json_thousandths(&document->json, "tts", 0);
        }
    }
    struct arg_list args = trace_span_args(document->trace, span);
    if (args.count > 0) {
        document_values(document, "args", args);
    }
    links_write_pinned(document, span);
    json_end_object(&document->json);
    links_write_echoes(document, span);
}

void span_events_write_end(struct document *document, struct span_form form) {
    const struct span_columns *spans = &document->trace->spans;
    bool is_shown =
        form.is_shown_as_pair || document_shows_as_async(document, spans->track[form.span]);
    if (!(is_shown || form.is_read_as_pair) ||
        !trace_span_is_finished(document->trace, form.span)) {
        return;
    }
    begin_span_event(document, form, is_shown ? EDGE_END : EDGE_NONE,
                     form.is_read_as_pair ? EDGE_END : EDGE_NONE);
    if (spans->cpu_ns[form.span] != UNKNOWN) {
        json_thousandths(&document->json, "tts", spans->cpu_ns[form.span]);
    }
    json_end_object(&document->json);
}
