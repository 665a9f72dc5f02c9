/* What chunks and pages of names hold. Everything is a whole number of 8-byte words. */
#ifndef ETCH_FORMAT_RECORDS_H
#define ETCH_FORMAT_RECORDS_H

#include "format/layout.h"

#include <stdbool.h>

/* The first 13 are the ETCH_KIND_ numbers of compiled trace points. */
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
    RECORD_META = 15,    /* the site field is an enum meta_kind; unknown ones are skipped */
};

enum meta_kind {
    META_TIME = 1,  /* the ticks field is the high half of later records' ticks */
    META_TRACK = 2, /* struct track_record: whose the following records are */
    META_STATE = 3, /* struct state_record: that track's name and open spans */
    META_THREAD_EXIT = 4,
    /* These three qualify the next record that is not meta. */
    META_LEVEL = 5,       /* the ticks field counts the open spans inside the one that is meant */
    META_CPU_TIME = 6,    /* a word: the track's CPU clock, in ns */
    META_DESCRIPTION = 7, /* a description, in place of the site's or to extend its name */
};

/* The first word of a record. */
struct record_header {
    uint32_t head;  /* site << 14 | length in words << 4 | kind */
    uint32_t ticks; /* the low half */
};

enum {
    RECORD_SITE_LIMIT = 1 << 18,
    RECORD_MOST_VALUES = 8
};

static inline uint32_t head_of(unsigned kind, size_t bytes, uint32_t site) {
    return site << 14 | (uint32_t)(bytes / WORD_BYTES) << 4 | kind;
}

static inline enum record_kind head_kind(uint32_t head) {
    return (enum record_kind)(head & 15);
}

static inline size_t head_bytes(uint32_t head) {
    return (size_t)(head >> 4 & 1023) * WORD_BYTES;
}

static inline uint32_t head_site(uint32_t head) {
    return head >> 14;
}

static inline size_t kind_id_words(enum record_kind kind) {
    if (kind == RECORD_ASYNC_BEGIN || kind == RECORD_ASYNC_END) {
        return 2;
    }
    return kind >= RECORD_LINK_OUT && kind <= RECORD_OBJECT_DELETED;
}

/* A span is one event, counted at its begin. */
static inline bool kind_is_counted(enum record_kind kind) {
    return kind != RECORD_END && kind != RECORD_ARGS && kind != RECORD_ASYNC_END &&
           kind < RECORD_ABANDON;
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

struct track_record {
    struct record_header header;
    uint64_t tid;
    uint64_t fiber; /* 0 for the thread itself */
    uint64_t order; /* rises along a lane and along a fiber, so lanes can be merged by it */
};

/* The most that writers list. */
enum {
    STATE_OUTER_SPANS = 64,
    STATE_INNER_SPANS = 8
};

/* The name follows, then the listed spans from the outermost. If not all are listed, the first
 * `outer_count` are the outermost and the rest the innermost. */
struct state_record {
    struct record_header header; /* the ticks field is the track's depth */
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

/* Texts follow, each with its NUL: the category, each value's key, the name, and the file. */
struct description {
    uint32_t types;
    uint32_t line;
};

enum entry_kind {
    ENTRY_SITE = 1,
    ENTRY_CATEGORY = 2, /* the name is its description, and the file its tags */
    ENTRY_COUNTER = 3,  /* the file is its unit */
};

/* In a page of names. Entries come in any order, may repeat, and may have gaps between them. */
struct name_entry {
    uint32_t check; /* checksum() of the rest of the entry */
    uint16_t bytes;
    uint16_t kind;
    uint64_t id; /* of a site, what records call it; of the others, the highest holds */
    struct description description;
};

static inline uint32_t name_entry_check(const struct name_entry *entry) {
    return checksum(&entry->bytes, entry->bytes - sizeof entry->check);
}

#endif
