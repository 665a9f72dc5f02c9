/* Walks the fields of a protobuf message in memory. Nothing here reads outside the message. */
#ifndef ETCH_READ_PERFETTO_PACKETS_WIRE_H
#define ETCH_READ_PERFETTO_PACKETS_WIRE_H

#include "base/string_pool.h"
#include "format/perfetto.h"

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* What is left of a message. `at` is NULL for one that is absent. */
struct wire {
    const uint8_t *at;
    const uint8_t *end;
};

struct field {
    uint64_t tag;
    uint64_t value;      /* for WIRE_BYTES, their length */
    const uint8_t *data; /* only for WIRE_BYTES */
};

static inline size_t wire_length(struct wire wire) {
    return (size_t)(wire.end - wire.at);
}

/* After wire_next() fails: was that the message's end, and not damage? */
static inline bool wire_is_finished(struct wire wire) {
    return wire.at == wire.end;
}

/* The number in a word of up to eight varint bytes: neighbours join into pairs, then fours. */
static inline uint64_t wire_join_digits(uint64_t word) {
    word = (word & 0x007f007f007f007f) | (word & 0x7f007f007f007f00) >> 1;
    word = (word & 0x00003fff00003fff) | (word & 0x3fff00003fff0000) >> 2;
    return (word & 0x000000000fffffff) | (word & 0x0fffffff00000000) >> 4;
}

/* Accepts the padded varints that Perfetto writes for lengths. */
static inline bool wire_varint(struct wire *wire, uint64_t *value) {
    if (__builtin_expect(wire->at != wire->end && *wire->at < 0x80, true)) {
        *value = *wire->at++;
        return true;
    }
    if (wire_length(*wire) >= sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, wire->at, sizeof word);
        word = le64toh(word);
        uint64_t last_bytes = ~word & 0x8080808080808080;
        if (last_bytes) {
            *value = wire_join_digits(word & (last_bytes ^ (last_bytes - 1)));
            wire->at += (unsigned)__builtin_ctzll(last_bytes) / 8 + 1;
            return true;
        }
    }
    uint64_t sum = 0;
    for (unsigned shift = 0; shift < 64 && wire->at != wire->end; shift += 7) {
        uint8_t byte = *wire->at++;
        sum |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            *value = sum;
            return true;
        }
    }
    return false;
}

static inline bool wire_fixed(struct wire *wire, size_t bytes, uint64_t *value) {
    if (wire_length(*wire) < bytes) {
        return false;
    }
    uint64_t stored = 0;
    memcpy(&stored, wire->at, bytes);
    *value = le64toh(stored);
    wire->at += bytes;
    return true;
}

/* Reads a tag, and the number that follows it: a value, or the length of some bytes. */
__attribute__((always_inline)) static inline bool wire_field_head(struct wire *wire,
                                                                  struct field *field) {
    if (!wire_varint(wire, &field->tag) || WIRE_NUMBER(field->tag) == 0) {
        return false;
    }
    unsigned type = WIRE_TYPE(field->tag);
    if (type == WIRE_VARINT || type == WIRE_BYTES) {
        return wire_varint(wire, &field->value);
    }
    if (type == WIRE_FIXED64) {
        return wire_fixed(wire, sizeof(uint64_t), &field->value);
    }
    return type == WIRE_FIXED32 && wire_fixed(wire, sizeof(uint32_t), &field->value);
}

/* Fails at the end and at damage, and then leaves `wire` where it was. */
__attribute__((always_inline)) static inline bool wire_next(struct wire *wire,
                                                            struct field *field) {
    struct wire rest = *wire;
    if (rest.at == rest.end || !wire_field_head(&rest, field)) {
        return false;
    }
    field->data = rest.at;
    if (WIRE_TYPE(field->tag) == WIRE_BYTES) {
        if (field->value > wire_length(rest)) {
            return false;
        }
        rest.at += field->value;
    }
    wire->at = rest.at;
    return true;
}

/* Moves to the next field with this tag. */
static inline bool wire_find(struct wire *wire, uint64_t tag, struct field *field) {
    while (wire_next(wire, field)) {
        if (field->tag == tag) {
            return true;
        }
    }
    return false;
}

static inline struct wire field_bytes(const struct field *field) {
    return (struct wire){field->data, field->data + field->value};
}

/* The first number with this tag, or 0. */
static inline uint64_t wire_number(struct wire message, uint64_t tag) {
    struct field field;
    return wire_find(&message, tag, &field) ? field.value : 0;
}

/* The first text or message with this tag, which may be absent. */
static inline struct wire wire_bytes(struct wire message, uint64_t tag) {
    struct field field;
    return wire_find(&message, tag, &field) ? field_bytes(&field) : (struct wire){0};
}

/* Does the message's top level parse? */
static inline bool wire_is_whole(struct wire message) {
    struct field field;
    while (wire_next(&message, &field)) {
    }
    return wire_is_finished(message);
}

static inline string_id wire_intern(struct wire text, struct string_pool *strings) {
    return text.at ? string_intern(strings, (const char *)text.at, wire_length(text)) : 0;
}

#endif
