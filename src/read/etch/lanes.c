/* A lane's chunks are played in sequence. Lanes depend on each other only through fibers, so a lane
 * goes on until it meets a fiber's run that may have to wait for another lane's. */
#include "read/etch/replay.h"

#include "base/progress.h"

enum {
    CHUNKS_A_REPORT = 256,
    LAST_CHUNKS = 4096, /* of a lane, which count as near its end */
};

/* A binary heap, with the lane that awaits the earliest order on top. */
typedef VECTOR(struct lane_reader) lane_heap;

static void sift_down(lane_heap *heap) {
    struct lane_reader *lanes = heap->items;
    for (size_t parent = 0, child = 1; child < heap->count; parent = child, child = 2 * child + 1) {
        if (child + 1 < heap->count &&
            lanes[child + 1].awaited_order < lanes[child].awaited_order) {
            child++;
        }
        if (lanes[parent].awaited_order <= lanes[child].awaited_order) {
            return;
        }
        struct lane_reader swapped = lanes[parent];
        lanes[parent] = lanes[child];
        lanes[child] = swapped;
    }
}

/* The earliest order that any lane but the top one awaits. */
static uint64_t order_limit(const lane_heap *heap) {
    uint64_t limit = UINT64_MAX;
    for (size_t i = 1; i <= 2 && i < heap->count; i++) {
        limit = heap->items[i].awaited_order < limit ? heap->items[i].awaited_order : limit;
    }
    return limit;
}

static void list_lanes(const struct stream *stream, lane_heap *heap) {
    for (size_t i = 0; i < stream->chunks.count; i++) {
        const struct block_place *chunk = &stream->chunks.items[i];
        if (i == 0 || chunk->lane != chunk[-1].lane) {
            struct lane_reader lane = {
                .next_chunk = chunk,
                .last_ns = -TIME_LIMIT_NS,
                .run.fiber = NONE,
            };
            VECTOR_PUSH(heap, lane);
        }
        VECTOR_LAST(heap)->end_of_chunks = chunk + 1;
    }
}

/* What a lane has lost came before the chunk that follows the gap. */
static int64_t find_whole_from(const struct replay *replay) {
    const block_places *chunks = &replay->stream->chunks;
    int64_t whole_from_ns = -TIME_LIMIT_NS;
    for (size_t i = 0; replay->stream->overwritten > 0 && i < chunks->count; i++) {
        const struct block_place *chunk = &chunks->items[i];
        bool continues_lane = i > 0 && chunk->lane == chunk[-1].lane;
        if (chunk->sequence == (continues_lane ? chunk[-1].sequence + 1 : 0)) {
            continue;
        }
        struct record_header first[2]; /* the high half of the time, and the track */
        etch_file_read(replay->file, chunk->offset + sizeof(struct block_header), first,
                       sizeof first);
        int64_t time_ns = replay_ns(replay, (uint64_t)first[0].ticks << 32 | first[1].ticks);
        if (first[0].head == head_of(RECORD_META, WORD_BYTES, META_TIME) &&
            time_ns > whole_from_ns) {
            whole_from_ns = time_ns;
        }
    }
    return whole_from_ns;
}

static void load_chunk(struct replay *replay, struct lane_reader *lane) {
    const struct block_place *place = lane->next_chunk++;
    if (!lane->block) {
        lane->block = memory_allocate(1, sizeof *lane->block);
    } else if (place->sequence != place[-1].sequence + 1) {
        tracks_leave_fiber(replay, lane); /* the switch may be among what is missing */
    }
    etch_file_read(replay->file, place->offset, lane->block, BLOCK_BYTES);
    const struct block_header *header = &lane->block->header;
    lane->block_offset = place->offset;
    lane->position = sizeof *header;
    lane->used = commit_used(header->commit);
    lane->events_left = commit_events(header->commit) - header->count_before;
    lane->track = NONE;
    lane->wants_args = lane->end_of_chunks - place <= LAST_CHUNKS
                           ? builder_wants_last_args(replay->builder)
                           : builder_wants_args(replay->builder);
    if (lane->used > place->bytes) {
        lane->used = place->bytes;
    }
    lane->used -= lane->used % WORD_BYTES;
}

/* False if the lane must wait. */
static bool play_lane(struct replay *replay, struct lane_reader *lane, uint64_t limit,
                      uint64_t *chunks_done) {
    if (lane->block && !records_play(replay, lane, limit)) {
        return false;
    }
    while (lane->next_chunk < lane->end_of_chunks) {
        if (++*chunks_done % CHUNKS_A_REPORT == 0) {
            progress_report(replay->file->name, replay->stream->offset + *chunks_done * BLOCK_BYTES,
                            replay->file->size_bytes);
        }
        load_chunk(replay, lane);
        if (!records_play(replay, lane, limit)) {
            return false;
        }
    }
    return true;
}

void replay_stream(struct replay *replay) {
    replay->catalog = builder_catalog(replay->builder);
    replay->sites.strings = &replay->catalog->strings;
    sites_read(&replay->sites, replay->file, replay->stream);
    replay->whole_from_ns = find_whole_from(replay);

    lane_heap heap = {0};
    list_lanes(replay->stream, &heap);
    uint64_t chunks_done = 0;
    while (heap.count > 0) {
        struct lane_reader *lane = &heap.items[0];
        if (play_lane(replay, lane, order_limit(&heap), &chunks_done)) {
            tracks_leave_lane(replay, lane);
            memory_free(lane->block);
            *lane = heap.items[--heap.count];
        }
        sift_down(&heap);
    }
    VECTOR_FREE(&heap);
    tracks_finish(replay);
    sites_free(&replay->sites);
}
