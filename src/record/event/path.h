/* The event path: reserve, fill, commit. Every event is written by event_write(), which the
 * compiler specialises for each caller's reach and shape. Nothing here changes errno.
 *
 * On a core that another thread shares, every instruction here shows in the cost of a span. */
#ifndef ETCH_RECORD_EVENT_PATH_H
#define ETCH_RECORD_EVENT_PATH_H

#include "record/event/prepare.h"

/* Room for one event in one chunk. */
struct room {
    struct block_header *block;
    uint64_t commit; /* once the event is in it */
    size_t end;
    size_t bytes;
    uint32_t head;
    uint32_t site_half; /* a long head's second half, less the length */
    bool is_short;
};

/* False if the file lacks the site, or a trigger must see the event. */
FAST bool event_find_head(const struct channel *channel, const struct event *event,
                          enum shape shape, enum reach reach, struct room *room) {
    uint32_t short_code = event_has_payload(event, shape) ? 0 : kind_short_code(event->kind);
    room->is_short = short_code != 0;
    room->site_half = 0;
    if (!event_is_named(event, shape)) {
        room->head += head_of(short_code ? short_code : event->kind, 0);
        return true;
    }
    /* Acquire: pairs with the release in name_pages_add_site(). */
    size_t index = name_index(event->name);
    const struct site_table *sites = channel->sites;
    const struct site_heads *heads = &sites->heads[index];
    if (short_code) {
        int32_t head = LOAD_ACQUIRE(&heads->short_head) + (int32_t)room->head;
        if (LIKELY(head < 0) || reach <= REACH_TWO_SESSIONS) {
            room->head = (uint32_t)head - head_of(CODE_BEGIN - short_code, 0);
            return head < 0;
        }
        room->is_short = false;
    }
    room->head += head_of(event->kind, 0);
    room->site_half = LOAD_ACQUIRE(&heads->second_half);
    bool may_be_watched =
        kind_is_async(event->kind) && (LOAD_AFTER_BARRIER(&sites->triggers[index]) ||
                                       (event->sub.length && channel->session->triggers.count));
    return reach == REACH_FULL || LIKELY(room->site_half && !may_be_watched);
}

FAST bool event_reserve(const struct writer *writer, unsigned slot, const struct event *event,
                        enum shape shape, enum reach reach, uint64_t ticks, struct room *room) {
    const struct channel *channel = &writer->channels[slot];
    uint64_t window = reach == REACH_FULL          ? HEAD_TICKS_LIMIT
                      : reach == REACH_ONE_SESSION ? LOAD_AFTER_BARRIER(&writer->only_window_ticks)
                                                   : LOAD_AFTER_BARRIER(&channel->window_ticks);
    uint64_t elapsed = ticks - channel->base_ticks;
    room->head = (uint32_t)elapsed;
    if (UNLIKELY(elapsed >= window) || !event_find_head(channel, event, shape, reach, room)) {
        return false;
    }
    room->block = channel->block;
    room->bytes =
        event_sub_bytes(event) +
        (room->is_short ? HEAD_BYTES : LONG_HEAD_BYTES + event_payload_bytes(event, shape));
    room->commit = LOAD_RELAXED(&room->block->commit) + room->bytes +
                   (kind_is_counted(event->kind) ? COMMIT_ONE_EVENT : 0);
    SETTLE(room->commit);
    room->end = commit_used(room->commit);
    SETTLE(room->end);
    return LIKELY(room->end <= BLOCK_BYTES);
}

/* An async end pairs only within a generation: not across a switch, nor past a dropped end. */
FAST uint64_t async_generation(const struct writer *writer, unsigned slot,
                               const struct event *event) {
    return LOAD_RELAXED(&category_of(event->name)->changed_epoch[slot]) +
           LOAD_RELAXED(&writer->channels[slot].session->lost_async_ends);
}

FAST void event_fill(const struct writer *writer, unsigned slot, const struct event *event,
                     enum shape shape, const struct room *room) {
    char *out = (char *)room->block + room->end - room->bytes;
    if (event->sub.length) {
        size_t length = event->sub.length;
        uint64_t second_half = second_half_of((uint32_t)length, round_to_words(length));
        uint64_t long_head = second_half << 32 | head_of(RECORD_SUB_NAME, 0);
        out = (char *)put_word_and_text((record_word *)out, long_head, event->sub.start, length);
    }
    /* Atomic, since after a stop it may fall on a claim word that another late writer reads. */
    STORE_RELAXED((record_half *)out, room->head);
    if (room->is_short) {
        return;
    }
    STORE_RELAXED((record_half *)out + 1,
                  room->site_half + second_half_of(0, event_payload_bytes(event, shape)));
    record_word *payload = (record_word *)out + 1;
    if (kind_id_words(event->kind) > 0) {
        *payload++ = event->id;
    }
    if (kind_is_async(event->kind)) {
        COMPILER_BARRIER(); /* joining the two stores takes more instructions than it saves */
        *payload++ = async_generation(writer, slot, event);
    }
    if (event->kind == RECORD_ASYNC_END) {
        room->block->async_names |= name_of_head(event->name)->async_bit;
    } else if (event->kind == RECORD_ASYNC_BEGIN) {
        room->block->flags |= BLOCK_HAS_ASYNC_BEGINS;
    }
    values_write(&event->values, shape, payload);
}

/* What makes an event count, once it has been filled in. */
struct pending_commit {
    struct block_header *block;
    uint64_t word;
};

FAST bool event_stage(struct writer *writer, unsigned slot, const struct event *event,
                      enum shape shape, enum reach reach, const struct plan *plan,
                      struct pending_commit *commit) {
    struct room room;
    if ((reach == REACH_FULL && !event_prepare(writer, slot, event, plan)) ||
        UNLIKELY(!event_reserve(writer, slot, event, shape, reach, plan->ticks, &room))) {
        return false;
    }
    event_fill(writer, slot, event, shape, &room);
    *commit = (struct pending_commit){room.block, room.commit};
    return true;
}

/* Returns the sessions that took it. Short of the full path, that is all of the plan's or none. The
 * first session of two is taken out of the loop, so that it runs once and the compiler drops it. */
FAST unsigned event_write(struct writer *writer, const struct event *event, enum shape shape,
                          enum reach reach, const struct plan *plan) {
    struct pending_commit commits[SESSION_SLOTS];
    struct pending_commit *commit = commits;
    unsigned apart = reach == REACH_TWO_SESSIONS;
    unsigned taken = plan->sessions & ~apart;
    if (apart && !event_stage(writer, 0, event, shape, reach, plan, commit++)) {
        return 0;
    }
    FOR_EACH_SLOT(slot, taken) {
        if (LIKELY(event_stage(writer, slot, event, shape, reach, plan, commit))) {
            commit++;
        } else if (reach == REACH_FULL) {
            taken &= ~(1U << slot);
        } else {
            return 0;
        }
    }
    while (commit > commits) {
        commit--;
        chunk_commit(commit->block, commit->word);
    }
    return taken | apart;
}

/* A frame is filled in two steps. One that lies above the top means nothing yet, so the first can
 * come before the event is written, which leaves fewer values to keep in registers. */
FAST void frame_describe(struct frame *frame, const struct event *event, uint64_t ticks) {
    frame->name = name_of_head(event->name);
    COMPILER_BARRIER(); /* joining the stores takes more instructions than it saves */
    frame->start_ticks = ticks;
    if (event->sub.length >= sizeof frame->sub) {
        put_text(frame->sub, sizeof frame->sub, event->sub.start);
    } else if (event->sub.length) {
        copy_short_text(frame->sub, event->sub.start, event->sub.length + 1);
    }
    COMPILER_BARRIER();
}

/* After this it may become the top. Returns its token. */
FAST uint64_t frame_open(struct writer *writer, struct frame *frame, const struct event *event,
                         uint64_t marks) {
    marks |= (event->sub.length ? MARK_HAS_SUB : 0) | (event->is_scope ? 0 : MARK_BY_HAND);
    uint64_t token = writer_new_token(writer, marks);
    frame->token = token;
    COMPILER_BARRIER(); /* for a longjmp: the frame is whole before it counts */
    return token;
}

#endif
