#include "record/event/declare.h"

#include "record/store/name_pages.h"

enum {
    USAGE_RECORD_BYTES = LONG_HEAD_BYTES + sizeof(struct usage_record),
    LISTED_TEXT_BYTES = 2 * FRAME_SUB_BYTES,
};

/* Declarations on their way into a chunk. They are committed together or not at all. */
struct preamble {
    struct writer *writer;
    unsigned slot;
    char *next;
    const char *limit;
    uint32_t ticks; /* since the base */
    bool starts_chunk;
};

static size_t preamble_room(const struct preamble *preamble) {
    return (size_t)(preamble->limit - preamble->next);
}

/* What the site leaves out of a span's name: its sub-name, or if the file lacks the site, all. */
static RARE uint32_t spell_frame(const struct frame *frame, bool has_site,
                                 char texts[LISTED_TEXT_BYTES]) {
    struct naming naming = has_site ? (struct naming){0} : name_naming(frame->name);
    char *name = put_text(texts, LISTED_TEXT_BYTES / 3, naming.category) + 1;
    size_t room = LISTED_TEXT_BYTES - (size_t)(name - texts);
    return (uint32_t)(put_name(name, room, naming.name, frame_sub(frame)) + 1 - texts);
}

/* A chunk's first state may leave out texts; a later one that lacks room goes to the next chunk. */
static bool declare_state(struct preamble *preamble, const struct track *track, size_t room) {
    const struct store *store = preamble->writer->channels[preamble->slot].sequence.store;
    struct state_writer state;
    if (!state_begin(&state, preamble->next, room, track->name,
                     track_level(track, track->frames, preamble->slot))) {
        return false;
    }
    size_t place = 0;
    for (const struct frame *frame = track->frames + 1; frame <= track->top; frame++) {
        if (!(frame_recorded(frame) >> preamble->slot & 1) || !state_lists(&state, place++)) {
            continue;
        }
        char texts[LISTED_TEXT_BYTES];
        struct listed_span span = {frame->start_ticks + track->offset_ticks,
                                   store_site(store, name_index(&frame->name->head)), 0};
        if (!span.site || frame_sub(frame)) {
            span.text_bytes = spell_frame(frame, span.site != 0, texts);
        }
        if (!state_add_span(&state, span, texts) && !preamble->starts_chunk) {
            return false;
        }
    }
    preamble->next = state_end(&state);
    return true;
}

/* `spared_bytes` is what must be left for a fiber's declaration after this one. */
static OUT_OF_LINE bool declare_track(struct preamble *preamble, const struct track *track,
                                      size_t spared_bytes) {
    const struct writer *writer = preamble->writer;
    if (preamble_room(preamble) < TRACK_RECORD_BYTES + spared_bytes) {
        return false;
    }
    struct track_record record = {writer->tid, track->fiber, track->order};
    preamble->next = put_track(preamble->next, preamble->ticks, record);
    writer->channels[preamble->slot].block->flags |= track->fiber ? BLOCK_HAS_FIBERS : 0;
    uint64_t serial = writer->channels[preamble->slot].sequence.current.serial;
    return track->stated_serial[preamble->slot] == serial ||
           declare_state(preamble, track, preamble_room(preamble) - spared_bytes);
}

/* A thread that runs only fibers must still be in every chunk, with the spans around them. */
static bool declare_tracks(struct preamble *preamble, const struct track *track, uint64_t serial) {
    const struct track *own = &preamble->writer->own;
    bool states_thread = track != own && own->stated_serial[preamble->slot] != serial;
    size_t spared_bytes = TRACK_RECORD_BYTES + STATE_MOST_BYTES;
    bool spares = preamble->starts_chunk && preamble_room(preamble) >= 2 * spared_bytes;
    return (!states_thread || declare_track(preamble, own, spares ? spared_bytes : 0)) &&
           declare_track(preamble, track, 0);
}

static void declare_usage(struct preamble *preamble) {
    const struct writer *writer = preamble->writer;
    struct usage_record record = writer->usage.record;
    record.ticks += writer->offset_ticks;
    writer->channels[preamble->slot].block->flags |= BLOCK_HAS_USAGE;
    preamble->next = put_record(preamble->next, RECORD_USAGE, preamble->ticks, writer->usage.flags,
                                &record, sizeof record);
}

static OUT_OF_LINE char *make_room_in_chunk(struct writer *writer, unsigned slot,
                                            struct track *track, size_t bytes, uint64_t ticks) {
    struct channel *channel = &writer->channels[slot];
    size_t room = chunk_room(channel->block);
    if (room < bytes + TIME_MOST_BYTES + USAGE_RECORD_BYTES) {
        return NULL;
    }
    char *start = chunk_end(channel->block, room);
    uint64_t base_ticks = channel->base_ticks;
    struct preamble preamble = {
        .writer = writer,
        .slot = slot,
        .next = put_time(start, &base_ticks, ticks, writer->offset_ticks),
        .limit = start + room - bytes,
        .starts_chunk = room == BLOCK_BYTES - sizeof *channel->block,
    };
    preamble.ticks = (uint32_t)(ticks - base_ticks);
    bool has_new_base = preamble.next - start == TIME_MOST_BYTES;
    if (channel->usage_number != writer->usage.number && writer->usage.record.ticks) {
        declare_usage(&preamble);
    }
    uint64_t serial = channel->sequence.current.serial;
    bool is_new_track = track && channel->declared_fiber != track->fiber;
    if (is_new_track && !declare_tracks(&preamble, track, serial)) {
        return NULL;
    }
    chunk_commit_until(channel->block, preamble.next);
    channel->base_ticks = base_ticks;
    channel->usage_number = writer->usage.number;
    if (is_new_track) {
        channel->declared_fiber = track->fiber;
        channel->is_on_fiber = track != &writer->own;
        writer->own.stated_serial[slot] = serial;
        track->stated_serial[slot] = serial;
    }
    if (is_new_track || has_new_base) {
        channel_keep_all(channel);
    }
    return preamble.next;
}

char *channel_make_room(struct writer *writer, unsigned slot, struct track *track, size_t bytes,
                        uint64_t ticks) {
    struct channel *channel = &writer->channels[slot];
    struct sequence *sequence = &channel->sequence;
    char *room = NULL;
    if (sequence->store && sequence_chunk(sequence) && sequence->current.block == channel->block) {
        room = make_room_in_chunk(writer, slot, track, bytes, ticks);
    }
    if (!room && sequence->store) {
        channel->declared_fiber = CHANNEL_NO_TRACK;
        channel->block = NULL;
        channel->base_ticks = ticks;
        channel->chunk_token = writer->last_token;
        COMPILER_BARRIER(); /* for a longjmp: a chunk counts only with its base */
        channel->block = sequence_next_chunk(sequence, ticks + writer->offset_ticks);
        room = channel->block ? make_room_in_chunk(writer, slot, track, bytes, ticks) : NULL;
    }
    if (!room && track) {
        writer_forget_track(writer, slot, track);
    }
    return room;
}
