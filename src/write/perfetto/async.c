/* Writes the spans that pair by id as legacy async events, which keep the id and the two threads.
 * They are written in time order, so that a reader pairs them as they were paired before.
 * An id stands for a track, so the spans of a subtrack get an id of their own. */
#include "write/perfetto/emitter.h"

#include "base/hash.h"
#include "base/sort.h"

struct edge {
    int64_t time_ns;
    uint32_t index; /* in trace.async_spans */
    bool is_end;
};

/* The spans that are open on a track all have one id. */
struct track_use {
    uint32_t open_count;
    uint64_t id_key;
    uint64_t variant; /* not 0 if another track has that id open too, as merged traces may */
};

struct async_walk {
    struct emitter *emitter;
    struct track_use *uses; /* by track */
    struct map holders;     /* an id's key, to the track that used it last without a variant */
};

static uint64_t id_key(const struct trace *trace, const struct async_span *async) {
    const struct event_id *id = &async->origin.id;
    process_id process = catalog_track(&trace->catalog, async->origin.begin_thread)->process;
    uint64_t space = hash_words(map_pair(trace->spans.category[async->span], id->scope),
                                map_pair(id->is_global ? NONE : process, id->is_text));
    return hash_words(space, id->value);
}

static void claim_id(struct async_walk *walk, const struct async_span *async, track_id track) {
    struct track_use *use = &walk->uses[track];
    use->id_key = id_key(walk->emitter->trace, async);
    uint32_t *holder = map_place(&walk->holders, use->id_key, 0);
    bool is_held = *holder != MAP_ABSENT && walk->uses[*holder].open_count > 0 &&
                   walk->uses[*holder].id_key == use->id_key;
    use->variant = is_held ? (uint64_t)track + 1 : 0;
    if (!is_held) {
        *holder = track;
    }
}

static void emit_edge(struct async_walk *walk, struct edge edge) {
    struct emitter *emitter = walk->emitter;
    const struct span_columns *spans = &emitter->trace->spans;
    const struct async_span *async = &emitter->trace->async_spans.items[edge.index];
    uint32_t span = async->span;
    struct track_use *use = &walk->uses[spans->track[span]];
    if (use->open_count == 0) {
        claim_id(walk, async, spans->track[span]);
    }
    char phase = 'n';
    if (!(spans->flags[span] & SPAN_INSTANT)) {
        phase = edge.is_end ? 'e' : 'b';
        use->open_count += edge.is_end ? -1 : 1;
    }
    track_id thread = edge.is_end ? async->origin.end_thread : async->origin.begin_thread;
    uint64_t subtrack = subtrack_of(&emitter->subtracks, span);
    uint64_t variant = subtrack ? emitter->catalog->tracks.count + subtrack : use->variant;
    if (!edge.is_end) {
        emit_link_notes(emitter, span);
    }
    emit_event_open(emitter, emitter_track_uuid(emitter, thread), edge.time_ns);
    emit_label(emitter, spans->category[span], spans->name[span]);
    emit_legacy_open(emitter, phase);
    emit_legacy_id(emitter, &async->origin.id, variant);
    encode_close(&emitter->packet);
    if (!edge.is_end) {
        emit_flow_ids(emitter, span);
        emit_values(emitter, TRACK_EVENT_ANNOTATION, trace_span_args(emitter->trace, span));
    }
    emit_event_close(emitter);
}

static bool is_earlier(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct edge *)a)->time_ns < ((const struct edge *)b)->time_ns;
}

void emit_async_spans(struct emitter *emitter) {
    const struct trace *trace = emitter->trace;
    const struct span_columns *spans = &trace->spans;
    /* The sort keeps ties in this order: ends, inner ones first, and then what begins. */
    VECTOR(struct edge) edges = {0};
    for (uint32_t i = (uint32_t)trace->async_spans.count; i-- > 0;) {
        uint32_t span = trace->async_spans.items[i].span;
        if (spans->duration_ns[span] > 0) {
            int64_t end_ns = spans->start_ns[span] + spans->duration_ns[span];
            VECTOR_PUSH(&edges, (struct edge){end_ns, i, true});
        }
    }
    for (uint32_t i = 0; i < trace->async_spans.count; i++) {
        uint32_t span = trace->async_spans.items[i].span;
        VECTOR_PUSH(&edges, (struct edge){spans->start_ns[span], i, false});
        if (spans->duration_ns[span] == 0 && !(spans->flags[span] & SPAN_INSTANT)) {
            VECTOR_PUSH(&edges, (struct edge){spans->start_ns[span], i, true});
        }
    }
    VECTOR_SORT(&edges, is_earlier, NULL);

    struct async_walk walk = {.emitter = emitter};
    walk.uses = memory_allocate(emitter->catalog->tracks.count, sizeof *walk.uses);
    for (size_t i = 0; i < edges.count; i++) {
        emit_edge(&walk, edges.items[i]);
    }
    map_free(&walk.holders);
    memory_free(walk.uses);
    VECTOR_FREE(&edges);
}
