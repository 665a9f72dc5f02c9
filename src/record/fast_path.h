/* The common events of a single session, in about thirty instructions each.
 *
 * Each function either does the whole event and returns true, or changes nothing that counts and
 * returns false, and then steady_path.c or emit.c does it. None changes errno.
 *
 * On a core that another thread shares, every instruction here shows in the cost of a span. The
 * steps are in the order that keeps the fewest values alive, so that no register need be saved. */
#ifndef ETCH_RECORD_FAST_PATH_H
#define ETCH_RECORD_FAST_PATH_H

#include "record/cpu.h"
#include "record/fast_values.h"
#include "record/writer.h"

#include <etch/etch.h>

/* Makes the compiler forget how it got a value. It then keeps no older one alive to get it again,
 * and does not join the stores on each side, which takes more instructions than it saves. */
#define SETTLE(variable) __asm__("" : "+r"(variable))

/* Sizes in a site's word that fit in no chunk. */
enum {
    SITE_HAS_STRINGS = 0x4000,
    SITE_NEEDS_NAMING = 0x8000
};

/* How a site's values are passed. Always a constant, so each use is compiled for one shape. */
enum shape {
    SHAPE_NONE = 0, /* these three are the number of words */
    SHAPE_WORD = 1,
    SHAPE_PAIR = 2,
    SHAPE_STRING, /* one, as its address and a length of at most FAST_STRING_BYTES */
    SHAPE_WORDS,  /* an array, with no strings */
    SHAPE_MIXED   /* an array, with strings */
};

struct fast_event {
    uint64_t site_word;
    enum shape shape;
    etch_value pair;
    const uint64_t *words;
    uint32_t types; /* for SHAPE_MIXED */
};

/* This thread's writer, busy. Its gate may be closed. */
FAST struct writer *fast_enter(void) {
    struct writer *writer = etch_writer_;
    if (UNLIKELY(writer->state != writer_ready(writer))) {
        return NULL;
    }
    writer_become_busy(writer);
    return writer;
}

FAST bool fast_leave(struct writer *writer, bool succeeded) {
    writer_stop_being_busy(writer, writer_ready(writer));
    return succeeded;
}

FAST struct ticks fast_read_clock(const struct writer *writer) {
#ifdef ETCH_WITHOUT_CLOCK /* for the benchmark, to show what the clock hides */
    return (struct ticks){.high = (uint32_t)LOAD_RELAXED(&writer->gate.ticks_high)};
#else
    (void)writer;
    return cpu_read_counter();
#endif
}

/* Whether the gate is open for an event at this time. */
FAST bool fast_may_pass(const struct writer *writer, struct ticks ticks) {
    return LIKELY(ticks.high == LOAD_AFTER_BARRIER(&writer->gate.ticks_high));
}

/* The same for the end of a span, which must also be too short for any trigger. */
FAST bool fast_may_end(const struct writer *writer, const struct frame *frame, struct ticks ticks) {
    if (LIKELY(ticks.high == LOAD_AFTER_BARRIER(&writer->gate.untriggered_high))) {
        return true;
    }
    return fast_may_pass(writer, ticks) &&
           LIKELY(ticks_whole(ticks) - ticks_whole(frame->start) <= writer->gate.trigger_ticks);
}

FAST void fast_start_frame(struct frame *frame, uint64_t site_word, struct ticks ticks) {
    frame->site_word = site_word;
    STORE_RELAXED(&frame->start.low, ticks.low); /* atomic only so that they are not joined */
    STORE_RELAXED(&frame->start.high, ticks.high);
}

/* Room in a chunk, known by where it ends. */
struct fast_room {
    char *block;
    size_t end;
    size_t bytes;
};

/* For one store. If the size is constant, the store then forms the address itself, at no cost. */
FAST uint64_t *fast_word(struct fast_room *room, size_t number) {
    if (__builtin_constant_p(room->bytes)) {
        SETTLE(room->end);
    }
    return (uint64_t *)(room->block + room->end - room->bytes) + number;
}

FAST void fast_fill(struct fast_room *room, struct fast_event event, uint32_t ticks_low) {
    bool has_strings = event.shape == SHAPE_STRING || event.shape == SHAPE_MIXED;
    uint32_t head = (uint32_t)event.site_word + (has_strings ? head_of(0, room->bytes, 0) : 0);
    /* Atomic, since after a stop they may fall on a claim word that another late writer reads. */
    STORE_RELAXED(&((struct record_header *)fast_word(room, 0))->head, head);
    STORE_RELAXED(&((struct record_header *)fast_word(room, 0))->ticks, ticks_low);
    if (event.shape == SHAPE_WORD) {
        *fast_word(room, 1) = event.pair.first;
    } else if (event.shape == SHAPE_PAIR) {
        *fast_word(room, 1) = event.pair.first;
        *fast_word(room, 2) = event.pair.second;
    } else if (event.shape == SHAPE_STRING) {
        const char *text = (const char *)(uintptr_t)event.pair.first;
        fast_put_string(fast_word(room, 1), text, event.pair.second);
    } else if (event.shape == SHAPE_WORDS) {
        fast_copy_words(fast_word(room, 1), event.words, room->bytes / WORD_BYTES - 1);
    }
}

/* The record's bytes. Mixed values are measured by copying them to where they will lie. */
FAST size_t fast_measure(struct fast_event event, char *block, size_t used) {
    if (event.shape == SHAPE_WORDS) {
        return site_word_bytes(event.site_word);
    }
    if (event.shape == SHAPE_STRING) {
        return 2 * WORD_BYTES + round_to_words(event.pair.second);
    }
    if (event.shape == SHAPE_MIXED) {
        uint64_t *start = (uint64_t *)(block + used);
        const uint64_t *end =
            fast_copy_values(start + 1, block + BLOCK_BYTES, event.words, event.types);
        return end ? (size_t)(end - start) * WORD_BYTES : BLOCK_BYTES;
    }
    return WORD_BYTES * (1 + event.shape);
}

/* Writes the record and commits it. */
FAST bool fast_write(const struct writer *writer, struct fast_event event, uint32_t ticks_low,
                     bool counts) {
    struct block_header *block = writer->gate.block;
    uint64_t commit = LOAD_RELAXED(&block->commit);
    size_t bytes = fast_measure(event, (char *)block, commit_used(commit));
    commit += bytes + (counts ? COMMIT_ONE_EVENT : 0);
    SETTLE(commit);
    if (UNLIKELY(commit_used(commit) > BLOCK_BYTES)) {
        return false;
    }
    SETTLE(commit); /* or the record's place is worked out early, in one register too many */
    fast_fill(&(struct fast_room){(char *)block, commit_used(commit), bytes}, event, ticks_low);
    STORE_RELEASE(&block->commit, commit); /* release: as block_commit() */
    return true;
}

/* The frame is filled in first, where it lies above the top and means nothing yet. */
FAST bool fast_begin(struct fast_event event, uint64_t marks, uint64_t *token) {
    struct writer *writer = fast_enter();
    if (UNLIKELY(!writer)) {
        return false;
    }
    struct ticks ticks = fast_read_clock(writer);
    struct frame *frame = writer->gate.top + 1;
    SETTLE(frame);
    if (!fast_may_pass(writer, ticks) || UNLIKELY(frame > writer->gate.last)) {
        return fast_leave(writer, false);
    }
    fast_start_frame(frame, event.site_word, ticks);
    if (!fast_write(writer, event, ticks.low, true)) {
        return fast_leave(writer, false);
    }
    *token = writer->last_token += TOKEN_STEP;
    frame->token = *token | marks;
    COMPILER_BARRIER(); /* for a longjmp: the frame is whole before it counts */
    writer->gate.top = frame;
    return fast_leave(writer, true);
}

FAST bool fast_scope_end(uint64_t token) {
    struct writer *writer = fast_enter();
    if (UNLIKELY(!writer)) {
        return false;
    }
    struct ticks ticks = fast_read_clock(writer);
    struct frame *frame = writer->gate.top;
    struct fast_event end = {.site_word = head_of(RECORD_END, WORD_BYTES, 0)};
    if (UNLIKELY(!fast_may_end(writer, frame, ticks) || frame->token != token ||
                 !fast_write(writer, end, ticks.low, false))) {
        return fast_leave(writer, false);
    }
    writer->gate.top = frame - 1;
    return fast_leave(writer, true);
}

/* Is this frame the span that the event means? */
FAST bool fast_means(const struct writer *writer, const struct frame *frame,
                     struct fast_event event, enum record_kind kind) {
    uint32_t marks = (frame->token & TOKEN_MARKS) | (kind == RECORD_ARGS ? MARK_BY_HAND : 0);
    return LIKELY(marks == writer->gate.marks_by_hand) &&
           LIKELY(site_word_category(frame->site_word) == site_word_category(event.site_word));
}

/* RECORD_END, RECORD_NEXT or RECORD_ARGS, where the span that it means is the innermost. */
FAST bool fast_on_innermost(struct fast_event event, enum record_kind kind) {
    struct writer *writer = fast_enter();
    if (UNLIKELY(!writer)) {
        return false;
    }
    struct ticks ticks = fast_read_clock(writer);
    struct frame *frame = writer->gate.top;
    if (UNLIKELY(!fast_may_end(writer, frame, ticks) || !fast_means(writer, frame, event, kind) ||
                 !fast_write(writer, event, ticks.low, kind == RECORD_NEXT))) {
        return fast_leave(writer, false);
    }
    if (kind == RECORD_END) {
        writer->gate.top = frame - 1;
    } else if (kind == RECORD_NEXT) {
        fast_start_frame(frame, event.site_word, ticks);
    }
    return fast_leave(writer, true);
}

/* RECORD_INSTANT or RECORD_COUNTER. */
FAST bool fast_point(struct fast_event event) {
    struct writer *writer = fast_enter();
    if (UNLIKELY(!writer)) {
        return false;
    }
    struct ticks ticks = fast_read_clock(writer);
    return fast_leave(writer,
                      fast_may_pass(writer, ticks) && fast_write(writer, event, ticks.low, true));
}

/* Any kind up to RECORD_COUNTER. A begin is one by hand. */
FAST bool fast_event(struct fast_event event, enum record_kind kind) {
    uint64_t unused_token;
    if (kind >= RECORD_INSTANT) {
        return fast_point(event);
    }
    if (kind == RECORD_NEXT) {
        return fast_on_innermost(event, RECORD_NEXT);
    }
    if (kind == RECORD_BEGIN) {
        return fast_begin(event, MARK_BY_HAND, &unused_token);
    }
    return kind == RECORD_END ? fast_on_innermost(event, RECORD_END)
                              : fast_on_innermost(event, RECORD_ARGS);
}

#endif
