/* The common events of a single session, in a few dozen instructions.
 *
 * Each function either does the whole event and returns true, or changes nothing and returns false,
 * and then steady_path.c or emit.c does it. They make no calls that could change errno. */
#ifndef ETCH_RECORD_FAST_PATH_H
#define ETCH_RECORD_FAST_PATH_H

#include "record/cpu.h"
#include "record/values.h"
#include "record/writer.h"

#define FAST static inline __attribute__((always_inline))

/* Sizes in a site's word that fit in no chunk. */
enum {
    SITE_HAS_STRINGS = 0x4000,
    SITE_NEEDS_NAMING = 0x8000
};

/* However many strings of this length an event has, none is cut. */
enum {
    FAST_STRING_BYTES = STRING_BUDGET_BYTES / RECORD_MOST_VALUES
};

/* How a site's values are passed. Always a constant, so each use is compiled for one shape. */
enum shape {
    SHAPE_NONE,
    SHAPE_WORDS,
    SHAPE_ONE_STRING, /* whose length is given */
    SHAPE_STRINGS
};

struct fast_event {
    uint64_t site_word;
    enum shape shape;
    const uint64_t *words;
    uint32_t types; /* for SHAPE_STRINGS */
};

/* A record that is written but not committed. */
struct fast_record {
    struct block_header *block;
    uint64_t commit;
    struct ticks ticks;
};

/* This thread's writer, busy, if its gate is open. */
FAST struct writer *fast_enter(void) {
    struct writer *writer = LOAD_RELAXED(&etch_writer_);
    if (UNLIKELY(!writer || !writer_try_enter(writer))) {
        return NULL;
    }
    if (UNLIKELY(writer->gate.epoch != epoch_now())) {
        writer_stop_being_busy(writer);
        return NULL;
    }
    return writer;
}

FAST bool fast_leave(struct writer *writer, bool succeeded) {
    writer_stop_being_busy(writer);
    return succeeded;
}

/* At least one. */
FAST void fast_copy_words(uint64_t *out, const uint64_t *words, size_t count) {
    do {
        out[count - 1] = words[count - 1];
        COMPILER_BARRIER(); /* or this becomes a call to memcpy */
    } while (--count > 0);
}

static inline uint64_t load_word(const char *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* As put_padded(). For the short strings that events have, a call would cost more than the copy. */
FAST uint64_t *fast_copy_text(uint64_t *out, const char *text, size_t length) {
    const char *end = text + length;
    for (; end - text >= 2 * WORD_BYTES; text += 2 * WORD_BYTES, out += 2) {
        memcpy(out, text, 2 * WORD_BYTES);
        COMPILER_BARRIER(); /* or this becomes a call to memcpy */
    }
    if (text == end) {
        return out;
    }
    if (end - text >= WORD_BYTES) {
        *out++ = load_word(text);
        text += WORD_BYTES;
    }
    uint64_t last = 0;
    if (length >= WORD_BYTES && text < end) {
        last = load_word(end - WORD_BYTES) >> 8 * (WORD_BYTES - (end - text));
    }
    for (size_t i = length; length < WORD_BYTES && i > 0; i--) {
        last = last << 8 | (uint8_t)text[i - 1];
    }
    if (text < end) {
        *out++ = last;
    }
    return out;
}

/* These return the end of what they wrote, or NULL. Long and NULL strings are left to the general
 * path. */

FAST uint64_t *fast_copy_string(uint64_t *out, const char *limit, const char *text,
                                uint64_t length) {
    if (UNLIKELY(!text || length > FAST_STRING_BYTES ||
                 (char *)out + WORD_BYTES + length > limit)) {
        return NULL;
    }
    *out = length;
    return fast_copy_text(out + 1, text, length);
}

FAST uint64_t *fast_copy_strings(uint64_t *out, const char *limit, const uint64_t *words,
                                 uint32_t types) {
    for (types <<= __builtin_clz(types) & ~3; types && out; types <<= 4) {
        enum value_type type = types >> 28;
        if (type == VALUE_STRING) {
            const char *text = (const char *)(uintptr_t)words[0];
            bool needs_measuring = text && words[1] == UINT64_MAX;
            out =
                fast_copy_string(out, limit, text,
                                 needs_measuring ? strnlen(text, FAST_STRING_BYTES + 1) : words[1]);
            words += 2;
            continue;
        }
        if (UNLIKELY((char *)(out + 2) > limit)) {
            return NULL;
        }
        *out++ = *words++;
        if (type == VALUE_U128) {
            *out++ = *words++;
        }
    }
    return out;
}

FAST bool fast_write(const struct writer *writer, struct fast_event event,
                     struct fast_record *record) {
    /* First, so that the rest runs while the processor is busy with it. */
#ifdef ETCH_WITHOUT_CLOCK /* for the benchmark, to show what the clock hides */
    struct ticks ticks = {.high = writer->gate.ticks_high};
#else
    struct ticks ticks = cpu_read_counter();
#endif
    struct block_header *block = writer->gate.block;
    uint64_t commit = LOAD_RELAXED(&block->commit);
    size_t used = commit_used(commit);
    uint64_t *out = (uint64_t *)((char *)block + used);
    uint32_t head = (uint32_t)event.site_word;
    size_t bytes = site_word_bytes(event.site_word);
    if (event.shape >= SHAPE_ONE_STRING) {
        const char *limit = (char *)block + BLOCK_BYTES;
        const uint64_t *end =
            event.shape == SHAPE_STRINGS
                ? fast_copy_strings(out + 1, limit, event.words, event.types)
                : fast_copy_string(out + 1, limit, (const char *)(uintptr_t)event.words[0],
                                   event.words[1]);
        if (UNLIKELY(!end)) {
            return false;
        }
        bytes = (size_t)(end - out) * WORD_BYTES;
        head |= head_of(0, bytes, 0);
    } else if (UNLIKELY(used + bytes > BLOCK_BYTES)) {
        return false;
    }
    if (event.shape == SHAPE_WORDS) {
        fast_copy_words(out + 1, event.words, bytes / WORD_BYTES - 1);
    }
    if (UNLIKELY(ticks.high != writer->gate.ticks_high)) {
        return false;
    }
    *out = header_word(head, ticks.low);
    *record = (struct fast_record){block, commit + bytes, ticks};
    return true;
}

/* Release: as block_commit(). */
FAST void fast_commit(const struct fast_record *record, bool counts) {
    STORE_RELEASE(&record->block->commit, record->commit + (counts ? COMMIT_ONE_EVENT : 0));
}

FAST bool fast_begin(struct fast_event event, uint64_t marks, uint64_t *token) {
    struct writer *writer = fast_enter();
    if (UNLIKELY(!writer)) {
        return false;
    }
    struct track *track = writer->track;
    struct frame *frame = track->top + 1;
    struct fast_record record;
    if (UNLIKELY(frame > track->last || !fast_write(writer, event, &record))) {
        return fast_leave(writer, false);
    }
    fast_commit(&record, true);
    *token = writer->next_token;
    writer->next_token += TOKEN_STEP;
    frame->token = *token | marks;
    frame->site_word = event.site_word;
    frame->start_ticks = ticks_whole(record.ticks);
    track->top = frame;
    return fast_leave(writer, true);
}

/* Writes the record that ends the frame, unless a trigger has to look at it. */
FAST bool fast_write_end(const struct writer *writer, const struct frame *frame,
                         struct fast_event event, struct fast_record *record) {
    return fast_write(writer, event, record) &&
           LIKELY(ticks_whole(record->ticks) - frame->start_ticks <= writer->gate.trigger_ticks);
}

FAST bool fast_scope_end(uint64_t token) {
    struct writer *writer = fast_enter();
    if (UNLIKELY(!writer)) {
        return false;
    }
    struct track *track = writer->track;
    struct frame *frame = track->top;
    struct fast_event end = {.site_word =
                                 site_word_of(head_of(RECORD_END, WORD_BYTES, 0), 0, WORD_BYTES)};
    struct fast_record record;
    if (UNLIKELY(frame->token != token || !fast_write_end(writer, frame, end, &record))) {
        return fast_leave(writer, false);
    }
    track->top = frame - 1;
    fast_commit(&record, false);
    return fast_leave(writer, true);
}

/* RECORD_END, RECORD_NEXT or RECORD_ARGS, where the span that it means is the innermost. */
FAST bool fast_on_innermost(struct fast_event event, enum record_kind kind) {
    struct writer *writer = fast_enter();
    if (UNLIKELY(!writer)) {
        return false;
    }
    struct track *track = writer->track;
    struct frame *frame = track->top;
    uint64_t marks = (frame->token & TOKEN_MARKS) | (kind == RECORD_ARGS ? MARK_BY_HAND : 0);
    struct fast_record record;
    if (UNLIKELY(marks != (writer->gate.marks | MARK_BY_HAND) ||
                 site_word_category(frame->site_word) != site_word_category(event.site_word) ||
                 !fast_write_end(writer, frame, event, &record))) {
        return fast_leave(writer, false);
    }
    if (kind == RECORD_END) {
        track->top = frame - 1;
    } else if (kind == RECORD_NEXT) {
        frame->site_word = event.site_word;
        frame->start_ticks = ticks_whole(record.ticks);
    }
    fast_commit(&record, kind == RECORD_NEXT);
    return fast_leave(writer, true);
}

/* RECORD_INSTANT or RECORD_COUNTER. */
FAST bool fast_point(struct fast_event event) {
    struct writer *writer = fast_enter();
    if (UNLIKELY(!writer)) {
        return false;
    }
    struct fast_record record;
    if (UNLIKELY(!fast_write(writer, event, &record))) {
        return fast_leave(writer, false);
    }
    fast_commit(&record, true);
    return fast_leave(writer, true);
}

/* Any kind up to RECORD_COUNTER. A begin is one by hand. */
FAST bool fast_event(struct fast_event event) {
    enum record_kind kind = head_kind((uint32_t)event.site_word);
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
