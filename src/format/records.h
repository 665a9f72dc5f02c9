/* What chunks and pages of names hold.
 *
 * A record starts with a 4-byte head: a code, above the ticks since the chunk's time base. The
 * commonest events are no more than that. Any other record has a second half, which gives its
 * length and its site, and then whole 8-byte words, which are aligned only to 4. */
#ifndef ETCH_FORMAT_RECORDS_H
#define ETCH_FORMAT_RECORDS_H

#include "format/layout.h"

/* The first 13 are the ETCH_KIND_ numbers of compiled trace points. A reader skips a kind that it
 * does not know. */
enum record_kind {
    RECORD_BEGIN = 1,
    RECORD_END = 2,
    RECORD_NEXT = 3,
    RECORD_ARGS = 4,
    RECORD_INSTANT = 5,
    RECORD_COUNTER = 6,
    RECORD_ASYNC_BEGIN = 7, /* an id and a generation come before the values */
    RECORD_ASYNC_END = 8,
    RECORD_LINK_OUT = 9, /* from here to 13, an id comes before the values */
    RECORD_LINK_IN = 10,
    RECORD_OBJECT_CREATED = 11,
    RECORD_OBJECT_SNAPSHOT = 12,
    RECORD_OBJECT_DELETED = 13,
    RECORD_ABANDON = 14, /* closes a span as incomplete */

    /* The rest are no events, and in place of a site they have a field of their own. */
    RECORD_TIME = 16,  /* a word: the new time base */
    RECORD_TRACK = 17, /* struct track_record: whose the following records are */
    RECORD_STATE = 18, /* struct state_record: that track's name and open spans */
    RECORD_THREAD_EXIT = 19,
    RECORD_USAGE = 20, /* struct usage_record */

    /* These qualify the next event. */
    RECORD_LEVEL = 24,       /* the field counts the open spans inside the one that is meant */
    RECORD_CPU_TIME = 25,    /* a word: the track's CPU clock, in ns */
    RECORD_DESCRIPTION = 26, /* in place of the site's; with a field of 1, it extends the name */
    RECORD_SUB_NAME = 27,    /* the field counts its bytes; it is joined to the name by a dot */

    RECORD_NOTE = 32, /* only in a chunk that is aside: format/notes.h */
};

enum {
    HEAD_BYTES = 4,
    LONG_HEAD_BYTES = 8,
    HEAD_TICKS_BITS = 18,
    HEAD_TICKS_LIMIT = 1 << HEAD_TICKS_BITS,

    /* A code below this is the kind of a long record. */
    CODE_FIRST_SHORT = 1 << 10,
    CODE_END = CODE_FIRST_SHORT,
    CODE_ADVANCE, /* its ticks field says how many times HEAD_TICKS_LIMIT to add to the base */
    /* To these three a site is added. */
    SHORT_SITE_LIMIT = 1 << 12,
    CODE_NEXT = 1 * SHORT_SITE_LIMIT,
    CODE_INSTANT = 2 * SHORT_SITE_LIMIT,
    CODE_BEGIN = 3 * SHORT_SITE_LIMIT,

    LENGTH_BITS = 10, /* of the second half, in words; the site or field lies above */
    RECORD_SITE_LIMIT = 1 << 19,
    RECORD_MOST_VALUES = 8
};

typedef uint64_t record_word __attribute__((aligned(HEAD_BYTES), may_alias));
typedef uint32_t record_half __attribute__((may_alias));

static inline uint32_t head_of(uint32_t code, uint32_t ticks) {
    return code << HEAD_TICKS_BITS | ticks;
}

static inline uint32_t head_code(uint32_t head) {
    return head >> HEAD_TICKS_BITS;
}

static inline uint32_t head_ticks(uint32_t head) {
    return head & (HEAD_TICKS_LIMIT - 1);
}

/* `payload_bytes` come after the long head, and are whole words. */
static inline uint32_t second_half_of(uint32_t site, size_t payload_bytes) {
    return site << LENGTH_BITS | (uint32_t)(payload_bytes / WORD_BYTES);
}

static inline uint32_t second_half_site(uint32_t half) {
    return half >> LENGTH_BITS;
}

static inline size_t second_half_payload_bytes(uint32_t half) {
    return (size_t)(half & ((1 << LENGTH_BITS) - 1)) * WORD_BYTES;
}

/* Writes a long head, and returns the place of the payload. */
static inline record_word *put_long_head(void *out, enum record_kind kind, uint32_t ticks,
                                         uint32_t field, size_t payload_bytes) {
    ((record_half *)out)[0] = head_of(kind, ticks);
    ((record_half *)out)[1] = second_half_of(field, payload_bytes);
    return (record_word *)out + 1;
}

/* The code of the short form, less its site; or 0 if the kind has none. */
static inline uint32_t kind_short_code(enum record_kind kind) {
    return kind == RECORD_BEGIN     ? CODE_BEGIN
           : kind == RECORD_END     ? CODE_END
           : kind == RECORD_INSTANT ? CODE_INSTANT
           : kind == RECORD_NEXT    ? CODE_NEXT
                                    : 0;
}

static inline bool record_is_short(enum record_kind kind, uint32_t site, size_t payload_bytes) {
    return payload_bytes == 0 && kind_short_code(kind) &&
           site < (kind == RECORD_END ? 1 : SHORT_SITE_LIMIT);
}

static inline bool kind_is_async(enum record_kind kind) {
    return kind == RECORD_ASYNC_BEGIN || kind == RECORD_ASYNC_END;
}

static inline size_t kind_id_words(enum record_kind kind) {
    return kind_is_async(kind) ? 2 : kind >= RECORD_LINK_OUT && kind <= RECORD_OBJECT_DELETED;
}

/* A span is one event, counted at its begin. */
static inline bool kind_is_counted(enum record_kind kind) {
    return !((1 << RECORD_END | 1 << RECORD_ARGS | 1 << RECORD_ASYNC_END | 1 << RECORD_ABANDON) >>
                 kind &
             1);
}

static inline bool kind_acts_on_open_span(enum record_kind kind) {
    return (1 << RECORD_END | 1 << RECORD_NEXT | 1 << RECORD_ARGS | 1 << RECORD_LINK_OUT |
            1 << RECORD_LINK_IN | 1 << RECORD_ABANDON) >>
               kind &
           1;
}

/* Sorts async spans' names into 64 classes, by what comes before the first dot. A name that has
 * nothing there may be given all of itself at run time, and is in every class. */
static inline uint64_t async_name_bit(const char *name) {
    size_t length = strcspn(name, ".");
    return length ? (uint64_t)1 << checksum(name, length) % 64 : UINT64_MAX;
}

/* The ETCH_TYPE_ numbers. A value is one word, but a 128-bit number is two, and a string is a word
 * that holds its length and flags, then its bytes. */
enum value_type {
    VALUE_BOOL = 1,
    VALUE_INT = 2,
    VALUE_UINT = 3,
    VALUE_DOUBLE = 4,
    VALUE_POINTER = 5,
    VALUE_STRING = 6,
    VALUE_U128 = 7,
};

#define STRING_IS_CUT ((uint64_t)1 << 32)
#define STRING_IS_NULL ((uint64_t)1 << 33)

/* A list of types has four bits for each value, the last lowest. */
static inline unsigned types_count(uint32_t types) {
    return types ? (35 - (unsigned)__builtin_clz(types)) / 4 : 0;
}

static inline enum value_type types_at(uint32_t types, unsigned count, unsigned index) {
    return (enum value_type)(types >> 4 * (count - 1 - index) & 15);
}

/* The payloads. They are copied in and out, since they may not be aligned. */

struct track_record {
    uint64_t tid;
    uint64_t fiber; /* 0 for the thread itself */
    uint64_t order; /* rises along a sequence and along a fiber, so sequences can be merged by it */
};

/* The most that writers list. */
enum {
    STATE_OUTER_SPANS = 64,
    STATE_INNER_SPANS = 8
};

/* The record's field is the track's depth. The name follows, then the listed spans from the
 * outermost. If not all are listed, the first `outer_count` are the outermost and the rest the
 * innermost. */
struct state_record {
    uint16_t name_bytes;
    uint16_t outer_count;
    uint16_t inner_count;
    uint16_t unused;
};

/* If the site alone does not name the span, a category and a name follow, each with its NUL. */
struct listed_span {
    uint64_t start_ticks;
    uint32_t site;
    uint32_t text_bytes;
};

enum usage_flags {
    USAGE_IS_FIRST = 1 << 0,       /* it does not go on from the one before */
    USAGE_WAIT_IS_UNSURE = 1 << 1, /* a thread that slept may have waited longer than this says */
};

/* What the kernel has counted for the thread so far. The record's field has enum usage_flags. */
struct usage_record {
    uint64_t ticks; /* when it was read, which may be just after the record's own time */
    uint64_t cpu_ns;
    uint64_t cpu_wait_ns;
    uint32_t page_faults;
    uint16_t sleeps;      /* voluntary switches; these three wrap */
    uint16_t preemptions; /* involuntary ones */
};

/* Texts follow, each with its NUL: the category, each value's key, the name, and the file. */
struct description {
    uint32_t types;
    uint32_t line;
};

enum entry_kind {
    ENTRY_SITE = 1,
    ENTRY_CATEGORY = 2, /* the name is its description, and the file its tags */
    ENTRY_COUNTER = 3,  /* the file is its unit */
    /* No texts follow. The description's types are an extension's kind, and its line counts the
     * bytes that follow. */
    ENTRY_EXTENSION = 4,
    /* A frame of sampled stacks: the category is its module, and the key of its one value is its
     * caller's id in decimal, or empty. That value's type is VALUE_BOOL if it is inlined. */
    ENTRY_FRAME = 5,
    ENTRY_LOCATION = 6, /* in a converted trace: where spans of this name begin in the source */
};

/* In a page of names. Entries come in any order, may repeat, and may have gaps between them. */
struct name_entry {
    uint32_t check; /* checksum() of the rest of the entry */
    uint16_t bytes;
    uint16_t kind;
    uint64_t id; /* of a site or a frame, what records call it; of the others, the highest holds */
    struct description description;
};

static inline uint32_t name_entry_check(const struct name_entry *entry) {
    return checksum(&entry->bytes, entry->bytes - sizeof entry->check);
}

#endif
