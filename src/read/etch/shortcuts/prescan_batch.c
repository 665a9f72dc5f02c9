#include "read/etch/shortcuts/prescan_batch.h"

#include "base/parallel.h"
#include "format/seal.h"
#include "read/etch/shortcuts/prescan.h"

#include <unistd.h>

enum {
    LEAST_CHUNKS = 4,
    MOST_CHUNKS = 4096,
    CHUNKS_A_TASK = 8,
    LEAST_CHUNKS_A_WORKER = 32,
};

/* What is left of a chunk, in the bytes of the worker that took it. */
struct remainder {
    bool is_scanned;
    uint8_t worker;
    uint32_t offset;
    uint32_t bytes;
};

struct worker {
    struct sink *fork;
    record_bytes left;
    union block chunk;
};

struct prescan_batch {
    struct replay *replay;
    struct prescan_rules rules;
    bool is_track_selected;
    size_t core_count;
    VECTOR(struct worker) workers;

    const struct block_place *first;
    size_t count;
    struct remainder remainders[MOST_CHUNKS];
};

struct prescan_batch *prescan_batch_create(struct replay *replay) {
    struct prescan_batch *batch = memory_allocate(1, sizeof *batch);
    batch->replay = replay;
    batch->core_count = parallel_worker_count();
    batch->rules = (struct prescan_rules){
        .site_count = replay->sites.sites.count,
        .clock = replay->clock,
        .wants_links = replay->needs.links,
        .wants_usage = replay->needs.thread_states,
    };
    return batch;
}

/* Not before there is a use for it, since most streams of a forking server are one chunk. */
static void judge_sites(struct prescan_batch *batch) {
    const struct replay *replay = batch->replay;
    struct prescan_site *sites = memory_allocate(batch->rules.site_count, sizeof *sites);
    for (size_t i = 0; i < batch->rules.site_count; i++) {
        const struct site *site = &replay->sites.sites.items[i];
        sites[i].category = site->category;
        sites[i].name = site->name;
        sites[i].is_known = site->is_known;
        sites[i].is_selected = replay->needs.spans &&
                               builder_selects_name(replay->builder, site->category, site->name);
    }
    batch->rules.sites = sites;
}

static enum time_verdict judge_chunk(const struct replay *replay, const struct block_place *place) {
    return builder_judge_times(replay->builder, replay_ns(replay, place->first_ticks),
                               replay_ns(replay, place->last_ticks));
}

/* The player reads a chunk that fails this again, and says what is wrong with it. */
static bool read_whole_chunk(const struct block_place *place, union block *chunk) {
    const struct block_header *header = &chunk->header;
    return place->bytes == BLOCK_BYTES &&
           pread(place->file->descriptor, chunk, BLOCK_BYTES, (off_t)place->offset) ==
               BLOCK_BYTES &&
           header->first_ticks == place->first_ticks && header->last_ticks == place->last_ticks &&
           commit_used(header->commit) == place->used && commit_used(header->seal) == place->used &&
           place->used > 0 && chunk_is_intact(header);
}

static void scan_chunks(void *context, size_t worker_number, size_t task) {
    struct prescan_batch *batch = context;
    struct worker *worker = &batch->workers.items[worker_number];
    for (size_t i = task * CHUNKS_A_TASK; i < batch->count && i < (task + 1) * CHUNKS_A_TASK; i++) {
        const struct block_place *place = &batch->first[i];
        enum time_verdict verdict =
            batch->is_track_selected ? judge_chunk(batch->replay, place) : TIME_LEFT_OUT;
        batch->remainders[i].is_scanned = false;
        if (verdict != TIME_MIXED && read_whole_chunk(place, &worker->chunk)) {
            size_t offset = worker->left.count;
            prescan_chunk(&batch->rules, &worker->chunk, verdict == TIME_SELECTED, worker->fork,
                          &worker->left);
            batch->remainders[i] =
                (struct remainder){true, (uint8_t)worker_number, (uint32_t)offset,
                                   (uint32_t)(worker->left.count - offset)};
        }
    }
}

/* A sequence waits for others only at a fiber, so a batch is used up before another's is made. The
 * player must see how a chunk ends if the next is missing. */
static bool can_scan(const struct sequence_reader *sequence, const struct block_place *place) {
    return place + 1 < sequence->end_of_chunks && place[1].number == place->number + 1 &&
           place->last_ticks != 0 && !(place->flags & (BLOCK_HAS_FIBERS | BLOCK_HAS_THREAD_EXIT));
}

static void scan_batch(struct prescan_batch *batch, const struct sequence_reader *sequence,
                       const struct block_place *first) {
    struct replay *replay = batch->replay;
    bool goes_on = batch->count > 0 && first == batch->first + batch->count;
    size_t most = goes_on && 2 * batch->count > LEAST_CHUNKS ? 2 * batch->count : LEAST_CHUNKS;
    batch->first = first;
    batch->count = 0;
    while (batch->count < most && batch->count < MOST_CHUNKS &&
           can_scan(sequence, first + batch->count)) {
        batch->count++;
    }
    if (!batch->rules.sites) {
        judge_sites(batch);
    }
    batch->rules.tid = sequence->tid;
    batch->rules.track = sequence->thread;
    batch->is_track_selected = builder_selects_track(replay->builder, sequence->thread);
    size_t worker_count = 1 + batch->count / LEAST_CHUNKS_A_WORKER;
    worker_count = worker_count < batch->core_count ? worker_count : batch->core_count;
    VECTOR_EXTEND(&batch->workers, worker_count);
    for (size_t i = 0; i < worker_count; i++) {
        batch->workers.items[i].fork = builder_fork(replay->builder, i);
        batch->workers.items[i].left.count = 0;
    }
    parallel_run(worker_count, (batch->count + CHUNKS_A_TASK - 1) / CHUNKS_A_TASK, scan_chunks,
                 batch);
}

bool prescan_batch_load(struct prescan_batch *batch, struct sequence_reader *sequence,
                        const struct block_place *place) {
    if (batch->count == 0 || place < batch->first || place >= batch->first + batch->count) {
        if (!can_scan(sequence, place) || !sequence->thread_stack || sequence->shift_ns != 0 ||
            (place[-1].flags & BLOCK_HAS_THREAD_EXIT)) {
            return false;
        }
        scan_batch(batch, sequence, place);
    }
    const struct remainder *remainder = &batch->remainders[place - batch->first];
    if (remainder->is_scanned) {
        struct chunk_records *chunk = sequence->chunk;
        chunk->place = place;
        chunk->first_ticks = place->first_ticks;
        chunk->events = place->events;
        chunk->next = batch->workers.items[remainder->worker].left.items + remainder->offset;
        chunk->end = chunk->next + remainder->bytes;
        chunk->is_prescanned = true;
        chunk->is_gone = false;
    }
    return remainder->is_scanned;
}

void prescan_batch_free(struct prescan_batch *batch) {
    for (size_t i = 0; batch->rules.sites && i < batch->rules.site_count; i++) {
        if (batch->rules.sites[i].is_met) {
            replay_locate(batch->replay, &batch->replay->sites.sites.items[i]);
        }
    }
    for (size_t i = 0; i < batch->workers.count; i++) {
        VECTOR_FREE(&batch->workers.items[i].left);
    }
    VECTOR_FREE(&batch->workers);
    memory_free(batch->rules.sites);
    memory_free(batch);
}
