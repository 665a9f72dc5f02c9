/* Chunks are taken in order of their starts, so events come only roughly in order of time. Wherever
 * that leaves a doubt, a span is taken to be open, which costs only time. */
#include "read/etch/shortcuts/async_times.h"

#include "base/hash.h"
#include "base/sort.h"

/* The events of one id and name. */
struct usage {
    int64_t open_count; /* begins less ends */
    int64_t first_begin_ns;
    int64_t latest_ns;
    bool latest_is_begin;
};

struct scout {
    const struct replay *replay;
    VECTOR(const struct block_place *) chunks; /* by their first times */
    struct chunk_records *chunk;
    struct time_range times; /* of the events that count */

    struct map index; /* of the ids that may be open, or have lost their begins */
    VECTOR(struct usage) usages;
    VECTOR(uint32_t) free_usages;
    size_t open_count;
    int64_t last_end_ns;
};

struct async_record {
    uint64_t id;
    uint64_t space;
    bool is_begin;
    int64_t time_ns;
};

typedef void async_visitor(struct scout *scout, const struct async_record *record);

static bool is_open(const struct usage *usage) {
    return usage->open_count > 0 || usage->latest_is_begin;
}

static void forget(struct scout *scout, const struct async_record *record, uint32_t index) {
    scout->usages.items[index] = (struct usage){0};
    VECTOR_PUSH(&scout->free_usages, index);
    map_remove(&scout->index, record->id, record->space);
}

static void count_use(struct scout *scout, const struct async_record *record) {
    uint32_t *place = map_place(&scout->index, record->id, record->space);
    if (*place == MAP_ABSENT) {
        bool has_free = scout->free_usages.count > 0;
        *place = has_free ? scout->free_usages.items[--scout->free_usages.count]
                          : (uint32_t)scout->usages.count;
        VECTOR_EXTEND(&scout->usages, (size_t)*place + 1);
        scout->usages.items[*place] = (struct usage){0, INT64_MAX, INT64_MIN, false};
    }
    struct usage *usage = &scout->usages.items[*place];
    usage->open_count += record->is_begin ? 1 : -1;
    if (record->is_begin && record->time_ns < usage->first_begin_ns) {
        usage->first_begin_ns = record->time_ns;
    }
    if (record->time_ns >= usage->latest_ns) {
        usage->latest_ns = record->time_ns;
        usage->latest_is_begin = record->is_begin;
    }
    if (usage->open_count == 0 && !usage->latest_is_begin) {
        forget(scout, record, *place);
    }
}

static void await_end(struct scout *scout, const struct async_record *record) {
    uint32_t index = map_get(&scout->index, record->id, record->space);
    if (index == MAP_ABSENT || !is_open(&scout->usages.items[index])) {
        return;
    }
    struct usage *usage = &scout->usages.items[index];
    usage->open_count =
        (usage->open_count > 0 ? usage->open_count : 1) + (record->is_begin ? 1 : -1);
    if (record->time_ns > scout->last_end_ns) {
        scout->last_end_ns = record->time_ns;
    }
    if (usage->open_count == 0) {
        forget(scout, record, index);
        scout->open_count--;
    }
}

static void visit_record(struct scout *scout, const struct record *record, int64_t time_ns,
                         async_visitor *visit) {
    const struct site_table *table = &scout->replay->sites;
    if (record->payload_bytes < 2 * WORD_BYTES || time_ns < scout->times.from_ns ||
        time_ns >= scout->times.to_ns) {
        return;
    }
    uint64_t name = 0;
    if (record->field < table->sites.count) {
        const struct site *site = &table->sites.items[record->field];
        name = map_pair(site->category, site->name);
    }
    visit(scout, &(struct async_record){record->payload[0], hash_words(name, record->payload[1]),
                                        record->kind == RECORD_ASYNC_BEGIN, time_ns});
}

static void visit_chunk(struct scout *scout, const struct block_place *place,
                        async_visitor *visit) {
    const struct replay *replay = scout->replay;
    struct chunk_records *chunk = scout->chunk;
    if (place->last_ticks != 0 && replay_ns(replay, place->last_ticks) < scout->times.from_ns) {
        return;
    }
    chunk_records_peek(chunk, place);
    uint64_t base_ticks = chunk->first_ticks;
    struct record record;
    for (size_t bytes;
         chunk->next < chunk->end && (bytes = record_decode(chunk->next, chunk->end, &record)) > 0;
         chunk->next += bytes) {
        if (record.kind == RECORD_TIME || record.kind == RECORD_ADVANCE) {
            record_move_time_base(&record, &base_ticks);
        } else if (kind_is_async(record.kind)) {
            visit_record(scout, &record, replay_ns(replay, base_ticks + record.ticks), visit);
        }
    }
}

/* Of the spans that begin in these times, counts those open at their end, and returns the first's
 * start. */
static int64_t find_open_spans(struct scout *scout, struct time_range times) {
    map_free(&scout->index);
    scout->usages.count = 0;
    scout->free_usages.count = 0;
    scout->times = times;
    for (size_t i = 0; i < scout->chunks.count &&
                       replay_ns(scout->replay, scout->chunks.items[i]->first_ticks) < times.to_ns;
         i++) {
        visit_chunk(scout, scout->chunks.items[i], count_use);
    }
    int64_t first_ns = times.to_ns;
    scout->open_count = 0;
    for (size_t i = 0; i < scout->usages.count; i++) {
        const struct usage *usage = &scout->usages.items[i];
        if (is_open(usage)) {
            scout->open_count++;
            first_ns = usage->first_begin_ns < first_ns ? usage->first_begin_ns : first_ns;
        }
    }
    return first_ns;
}

static int64_t find_last_end(struct scout *scout, int64_t from_ns) {
    scout->times = (struct time_range){from_ns, INT64_MAX};
    scout->last_end_ns = from_ns;
    for (size_t i = 0; i < scout->chunks.count && scout->open_count > 0; i++) {
        visit_chunk(scout, scout->chunks.items[i], await_end);
    }
    return scout->last_end_ns + 1;
}

static bool starts_earlier(const void *a, const void *b, const void *context) {
    (void)context;
    return (*(const struct block_place *const *)a)->first_ticks <
           (*(const struct block_place *const *)b)->first_ticks;
}

struct time_range async_times_find(const struct replay *replay, struct time_range selected) {
    struct scout scout = {.replay = replay, .chunk = memory_resize(NULL, 1, sizeof *scout.chunk)};
    const block_places *chunks = &replay->stream->chunks;
    for (size_t i = 0; i < chunks->count; i++) {
        if (chunk_has_async_events(&chunks->items[i])) {
            VECTOR_PUSH(&scout.chunks, &chunks->items[i]);
        }
    }
    VECTOR_SORT(&scout.chunks, starts_earlier, NULL);
    struct time_range needed = selected;
    if (replay->needs.overlap) {
        needed.from_ns = find_open_spans(&scout, (struct time_range){INT64_MIN, selected.from_ns});
    }
    if (selected.to_ns != INT64_MAX) {
        find_open_spans(&scout, needed);
        needed.to_ns = find_last_end(&scout, selected.to_ns);
    }
    VECTOR_FREE(&scout.chunks);
    VECTOR_FREE(&scout.usages);
    VECTOR_FREE(&scout.free_usages);
    map_free(&scout.index);
    memory_free(scout.chunk);
    return needed;
}
