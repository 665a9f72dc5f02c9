#include "record/lane.h"

#include "format/encoding.h"
#include "record/clock.h"
#include "record/session.h"
#include "record/writer.h"

enum {
    BLOCKED_NS = 5000000
};

/* Declarations on their way into a chunk. They are committed together or not at all. */
struct preamble {
    char *next;
    size_t room;
    bool starts_chunk;
};

static bool add_to_preamble(struct preamble *preamble, const void *record, size_t bytes) {
    if (bytes > preamble->room) {
        return false;
    }
    memcpy(preamble->next, record, bytes);
    preamble->next += bytes;
    preamble->room -= bytes;
    return true;
}

/* `spared_bytes` is what must be left for a fiber's declaration after this one. */
static bool declare_track(struct preamble *preamble, const struct lane *lane,
                          const struct track *track, struct track_record record,
                          size_t spared_bytes) {
    record.fiber = track->fiber;
    record.order = track->order;
    if (!add_to_preamble(preamble, &record, sizeof record) || spared_bytes > preamble->room) {
        return false;
    }
    if (track->stated_serial[lane->slot] == lane->current.serial) {
        return true;
    }
    size_t bytes = track_write_state(track, lane->slot, preamble->next,
                                     preamble->room - spared_bytes, preamble->starts_chunk);
    preamble->next += bytes;
    preamble->room -= bytes;
    return bytes > 0;
}

static bool declare_tracks(struct preamble *preamble, const struct lane *lane,
                           const struct writer *writer, const struct track *track, uint64_t ticks) {
    struct track_record record = {
        .header = {head_of(RECORD_META, sizeof record, META_TRACK), (uint32_t)ticks},
        .tid = writer->tid,
    };
    /* A thread that runs only fibers must still be in every chunk, with the spans around them. */
    bool states_thread =
        track != &writer->own && writer->own.stated_serial[lane->slot] != lane->current.serial;
    size_t spared_bytes = preamble->starts_chunk ? sizeof record + STATE_MOST_BYTES : 0;
    return (!states_thread || declare_track(preamble, lane, &writer->own, record, spared_bytes)) &&
           declare_track(preamble, lane, track, record, 0);
}

static uint64_t *reserve_in_current(struct lane *lane, struct writer *writer, struct track *track,
                                    size_t bytes, uint64_t ticks) {
    struct block_header *block = lane->current.block;
    size_t used = block ? commit_used(LOAD_RELAXED(&block->commit)) : BLOCK_BYTES;
    if (!block || !block_has_room(used, bytes)) {
        return NULL;
    }
    char *start = (char *)block + used;
    bool knows_time = lane->ticks_high == ticks >> 32;
    bool knows_track = lane->declared_fiber == track->fiber;
    if (knows_time && knows_track) {
        return (uint64_t *)start;
    }
    struct preamble preamble = {start, BLOCK_BYTES - used - bytes, used == sizeof *block};
    uint64_t time = meta_word(META_TIME, sizeof time, (uint32_t)(ticks >> 32));
    if ((!knows_time && !add_to_preamble(&preamble, &time, sizeof time)) ||
        (!knows_track && !declare_tracks(&preamble, lane, writer, track, ticks))) {
        return NULL;
    }
    block_commit(block, (size_t)(preamble.next - start), false);
    lane->ticks_high = ticks >> 32;
    lane->declared_fiber = track->fiber;
    lane->is_on_fiber = track->fiber != TRACK_OF_THREAD;
    writer->own.stated_serial[lane->slot] = lane->current.serial;
    track->stated_serial[lane->slot] = lane->current.serial;
    return (uint64_t *)preamble.next;
}

/* The older chunk goes back first, so a lane that has two can always get another. */
static bool move_to_next_chunk(struct lane *lane, uint32_t lane_number) {
    lane->store = lane->store ? lane->store : session_store(lane->session);
    if (!lane->store) {
        return false;
    }
    lane->request.lane = lane_number;
    lane->is_moving = true;
    COMPILER_BARRIER();
    chunk_move(lane->previous, BLOCK_KEPT, BLOCK_RETIRED);
    /* A skipped number tells a reader that records are missing, as when a chunk is overwritten. */
    lane->request.sequence += lane->is_blocked;
    struct chunk next = chunk_claim(lane->store, &lane->request);
    if (next.block) {
        lane->request.sequence++;
        lane->declared_fiber = LANE_NO_TRACK;
        lane->ticks_high = UINT64_MAX;
        lane->previous = lane->current;
        lane->current = next;
        chunk_move(lane->previous, BLOCK_OWNED, BLOCK_KEPT);
    }
    COMPILER_BARRIER();
    lane->is_moving = false;
    return next.block != NULL;
}

/* Or each such jump would cost the ring a block for good. */
static void start_afresh(struct lane *lane) {
    chunks_give_back(lane->store, &lane->request);
    lane->current = (struct chunk){0};
    lane->previous = (struct chunk){0};
    lane->is_blocked = false;
}

static void unpark(struct lane *lane) {
    if (!chunk_move(lane->current, BLOCK_PARKED, BLOCK_OWNED) &&
        !chunk_move(lane->current, BLOCK_RETIRED, BLOCK_OWNED)) {
        lane->current = (struct chunk){0};
    }
    lane->is_parked = false;
}

uint64_t *lane_reserve(struct lane *lane, struct writer *writer, struct track *track, size_t bytes,
                       uint64_t ticks) {
    if (lane->is_moving) {
        start_afresh(lane);
    }
    if (lane->is_parked) {
        unpark(lane);
    }
    uint64_t *room =
        lane->is_blocked ? NULL : reserve_in_current(lane, writer, track, bytes, ticks);
    if (!room && (!lane->is_blocked || ticks - lane->blocked_ticks > clock_ticks_in(BLOCKED_NS))) {
        lane->is_blocked = !move_to_next_chunk(lane, writer->number);
        lane->blocked_ticks = ticks;
        room = lane->is_blocked ? NULL : reserve_in_current(lane, writer, track, bytes, ticks);
    }
    if (!room) {
        lane_forget(lane, track);
    }
    return room;
}

void lane_forget(struct lane *lane, struct track *track) {
    lane->declared_fiber = LANE_NO_TRACK;
    track->stated_serial[lane->slot] = 0;
}

void lane_park(struct lane *lane) {
    chunk_move(lane->previous, BLOCK_KEPT, BLOCK_RETIRED);
    chunk_move(lane->current, BLOCK_OWNED, BLOCK_PARKED);
    lane->is_parked = true;
}
