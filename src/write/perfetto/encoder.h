/* Builds one protobuf message in memory, with the shortest lengths. A zeroed encoder is empty. */
#ifndef ETCH_WRITE_PERFETTO_ENCODER_H
#define ETCH_WRITE_PERFETTO_ENCODER_H

#include "base/vector.h"
#include "format/perfetto.h"

#include <stdint.h>

struct encoder {
    VECTOR(uint8_t) bytes;
    VECTOR(size_t) open; /* where the content of each open message starts */
};

/* A varint or 64 fixed bits, as the tag says. */
void encode_number(struct encoder *encoder, uint64_t tag, uint64_t value);
void encode_bytes(struct encoder *encoder, uint64_t tag, const void *bytes, size_t length);
/* Opens and closes a nested message. Closing may move its content, so keep nesting shallow. */
void encode_open(struct encoder *encoder, uint64_t tag);
void encode_close(struct encoder *encoder);
void encoder_free(struct encoder *encoder);

#endif
