#include "read/etch/file/version_1.h"

#include "format/declarations.h"

enum {
    OLD_META = 15, /* the kind of all that is no event; the site says which */
    OLD_TIME = 1,  /* its ticks are the high half of later records' */
    OLD_TRACK = 2,
    OLD_STATE = 3,
    OLD_THREAD_EXIT = 4,
    OLD_LEVEL = 5,
    OLD_CPU_TIME = 6,
    OLD_DESCRIPTION = 7,
    MOST_FIELD = (1 << (32 - LENGTH_BITS)) - 1,
};

/* The first word of a record. The payloads are as they are today. */
struct old_header {
    uint32_t head; /* site << 14 | length in words << 4 | kind */
    uint32_t ticks;
};

struct rewriting {
    uint8_t *out;
    uint64_t high_ticks;
    uint64_t base_ticks;
    uint64_t *first_ticks;
    bool has_time;
};

static uint32_t put_time_of(struct rewriting *rewriting, uint32_t low_ticks) {
    uint64_t ticks = rewriting->high_ticks | low_ticks;
    if (!rewriting->has_time) {
        rewriting->has_time = true;
        *rewriting->first_ticks = rewriting->base_ticks = ticks;
    }
    rewriting->out = put_time(rewriting->out, &rewriting->base_ticks, ticks, 0);
    return (uint32_t)(ticks - rewriting->base_ticks);
}

static void rewrite_event(struct rewriting *rewriting, struct old_header old, const void *payload,
                          size_t bytes) {
    enum record_kind kind = old.head & 15;
    uint32_t site = old.head >> 14;
    uint32_t ticks = put_time_of(rewriting, old.ticks);
    if (record_is_short(kind, site, bytes)) {
        *(record_half *)rewriting->out = head_of(kind_short_code(kind) + site, ticks);
        rewriting->out += HEAD_BYTES;
    } else {
        rewriting->out = put_record(rewriting->out, kind, ticks, site, payload, bytes);
    }
}

static void rewrite_meta(struct rewriting *rewriting, struct old_header old, const void *payload,
                         size_t bytes) {
    static const uint8_t kinds[] = {
        [OLD_TRACK] = RECORD_TRACK,
        [OLD_STATE] = RECORD_STATE,
        [OLD_THREAD_EXIT] = RECORD_THREAD_EXIT,
        [OLD_LEVEL] = RECORD_LEVEL,
        [OLD_CPU_TIME] = RECORD_CPU_TIME,
        [OLD_DESCRIPTION] = RECORD_DESCRIPTION,
    };
    uint32_t meta = old.head >> 14;
    if (meta == OLD_TIME) {
        rewriting->high_ticks = (uint64_t)old.ticks << 32;
    } else if (meta >= OLD_TRACK && meta <= OLD_DESCRIPTION) {
        uint32_t ticks = meta == OLD_TRACK ? put_time_of(rewriting, old.ticks) : 0;
        uint32_t field = meta == OLD_DESCRIPTION                  ? 1
                         : meta != OLD_STATE && meta != OLD_LEVEL ? 0
                         : old.ticks < MOST_FIELD                 ? old.ticks
                                                                  : MOST_FIELD;
        rewriting->out = put_record(rewriting->out, kinds[meta], ticks, field, payload, bytes);
    }
}

uint8_t *version_1_rewrite(const uint8_t *next, const uint8_t *end, void *out,
                           uint64_t *first_ticks) {
    struct rewriting rewriting = {out, .first_ticks = first_ticks};
    *first_ticks = 0;
    while (next < end) {
        struct old_header old;
        memcpy(&old, next, sizeof old);
        size_t bytes = (size_t)(old.head >> 4 & 1023) * WORD_BYTES;
        if ((old.head & 15) == 0 || bytes == 0 || bytes > (size_t)(end - next)) {
            *(record_half *)rewriting.out = 0;
            return rewriting.out + HEAD_BYTES;
        }
        if ((old.head & 15) == OLD_META) {
            rewrite_meta(&rewriting, old, next + sizeof old, bytes - sizeof old);
        } else {
            rewrite_event(&rewriting, old, next + sizeof old, bytes - sizeof old);
        }
        next += bytes;
    }
    return rewriting.out;
}
