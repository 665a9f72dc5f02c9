#include "record/event/retraction.h"

#include "record/event/declare.h"
#include "record/os/clock.h"

enum {
    /* An outermost span that may be left out starts where what it holds is likely to fit too. */
    TENTATIVE_ROOM_BYTES = 512
};

static bool was_begun_in_chunk(const struct writer *writer, const struct channel *channel,
                               const struct frame *frame) {
    uint64_t first = channel->chunk_token / TOKEN_STEP;
    return frame->token / TOKEN_STEP - first - 1 < writer->last_token / TOKEN_STEP - first;
}

/* A kept event has either raised the count, or moved the stable commit past the begin. */
static bool holds_nothing_kept(const struct writer *writer, unsigned slot,
                               const struct frame *frame) {
    const struct channel *channel = &writer->channels[slot];
    if (!(frame->token & MARK_TENTATIVE) || !(frame_recorded(frame) >> slot & 1) ||
        channel->declared_fiber != writer->track->fiber ||
        !was_begun_in_chunk(writer, channel, frame)) {
        return false;
    }
    uint32_t before = frame->commit_before[slot];
    uint64_t events = commit_events(LOAD_RELAXED(&channel->block->commit));
    return (uint16_t)(events - commit_events(before)) == 1 &&
           commit_used(LOAD_RELAXED(&channel->block->stable)) <= commit_used(before);
}

size_t retraction_room_wanted(const struct writer *writer, unsigned slot,
                              const struct frame *parent) {
    return holds_nothing_kept(writer, slot, parent) ? 0 : TENTATIVE_ROOM_BYTES;
}

static void note_begin(struct channel *channel, uint32_t *commit_before, bool is_outermost) {
    *commit_before = (uint32_t)LOAD_RELAXED(&channel->block->commit);
    if (is_outermost) {
        channel_keep_all(channel);
    }
}

void retraction_note_begin(struct writer *writer, unsigned slot, struct frame *frame) {
    note_begin(&writer->channels[slot], &frame->commit_before[slot],
               !holds_nothing_kept(writer, slot, frame - 1));
}

OUT_OF_LINE bool retraction_try_note_begin(struct writer *writer, unsigned sessions,
                                           struct frame *frame, uint64_t min_ns) {
    frame->min_ns = min_ns;
    FOR_EACH_SLOT(slot, sessions) {
        struct channel *channel = &writer->channels[slot];
        if (!LOAD_RELAXED(&channel->window_ticks)) {
            return false;
        }
        size_t wanted_bytes = retraction_room_wanted(writer, slot, frame - 1);
        if (chunk_room(channel->block) < wanted_bytes) {
            return false;
        }
        note_begin(channel, &frame->commit_before[slot], wanted_bytes > 0);
    }
    return true;
}

static bool is_to_be_left_out(const struct writer *writer, unsigned slot, const struct frame *frame,
                              uint64_t ticks) {
    uint64_t min_ns = greater(frame->min_ns, writer->channels[slot].session->min_ns);
    return clock_ns_in(ticks - frame->start_ticks) < min_ns &&
           holds_nothing_kept(writer, slot, frame);
}

/* docs/chunk-protocol.md has the order of these steps, and what a live reader makes of them. */
static void wind_back(struct channel *channel, uint32_t commit_before, uint64_t start_ticks) {
    struct block_header *block = channel->block;
    uint64_t events = commit_events(LOAD_RELAXED(&block->commit));
    chunk_commit(block, (events - 1) * COMMIT_ONE_EVENT + commit_used(commit_before));
    STORE_RELEASE(&block->retractions, block->retractions + 1);
    /* Pairs with the reads in live_read_block(): who sees a later record sees the count too. */
    FENCE_RELEASE();
    /* Since the begin, the base has moved only by whole steps. Winding it back only
     * makes the window end sooner. */
    uint64_t ahead = channel->base_ticks - start_ticks;
    if ((int64_t)ahead > 0) {
        channel->base_ticks -= (ahead + HEAD_TICKS_LIMIT - 1) / HEAD_TICKS_LIMIT * HEAD_TICKS_LIMIT;
    }
}

unsigned frame_retract(struct writer *writer, const struct frame *frame, uint64_t ticks) {
    unsigned retracted = 0;
    FOR_EACH_SLOT(slot, frame_recorded(frame)) {
        struct channel *channel = &writer->channels[slot];
        if (sequence_chunk(&channel->sequence) && is_to_be_left_out(writer, slot, frame, ticks)) {
            wind_back(channel, frame->commit_before[slot], frame->start_ticks);
            retracted |= 1U << slot;
        }
    }
    return retracted;
}

OUT_OF_LINE bool frame_try_retract(struct writer *writer, const struct frame *frame,
                                   uint64_t ticks) {
    if (!(frame->token & MARK_TENTATIVE)) {
        return false;
    }
    FOR_EACH_SLOT(slot, frame_recorded(frame)) {
        const struct channel *channel = &writer->channels[slot];
        if (ticks - channel->base_ticks >= LOAD_RELAXED(&channel->window_ticks) ||
            !is_to_be_left_out(writer, slot, frame, ticks)) {
            return false;
        }
    }
    FOR_EACH_SLOT(slot, frame_recorded(frame)) {
        wind_back(&writer->channels[slot], frame->commit_before[slot], frame->start_ticks);
    }
    return true;
}
