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
        if (span->flags & SPAN_OPEN_AT_END) {
            VECTOR_EXTEND(&track->open, track->open.count + 1);
            remember(VECTOR_LAST(&track->open), span);
        }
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

static void finish(struct sink *sink) {
    struct census *census = (struct census *)sink;
    VECTOR_EXTEND(&census->tracks, census->catalog.tracks.count);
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
        .finish = finish,
    };
    return census;
}

const struct census_event *census_recent(const struct track_census *track, size_t index) {
    return &track->recent.items[(track->spans + track->instants + index) % track->recent.count];
}

void census_free(struct census *census) {
    for (size_t i = 0; i < census->tracks.count; i++) {
        struct track_census *track = &census->tracks.items[i];
        for (size_t k = 0; k < track->open.count; k++) {
            VECTOR_FREE(&track->open.items[k].args);
        }
        for (size_t k = 0; k < track->recent.count; k++) {
            VECTOR_FREE(&track->recent.items[k].args);
        }
        VECTOR_FREE(&track->open);
        VECTOR_FREE(&track->recent);
    }
    VECTOR_FREE(&census->tracks);
    catalog_free(&census->catalog);
    memory_free(census);
}
