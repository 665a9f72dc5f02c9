#include "analyze/census.h"

/* Any handle will do: links are only counted. */
static uint32_t open_span(struct sink *sink, const struct span *span) {
    (void)sink;
    (void)span;
    return 0;
}

static void remember(struct census_event *event, const struct span *span) {
    event->name = span->name;
    event->is_instant = span->flags & SPAN_INSTANT;
    event->start_ns = span->start_ns;
    event->duration_ns = span->duration_ns;
    event->args.count = 0;
    if (span->args.count > 0) {
        VECTOR_APPEND(&event->args, span->args.items, span->args.count);
    }
}

static void close_span(struct sink *sink, const struct span *span) {
    struct census *census = (struct census *)sink;
    VECTOR_EXTEND(&census->tracks, (size_t)span->track + 1);
    struct track_census *track = &census->tracks.items[span->track];
    if (span->duration_ns == UNKNOWN) {
        census->incomplete++;
        open_spans_add_span(&census->open, span);
        return;
    }
    size_t place = (track->spans + track->instants) % CENSUS_RECENT;
    VECTOR_EXTEND(&track->recent, place + 1);
    remember(&track->recent.items[place], span);
    if (span->flags & SPAN_INSTANT) {
        census->instants++;
        track->instants++;
    } else {
        census->spans++;
        track->spans++;
    }
}

static void count_sample(struct sink *sink, const struct sample *sample) {
    (void)sample;
    ((struct census *)sink)->counter_samples++;
}

static void count_link(struct sink *sink, const struct link *link) {
    (void)link;
    ((struct census *)sink)->links++;
}

static void count_object(struct sink *sink, const struct object *object) {
    (void)object;
    ((struct census *)sink)->objects++;
}

static void note_state(struct sink *sink, const struct thread_state *state) {
    open_spans_add_state(&((struct census *)sink)->open, state);
}

static void finish(struct sink *sink) {
    struct census *census = (struct census *)sink;
    VECTOR_EXTEND(&census->tracks, census->catalog.tracks.count);
    open_spans_finish(&census->open, &census->catalog);
    for (size_t i = 0; i < census->open.spans.count; i++) {
        const struct open_span *span = &census->open.spans.items[i];
        VECTOR_PUSH(&census->tracks.items[span->track].open, span);
    }
}

struct census *census_create(void) {
    struct census *census = memory_allocate(1, sizeof *census);
    census->sink = (struct sink){
        .wants_last_args = true,
        .skips_self_time = true,
        .span_open = open_span,
        .span_close = close_span,
        .sample = count_sample,
        .link = count_link,
        .object = count_object,
        .thread_state = note_state,
        .finish = finish,
    };
    return census;
}

const struct census_event *census_recent(const struct track_census *track, size_t index) {
    return &track->recent.items[(track->spans + track->instants + index) % track->recent.count];
}

int64_t census_duration_ns(const struct census *census) {
    const struct catalog *catalog = &census->catalog;
    if (!catalog->life.known) {
        return UNKNOWN;
    }
    bool goes_on = census->open.spans.count > 0 || census->open.waits.count > 0;
    int64_t end_ns = goes_on ? catalog_last_alive_ns(catalog) : catalog->life.last_ns;
    return end_ns - catalog->life.first_ns;
}

void census_free(struct census *census) {
    for (size_t i = 0; i < census->tracks.count; i++) {
        struct track_census *track = &census->tracks.items[i];
        for (size_t k = 0; k < track->recent.count; k++) {
            VECTOR_FREE(&track->recent.items[k].args);
        }
        VECTOR_FREE(&track->open);
        VECTOR_FREE(&track->recent);
    }
    VECTOR_FREE(&census->tracks);
    open_spans_free(&census->open);
    catalog_free(&census->catalog);
    memory_free(census);
}
