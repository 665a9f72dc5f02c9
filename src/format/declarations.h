/* Writes what a chunk must say before an event, so that it can be read alone: the time base, whose
 * the records are, and that track's open spans. The recorder and the .etch writer both use it. */
#ifndef ETCH_FORMAT_DECLARATIONS_H
#define ETCH_FORMAT_DECLARATIONS_H

#include "format/encoding.h"

enum {
    TIME_MOST_BYTES = LONG_HEAD_BYTES + WORD_BYTES,
    TRACK_RECORD_BYTES = LONG_HEAD_BYTES + sizeof(struct track_record),
    TRACK_NAME_BYTES = 64,
    /* With no span's texts. */
    STATE_MOST_BYTES = LONG_HEAD_BYTES + sizeof(struct state_record) + TRACK_NAME_BYTES +
                       (STATE_OUTER_SPANS + STATE_INNER_SPANS) * sizeof(struct listed_span),
};

/* Moves the base so that a head can hold `ticks`, if it cannot yet. Returns the end. `offset_ticks`
 * is added to what goes in the file. */
static inline void *put_time(void *out, uint64_t *base_ticks, uint64_t ticks,
                             uint64_t offset_ticks) {
    uint64_t steps = (ticks - *base_ticks) / HEAD_TICKS_LIMIT;
    if (steps == 0) {
        return out;
    }
    if (steps < HEAD_TICKS_LIMIT) {
        *base_ticks += steps * HEAD_TICKS_LIMIT;
        *(record_half *)out = head_of(CODE_ADVANCE, (uint32_t)steps);
        return (char *)out + HEAD_BYTES;
    }
    *base_ticks = ticks;
    record_word *payload = put_long_head(out, RECORD_TIME, 0, 0, WORD_BYTES);
    *payload = ticks + offset_ticks;
    return payload + 1;
}

static inline void *put_track(void *out, uint32_t ticks, struct track_record track) {
    return put_record(out, RECORD_TRACK, ticks, 0, &track, sizeof track);
}

/* A state record that is being written. */
struct state_writer {
    void *start;
    record_word *next;
    size_t text_room; /* what is left for the spans' texts */
    uint32_t depth;
    struct state_record state;
};

/* False if it needs more than `room`. Each span that state_lists() is then to be added. */
static inline bool state_begin(struct state_writer *writer, void *out, size_t room,
                               const char *name, size_t depth) {
    size_t outer_count = depth < STATE_OUTER_SPANS ? depth : STATE_OUTER_SPANS;
    size_t rest = depth - outer_count;
    struct state_record state = {
        .name_bytes = (uint16_t)strnlen(name, TRACK_NAME_BYTES),
        .outer_count = (uint16_t)outer_count,
        .inner_count = (uint16_t)(rest < STATE_INNER_SPANS ? rest : STATE_INNER_SPANS),
    };
    size_t bytes = LONG_HEAD_BYTES + sizeof state + round_to_words(state.name_bytes) +
                   (outer_count + state.inner_count) * sizeof(struct listed_span);
    if (bytes > room) {
        return false;
    }
    record_word *next = put_padded((record_word *)out + 1, &state, sizeof state);
    next = put_padded(next, name, state.name_bytes);
    *writer = (struct state_writer){out, next, room - bytes, (uint32_t)depth, state};
    return true;
}

/* `place` is a span's depth, from 0 for the outermost. */
static inline bool state_lists(const struct state_writer *writer, size_t place) {
    return place < writer->state.outer_count || place >= writer->depth - writer->state.inner_count;
}

/* False if there was no room for the texts, which are then left out. */
static inline bool state_add_span(struct state_writer *writer, struct listed_span span,
                                  const char *texts) {
    bool fits = round_to_words(span.text_bytes) <= writer->text_room;
    span.text_bytes = fits ? span.text_bytes : 0;
    writer->text_room -= round_to_words(span.text_bytes);
    writer->next = put_padded(put_padded(writer->next, &span, sizeof span), texts, span.text_bytes);
    return fits;
}

/* Returns the record's end. */
static inline void *state_end(const struct state_writer *writer) {
    size_t bytes = (size_t)((char *)writer->next - (char *)writer->start);
    put_long_head(writer->start, RECORD_STATE, 0, writer->depth, bytes - LONG_HEAD_BYTES);
    return writer->next;
}

#endif
