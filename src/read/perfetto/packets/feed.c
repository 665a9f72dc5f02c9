#include "read/perfetto/packets/feed.h"

enum {
    BATCH_BYTES = 128 << 10,
    BATCH_FINDINGS = 4096
};

static size_t read_input(void *input, uint8_t *buffer, size_t room) {
    return input_read(input, buffer, room);
}

void feed_start(struct feed *feed, struct input *input) {
    *feed = (struct feed){.file = {.read = read_input, .source = input}};
}

static size_t unpack(void *source, uint8_t *buffer, size_t room) {
    struct unpacker *unpacker = source;
    unpacker->buffers.to = buffer;
    unpacker->buffers.to_end = buffer + room;
    while (unpacker->status == CODEC_MORE && unpacker->buffers.to == buffer) {
        unpacker->status = unpacker->codec->step(unpacker->state, &unpacker->buffers);
    }
    return (size_t)(unpacker->buffers.to - buffer);
}

static bool is_packed(const struct packet *packet) {
    return packet->content_tag == PACKET_ZLIB_PACKETS || packet->content_tag == PACKET_ZSTD_PACKETS;
}

/* The packet's bytes stay valid, since the file's stream rests until the unpacker is closed. */
static bool unpacker_open(struct unpacker *unpacker, const struct packet *packed) {
    struct wire bytes = packed->content;
    *unpacker = (struct unpacker){
        .codec = packed->content_tag == PACKET_ZLIB_PACKETS
                     ? codec_for_zlib()
                     : codec_for_content(bytes.at, wire_length(bytes)),
        .buffers = {.from = bytes.at, .from_end = bytes.end, .is_last = true},
        .stream = {.read = unpack, .source = unpacker},
    };
    unpacker->state = unpacker->codec ? unpacker->codec->open() : NULL;
    return unpacker->state != NULL;
}

static void unpacker_close(struct unpacker *unpacker) {
    packet_stream_free(&unpacker->stream);
    unpacker->codec->close(unpacker->state);
    unpacker->state = NULL;
}

static enum finding_kind kind_of_result(enum stream_result result, bool is_file) {
    switch (result) {
    case STREAM_PACKET:
        return FOUND_PACKET;
    case STREAM_TOO_LARGE:
        return FOUND_TOO_LARGE;
    default:
        return result == STREAM_CUT && is_file ? FOUND_CUT : FOUND_DAMAGED_BYTES;
    }
}

/* Fails at the end of the compressed packet. Packets do not nest further: one that is packed twice
 * is handed on, to be skipped as content of another kind. */
static bool find_in_packed(struct unpacker *unpacker, struct finding *finding) {
    enum stream_result result = packet_stream_next(&unpacker->stream, &finding->packet);
    if (result != STREAM_END) {
        finding->kind = kind_of_result(result, false);
        return true;
    }
    unpacker_close(unpacker);
    finding->kind = FOUND_DAMAGED_COMPRESSION;
    return unpacker->status != CODEC_DONE;
}

/* Fails at the end of the file. */
static bool find_next(struct feed *feed, struct finding *finding) {
    while (!feed->unpacker.state || !find_in_packed(&feed->unpacker, finding)) {
        enum stream_result result = packet_stream_next(&feed->file, &finding->packet);
        if (result != STREAM_PACKET || !is_packed(&finding->packet)) {
            finding->kind = kind_of_result(result, true);
            return result != STREAM_END;
        }
        if (!unpacker_open(&feed->unpacker, &finding->packet)) {
            finding->kind = FOUND_DAMAGED_COMPRESSION;
            return true;
        }
    }
    return true;
}

/* Returns the end of the copy. */
static inline uint8_t *move_wire(struct wire *wire, uint8_t *to) {
    if (!wire->at) {
        return to;
    }
    size_t length = wire_length(*wire);
    *wire = (struct wire){memcpy(to, wire->at, length), to + length};
    return to + length;
}

/* Makes the packet outlive its stream's buffer. Returns whether the batch has room for more. */
static bool keep_packet(struct packet_batch *batch, struct packet *packet) {
    size_t length = wire_length(packet->content) + wire_length(packet->interned) +
                    wire_length(packet->defaults);
    bool fits = batch->bytes.count + length <= BATCH_BYTES;
    uint8_t *to = batch->bytes.items + batch->bytes.count;
    if (fits) {
        batch->bytes.count += length;
    } else {
        VECTOR_RESERVE(&batch->last_bytes, length);
        to = batch->last_bytes.items;
    }
    to = move_wire(&packet->content, to);
    to = move_wire(&packet->interned, to);
    move_wire(&packet->defaults, to);
    return fits;
}

bool feed_fill(struct feed *feed, struct packet_batch *batch) {
    VECTOR_RESERVE(&batch->findings, BATCH_FINDINGS);
    VECTOR_RESERVE(&batch->bytes, BATCH_BYTES);
    VECTOR_FREE(&batch->last_bytes);
    batch->findings.count = 0;
    batch->bytes.count = 0;
    for (bool has_room = true; has_room && batch->findings.count < BATCH_FINDINGS;) {
        struct finding *finding = &batch->findings.items[batch->findings.count];
        if (!find_next(feed, finding)) {
            return false;
        }
        finding->offset = feed->file.offset;
        batch->findings.count++;
        if (finding->kind == FOUND_TOO_LARGE) {
            return false;
        }
        has_room = finding->kind != FOUND_PACKET || keep_packet(batch, &finding->packet);
    }
    return true;
}

void feed_free(struct feed *feed) {
    if (feed->unpacker.state) {
        unpacker_close(&feed->unpacker);
    }
    packet_stream_free(&feed->file);
}

void packet_batch_free(struct packet_batch *batch) {
    VECTOR_FREE(&batch->findings);
    VECTOR_FREE(&batch->bytes);
    VECTOR_FREE(&batch->last_bytes);
}
