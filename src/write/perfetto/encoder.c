/* A nested message gets one byte for its length, which is enough for most. */
#include "write/perfetto/encoder.h"

#include <endian.h>
#include <string.h>

static size_t put_varint(uint8_t *to, uint64_t value) {
    size_t length = 0;
    for (; value >= 0x80; value >>= 7) {
        to[length++] = (uint8_t)(value | 0x80);
    }
    to[length++] = (uint8_t)value;
    return length;
}

void encode_number(struct encoder *encoder, uint64_t tag, uint64_t value) {
    VECTOR_RESERVE(&encoder->bytes, encoder->bytes.count + 2 * WIRE_MAX_VARINT_BYTES);
    uint8_t *to = encoder->bytes.items + encoder->bytes.count;
    to += put_varint(to, tag);
    if (WIRE_TYPE(tag) == WIRE_FIXED64) {
        uint64_t stored = htole64(value);
        to = mempcpy(to, &stored, sizeof stored);
    } else {
        to += put_varint(to, value);
    }
    encoder->bytes.count = (size_t)(to - encoder->bytes.items);
}

void encode_bytes(struct encoder *encoder, uint64_t tag, const void *bytes, size_t length) {
    encode_number(encoder, tag, length);
    VECTOR_APPEND(&encoder->bytes, bytes, length);
}

void encode_open(struct encoder *encoder, uint64_t tag) {
    encode_number(encoder, tag, 0);
    VECTOR_PUSH(&encoder->open, encoder->bytes.count);
}

void encode_close(struct encoder *encoder) {
    size_t start = encoder->open.items[--encoder->open.count];
    size_t length = encoder->bytes.count - start;
    if (length < 0x80) {
        encoder->bytes.items[start - 1] = (uint8_t)length;
        return;
    }
    uint8_t varint[WIRE_MAX_VARINT_BYTES];
    size_t extra = put_varint(varint, length) - 1;
    VECTOR_EXTEND(&encoder->bytes, encoder->bytes.count + extra);
    uint8_t *content = encoder->bytes.items + start;
    memmove(content + extra, content, length);
    memcpy(content - 1, varint, extra + 1);
}

void encoder_free(struct encoder *encoder) {
    VECTOR_FREE(&encoder->bytes);
    VECTOR_FREE(&encoder->open);
}
