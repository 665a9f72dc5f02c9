/* After each track comes the one that starts soonest after its end. So there are no more sequences
 * than there were tracks alive at once. */
#include "write/etch/packing.h"

#include "base/bisect.h"
#include "base/sort.h"
#include "write/etch/track_writer.h"

struct waiting_track {
    track_id id;
    enum track_kind kind;
    int64_t first_ns;
    size_t next; /* its own place until it is written, and then a later one to look at instead */
};

typedef VECTOR(struct waiting_track) waiting_tracks;

static bool starts_before(const void *first, const void *second, const void *context) {
    (void)context;
    const struct waiting_track *a = first;
    const struct waiting_track *b = second;
    return a->kind != b->kind ? a->kind < b->kind : a->first_ns < b->first_ns;
}

/* The first from this place on that is still to be written, or else the count. */
static size_t find_unwritten(waiting_tracks *waiting, size_t place) {
    size_t found = place;
    while (found < waiting->count && waiting->items[found].next != found) {
        found = waiting->items[found].next;
    }
    while (place < found) {
        size_t next = waiting->items[place].next;
        waiting->items[place].next = found;
        place = next;
    }
    return found;
}

/* The place of a track that can follow in the sequence, or else the count. */
static size_t find_successor(waiting_tracks *waiting, const struct stream_writer *stream,
                             enum track_kind kind) {
    struct waiting_track wanted = {.kind = kind, .first_ns = stream_vacant_from_ns(stream, kind)};
    size_t earliest =
        PARTITION_POINT(i, 0, waiting->count, starts_before(&waiting->items[i], &wanted, NULL));
    size_t found = find_unwritten(waiting, earliest);
    return found < waiting->count && waiting->items[found].kind == kind ? found : waiting->count;
}

void tracks_write_packed(struct stream_writer *stream, const struct agenda *agenda,
                         const track_id *tracks, size_t count) {
    const struct trace *trace = stream->trace;
    waiting_tracks waiting = {0};
    for (size_t i = 0; i < count; i++) {
        struct waiting_track track = {
            .id = tracks[i],
            .kind = catalog_track(&trace->catalog, tracks[i])->kind,
            .first_ns = track_first_ns(trace, agenda, tracks[i]),
        };
        VECTOR_PUSH(&waiting, track);
    }
    VECTOR_SORT(&waiting, starts_before, NULL);
    for (size_t i = 0; i < count; i++) {
        waiting.items[i].next = i;
    }
    size_t place = 0;
    while (place < count) {
        struct waiting_track *track = &waiting.items[place];
        track_write(stream, agenda, track->id);
        track->next = place + 1;
        place = find_successor(&waiting, stream, track->kind);
        place = place < count ? place : find_unwritten(&waiting, 0);
    }
    VECTOR_FREE(&waiting);
}
