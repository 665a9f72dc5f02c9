/* A sequence's chunks are played in order. Sequences depend on each other only through fibers, so a
 * sequence goes on until it meets a fiber's run that may have to wait for another sequence's. */
#include "read/etch/sequences.h"

#include "base/progress.h"
#include "read/etch/play/notes.h"
#include "read/etch/play/records.h"
#include "read/etch/play/tracks.h"
#include "read/etch/shortcuts/chunk_choice.h"
#include "read/etch/shortcuts/prescan_batch.h"

enum {
    CHUNKS_A_REPORT = 256,
    LAST_CHUNKS = 4096, /* of a sequence, which count as near its end */
};

struct player {
    struct replay *replay;
    struct chunk_choice *choice; /* NULL if every chunk is played */
    struct prescan_batch *batch; /* NULL if every record is */
    uint64_t done_count;         /* of chunks, played or not */
    uint64_t reported_count;
};

/* A binary heap, with the sequence that awaits the earliest order on top. */
typedef VECTOR(struct sequence_reader) sequence_heap;

static void sift_down(sequence_heap *heap) {
    struct sequence_reader *sequences = heap->items;
    for (size_t parent = 0, child = 1; child < heap->count; parent = child, child = 2 * child + 1) {
        if (child + 1 < heap->count &&
            sequences[child + 1].awaited_order < sequences[child].awaited_order) {
            child++;
        }
        if (sequences[parent].awaited_order <= sequences[child].awaited_order) {
            return;
        }
        struct sequence_reader swapped = sequences[parent];
        sequences[parent] = sequences[child];
        sequences[child] = swapped;
    }
}

/* The earliest order that any sequence but the top one awaits. */
static uint64_t order_limit(const sequence_heap *heap) {
    uint64_t limit = UINT64_MAX;
    for (size_t i = 1; i <= 2 && i < heap->count; i++) {
        limit = heap->items[i].awaited_order < limit ? heap->items[i].awaited_order : limit;
    }
    return limit;
}

static void list_sequences(const struct stream *stream, sequence_heap *heap) {
    for (size_t i = 0; i < stream->chunks.count; i++) {
        const struct block_place *chunk = &stream->chunks.items[i];
        if (i == 0 || chunk->sequence != chunk[-1].sequence) {
            struct sequence_reader sequence = {
                .next_chunk = chunk,
                .marked_chunk = chunk,
                .touching_chunk = chunk,
                .last_ns = -TIME_LIMIT_NS,
                .lost_from_ns = UNKNOWN,
                .run.fiber = NONE,
            };
            VECTOR_PUSH(heap, sequence);
        }
        VECTOR_LAST(heap)->end_of_chunks = chunk + 1;
    }
}

static uint64_t first_ticks_of(const struct stream *stream, const struct block_place *place) {
    if (stream->header.version > 1) {
        return place->first_ticks;
    }
    struct chunk_records *chunk = memory_resize(NULL, 1, sizeof *chunk);
    chunk_records_load(chunk, stream, place);
    uint64_t first_ticks = chunk->first_ticks;
    memory_free(chunk);
    return first_ticks;
}

/* What a sequence has lost came before the chunk that follows the gap. */
static int64_t find_whole_from(const struct replay *replay) {
    const block_places *chunks = &replay->stream->chunks;
    int64_t whole_from_ns = -TIME_LIMIT_NS;
    for (size_t i = 0; replay->stream->overwritten > 0 && i < chunks->count; i++) {
        const struct block_place *chunk = &chunks->items[i];
        bool goes_on = i > 0 && chunk->sequence == chunk[-1].sequence;
        if (chunk->number != (goes_on ? chunk[-1].number + 1 : 0)) {
            int64_t time_ns = replay_ns(replay, first_ticks_of(replay->stream, chunk));
            whole_from_ns = time_ns > whole_from_ns ? time_ns : whole_from_ns;
        }
    }
    return whole_from_ns;
}

/* The open spans stay as they are, until the next chunk's list says which have ended. */
static void jump(struct replay *replay, struct sequence_reader *sequence,
                 const struct block_place *place) {
    tracks_leave_fiber(replay, sequence);
    for (; sequence->next_chunk < place; sequence->next_chunk++) {
        sequence->reading.is_known &= !(sequence->next_chunk->flags & BLOCK_HAS_USAGE);
    }
    int64_t first_ns = replay_ns(replay, place->first_ticks) + sequence->shift_ns;
    sequence->last_ns = first_ns > sequence->last_ns ? first_ns : sequence->last_ns;
}

static void load_chunk(struct player *player, struct sequence_reader *sequence,
                       const struct block_place *place) {
    struct replay *replay = player->replay;
    bool follows_gone = sequence->chunk && sequence->chunk->is_gone && sequence->thread_stack;
    sequence->has_jumped = place > sequence->next_chunk || follows_gone;
    if (!sequence->chunk) {
        sequence->chunk = memory_resize(NULL, 1, sizeof *sequence->chunk);
    } else if (place->number != place[-1].number + 1 || sequence->has_skipped) {
        tracks_leave_fiber(replay, sequence); /* the switch may be among what is missing */
        sequence->reading.is_known = false;
        sequence->lost_from_ns = sequence->thread_stack ? sequence->last_ns : UNKNOWN;
    }
    if (sequence->has_jumped) {
        jump(replay, sequence, place);
    }
    sequence->next_chunk = place + 1;
    bool is_prescanned = player->batch && prescan_batch_load(player->batch, sequence, place);
    sequence->has_skipped =
        !is_prescanned && !chunk_records_load(sequence->chunk, replay->stream, place);
    if (sequence->has_skipped) {
        lost_ends_add(&replay->lost_ends, &sequence->chunk->blocks->header);
    }
    /* A span whose end was overwritten counts as overwritten, unless it holds something that is
     * kept. If it is still open after the gap, the next chunk lists it. */
    if (place + 1 < sequence->end_of_chunks && place[1].number != place->number + 1 &&
        !(place->flags & BLOCK_PRECEDES_DROPS) && replay->stream->overwritten > 0) {
        replay->cut_off += chunk_records_drop_last_begins(sequence->chunk);
    }
    sequence->base = stream_clock_base(&replay->clock, sequence->chunk->first_ticks);
    sequence->track = NONE;
    sequence->wants_args = sequence->end_of_chunks - place <= LAST_CHUNKS
                               ? builder_wants_last_args(replay->builder)
                               : builder_wants_args(replay->builder);
}

static void count_chunks(struct player *player, size_t count) {
    const struct stream *stream = player->replay->stream;
    player->done_count += count;
    if (player->done_count - player->reported_count >= CHUNKS_A_REPORT) {
        player->reported_count = player->done_count;
        progress_report(stream->file->name, stream->offset + player->done_count * BLOCK_BYTES,
                        stream->file->size_bytes);
    }
}

/* False if the sequence must wait. */
static bool play_sequence(struct player *player, struct sequence_reader *sequence, uint64_t limit) {
    if (!sequence->chunk) {
        load_chunk(player, sequence, sequence->next_chunk);
    }
    while (records_play(player->replay, sequence, limit)) {
        const struct block_place *place =
            player->choice ? chunk_choice_next(player->choice, sequence) : sequence->next_chunk;
        count_chunks(player, (size_t)(place - sequence->next_chunk) + 1);
        if (place == sequence->end_of_chunks) {
            return true;
        }
        load_chunk(player, sequence, place);
    }
    return false;
}

static void finish_sequence(struct replay *replay, struct sequence_reader *sequence) {
    bool has_stopped_early = (sequence->end_of_chunks[-1].flags & BLOCK_PRECEDES_DROPS) ||
                             (replay->stream->header.flags & FILE_STOPPED_EARLY);
    if (has_stopped_early || sequence->has_skipped) {
        tracks_give_up(replay, sequence);
    }
    replay->has_stopped_early |= has_stopped_early;
    tracks_leave_sequence(replay, sequence);
    memory_free(sequence->chunk);
}

/* Only a converted trace can have a loss in the middle of a chunk, which a prescan would miss. */
static void play_sequences(struct replay *replay, bool has_noted_losses) {
    struct player player = {replay, .choice = chunk_choice_create(replay)};
    replay->skips_chunks = player.choice != NULL;
    if (!replay->needs.every_record && !has_noted_losses) {
        player.batch = prescan_batch_create(replay);
    }
    sequence_heap heap = {0};
    list_sequences(replay->stream, &heap);
    while (heap.count > 0) {
        struct sequence_reader *sequence = &heap.items[0];
        if (play_sequence(&player, sequence, order_limit(&heap))) {
            finish_sequence(replay, sequence);
            *sequence = heap.items[--heap.count];
        }
        sift_down(&heap);
    }
    VECTOR_FREE(&heap);
    chunk_choice_free(player.choice);
    if (player.batch) {
        prescan_batch_free(player.batch);
    }
    tracks_finish(replay);
}

void replay_stream(struct replay *replay) {
    struct context context = {
        .builder = replay->builder,
        .process = replay->process,
        .is_wanted = builder_wants_thread_states(replay->builder),
        .last_alive_ns = replay->last_alive_ns,
        .covered = &replay->commons->covered,
    };
    replay->context = &context;
    replay->catalog = builder_catalog(replay->builder);
    replay->needs = builder_needs(replay->builder, replay->process);
    replay->async_times = (struct time_range){INT64_MIN, INT64_MAX};
    replay->sites.strings = &replay->catalog->strings;
    replay->lost_ends = replay->stream->header.lost_ends;
    replay->has_stopped_early = replay->stream->header.flags & FILE_STOPPED_EARLY;
    replay->whole_from_ns = find_whole_from(replay);
    sites_read(&replay->sites, replay->stream);
    replay_add_definitions(replay);
    size_t loss_count = replay->catalog->losses.count;
    replay_notes(replay);
    context_begin(&context);
    play_sequences(replay, replay->catalog->losses.count > loss_count);
    context_finish(&context);
    replay->context = NULL;
    sites_free(&replay->sites);
}
