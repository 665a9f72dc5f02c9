/* The members of an event that etch reads, and how their keys are recognised. */
#ifndef ETCH_READ_CHROME_JSON_FIELDS_H
#define ETCH_READ_CHROME_JSON_FIELDS_H

#include "base/json_scanner.h"

enum field {
    FIELD_PHASE,
    FIELD_NAME,
    FIELD_CATEGORY,
    FIELD_PID,
    FIELD_TID,
    FIELD_TIME,
    FIELD_DURATION,
    FIELD_CPU_TIME,
    FIELD_CPU_DURATION,
    FIELD_ARGS,
    FIELD_ID,
    FIELD_ID2,
    FIELD_ID_SCOPE,
    FIELD_INSTANT_SCOPE,
    FIELD_BINDING_POINT,
    FIELD_BIND_ID,
    FIELD_FLOW_IN,
    FIELD_FLOW_OUT,
    FIELD_TRACK,
    FIELD_LINKS,
    FIELD_REACH,
    FIELD_ECHO,
    FIELD_TRUE_PHASE,
    FIELD_TRUE_INSTANT_SCOPE,
    FIELD_TRUE_ID,
    FIELD_EVENT_LIST, /* shows that the object is no event, but the wrapper around them */
    FIELD_UNKNOWN
};

enum {
    FIELD_SLOT_BITS = 7
};

/* A hash table of the keys that fit in a word. */
struct field_index {
    struct field_slot {
        uint64_t word; /* 0 in a free slot */
        enum field field;
    } slots[1 << FIELD_SLOT_BITS];
};

void field_index_build(struct field_index *index);
enum field field_for_unusual_key(const char *text, struct json_token key);

static inline size_t field_first_slot(uint64_t word) {
    return word * 0x9e3779b97f4a7c15U >> (64 - FIELD_SLOT_BITS);
}

/* `text` is that of a prepared json_buffer. */
static inline enum field field_for_key(const struct field_index *index, const char *text,
                                       struct json_token key) {
    if (key.length >= sizeof(uint64_t) || key.kind != JSON_STRING) {
        return field_for_unusual_key(text, key);
    }
    uint64_t word = json_load_word(text + key.start) & (((uint64_t)1 << 8 * key.length) - 1);
    for (size_t slot = field_first_slot(word);; slot = (slot + 1) % COUNT_OF(index->slots)) {
        if (index->slots[slot].word == word || index->slots[slot].word == 0) {
            return index->slots[slot].field;
        }
    }
}

#endif
