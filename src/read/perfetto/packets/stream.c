/* Protobuf has no marks to find one's place by, so after damage every byte is tried as the start of
 * a run of good packets. Each try takes constant time. */
#include "read/perfetto/packets/stream.h"

#include "base/text.h"

enum {
    BLOCK_BYTES = 256 << 10,
    FRAME_HEAD_BYTES = 1 + WIRE_MAX_VARINT_BYTES,
    /* A run is looked for within this much: more than Perfetto puts in a compressed packet. */
    SEARCH_BYTES = 2 << 20,
    RESUME_RUN_PACKETS = 2,
    SNIFF_RUN_PACKETS = 8,
};

static inline struct wire stream_rest(const struct packet_stream *stream) {
    return (struct wire){stream->buffer.items + stream->used,
                         stream->buffer.items + stream->buffer.count};
}

/* The buffer grows only as bytes arrive, so a damaged length cannot claim memory. */
static void stream_refill(struct packet_stream *stream, size_t wanted) {
    VECTOR_RESERVE(&stream->buffer, BLOCK_BYTES);
    size_t kept = stream->buffer.count - stream->used;
    /* Never move more than was passed, or a search would move the same bytes again and again. */
    if (stream->used >= kept) {
        memmove(stream->buffer.items, stream->buffer.items + stream->used, kept);
        stream->buffer_offset += stream->used;
        stream->buffer.count = kept;
        stream->used = 0;
    }
    while (!stream->has_ended && stream->buffer.count - stream->used < wanted) {
        VECTOR_RESERVE(&stream->buffer, stream->buffer.count + BLOCK_BYTES);
        size_t length =
            stream->read(stream->source, stream->buffer.items + stream->buffer.count, BLOCK_BYTES);
        stream->buffer.count += length;
        stream->has_ended = length == 0;
    }
}

/* What has not been passed yet: at least `wanted` bytes, unless the stream ends first. */
static inline struct wire stream_peek(struct packet_stream *stream, size_t wanted) {
    if (stream->buffer.count - stream->used < wanted && !stream->has_ended) {
        stream_refill(stream, wanted);
    }
    return stream_rest(stream);
}

static inline bool take_frame_head(struct wire *bytes, uint64_t *length) {
    return bytes->at != bytes->end && *bytes->at++ == TRACE_PACKET && wire_varint(bytes, length);
}

static inline bool take_packet(struct wire *bytes, struct packet *packet) {
    struct wire rest = *bytes;
    uint64_t length;
    if (!take_frame_head(&rest, &length) || length > wire_length(rest) ||
        !packet_parse((struct wire){rest.at, rest.at + length}, packet)) {
        return false;
    }
    bytes->at = rest.at + length;
    return true;
}

/* Do the bytes start with a packet whose end lies beyond them? */
static bool starts_unfinished_packet(struct wire bytes, uint64_t *length) {
    return take_frame_head(&bytes, length) && *length > wire_length(bytes) &&
           packet_could_start(bytes, *length);
}

/* Passes up to `most` convincing packets, and counts them. */
static unsigned take_run(struct wire *bytes, unsigned most) {
    unsigned count = 0;
    struct wire rest = *bytes;
    struct packet packet;
    while (count < most && take_packet(&rest, &packet) && packet_is_convincing(&packet)) {
        *bytes = rest;
        count++;
    }
    return count;
}

static bool is_place_to_resume(struct wire bytes) {
    unsigned count = take_run(&bytes, RESUME_RUN_PACKETS);
    uint64_t length;
    return count == RESUME_RUN_PACKETS ||
           (count > 0 && (wire_is_finished(bytes) || starts_unfinished_packet(bytes, &length)));
}

/* Moves to the next place to resume. Fails if that is the end. */
static bool stream_search(struct packet_stream *stream) {
    for (stream->used++;; stream->used++) {
        struct wire rest = stream_peek(stream, SEARCH_BYTES);
        if (wire_is_finished(rest)) {
            return false;
        }
        if (*rest.at == TRACE_PACKET && is_place_to_resume(rest)) {
            return true;
        }
    }
}

/* For when the buffer does not start with a whole packet. */
static enum stream_result stream_next_slowly(struct packet_stream *stream, struct packet *packet) {
    struct wire rest = stream_peek(stream, BLOCK_BYTES);
    if (wire_is_finished(rest)) {
        return STREAM_END;
    }
    uint64_t length = 0;
    if (starts_unfinished_packet(rest, &length)) {
        rest = stream_peek(stream, FRAME_HEAD_BYTES + (length < PACKET_LIMIT_BYTES ? length : 0));
    }
    if (take_packet(&rest, packet)) {
        stream->used = (size_t)(rest.at - stream->buffer.items);
        return STREAM_PACKET;
    }
    bool is_unfinished = starts_unfinished_packet(rest, &length);
    /* A length that is damaged seldom agrees with the lengths inside the packet. */
    if (is_unfinished && length >= PACKET_LIMIT_BYTES && wire_length(rest) >= BLOCK_BYTES) {
        return STREAM_TOO_LARGE;
    }
    is_unfinished |= *rest.at == TRACE_PACKET && wire_length(rest) < FRAME_HEAD_BYTES;
    return !stream_search(stream) && is_unfinished ? STREAM_CUT : STREAM_DAMAGE;
}

enum stream_result packet_stream_next(struct packet_stream *stream, struct packet *packet) {
    stream->offset = stream->buffer_offset + stream->used;
    struct wire rest = stream_peek(stream, 1);
    if (!take_packet(&rest, packet)) {
        return stream_next_slowly(stream, packet);
    }
    stream->used = (size_t)(rest.at - stream->buffer.items);
    return STREAM_PACKET;
}

void packet_stream_free(struct packet_stream *stream) {
    VECTOR_FREE(&stream->buffer);
}

/* A packet starts with the byte that is also a newline, so text must be ruled out. */
static bool is_text(struct wire bytes) {
    while (!wire_is_finished(bytes)) {
        uint32_t code_point;
        size_t length = utf8_decode((const char *)bytes.at, wire_length(bytes), &code_point);
        if (length == 0) {
            /* The head may end inside a character. */
            return wire_length(bytes) < sizeof code_point;
        }
        if (code_point < '\t') {
            return false;
        }
        bytes.at += length;
    }
    return true;
}

static bool starts_with_packets(struct wire bytes) {
    struct packet packet;
    unsigned count = 0;
    for (; count < SNIFF_RUN_PACKETS && take_packet(&bytes, &packet); count++) {
        if (packet_is_convincing(&packet)) {
            return true;
        }
    }
    uint64_t length;
    if (count == SNIFF_RUN_PACKETS || wire_is_finished(bytes)) {
        return true;
    }
    /* A first packet that is not all there counts only if it is too long for the head. */
    return starts_unfinished_packet(bytes, &length) && (count > 0 || length > UINT16_MAX / 2);
}

bool packet_stream_sniff(const uint8_t *head, size_t length) {
    struct wire bytes = {head, head + length};
    if (starts_with_packets(bytes) && !is_text(bytes)) {
        return true;
    }
    while ((bytes.at = memchr(bytes.at, TRACE_PACKET, wire_length(bytes)))) {
        struct wire run = bytes;
        if (take_run(&run, SNIFF_RUN_PACKETS) == SNIFF_RUN_PACKETS) {
            return !is_text((struct wire){bytes.at, run.at});
        }
        bytes.at++;
    }
    return false;
}
