#include "model/types/loss_index.h"

#include <string.h>

/* A track's losses mostly come in order, so the place of each is sought from the end. */
static void insert(lost_ranges *ranges, struct time_range added) {
    size_t end = ranges->count;
    while (end > 0 && ranges->items[end - 1].from_ns > added.to_ns) {
        end--;
    }
    size_t first = end;
    for (; first > 0 && ranges->items[first - 1].to_ns >= added.from_ns; first--) {
        struct time_range touched = ranges->items[first - 1];
        added.from_ns = touched.from_ns < added.from_ns ? touched.from_ns : added.from_ns;
        added.to_ns = touched.to_ns > added.to_ns ? touched.to_ns : added.to_ns;
    }
    size_t later_count = ranges->count - end;
    VECTOR_RESERVE(ranges, ranges->count + 1);
    memmove(ranges->items + first + 1, ranges->items + end, later_count * sizeof added);
    ranges->items[first] = added;
    ranges->count = first + 1 + later_count;
}

static void catch_up(struct loss_index *index, const struct catalog *catalog) {
    for (; index->indexed_count < catalog->losses.count; index->indexed_count++) {
        const struct loss *loss = &catalog->losses.items[index->indexed_count];
        if (loss->track != NONE && loss->end_ns > loss->start_ns) {
            VECTOR_EXTEND(&index->tracks, (size_t)loss->track + 1);
            insert(&index->tracks.items[loss->track],
                   (struct time_range){loss->start_ns, loss->end_ns});
        }
    }
}

int64_t loss_index_lost_ns(struct loss_index *index, const struct catalog *catalog, track_id track,
                           struct time_range range) {
    catch_up(index, catalog);
    if (track >= index->tracks.count || range.to_ns <= range.from_ns) {
        return 0;
    }
    struct time_ranges lost = {index->tracks.items[track].items, index->tracks.items[track].count};
    int64_t lost_ns = 0;
    for (size_t i = time_ranges_next(lost, range.from_ns);
         i < lost.count && lost.items[i].from_ns < range.to_ns; i++) {
        struct time_range part = lost.items[i];
        lost_ns += (part.to_ns < range.to_ns ? part.to_ns : range.to_ns) -
                   (part.from_ns > range.from_ns ? part.from_ns : range.from_ns);
    }
    return lost_ns;
}

void loss_index_free(struct loss_index *index) {
    for (size_t i = 0; i < index->tracks.count; i++) {
        VECTOR_FREE(&index->tracks.items[i]);
    }
    VECTOR_FREE(&index->tracks);
}
