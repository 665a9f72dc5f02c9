/* Cuts a stream of bytes into packets, and finds the next whole packet after damage.
 * It holds one packet and a block of look-ahead, however long the stream is. */
#ifndef ETCH_READ_PERFETTO_PACKETS_STREAM_H
#define ETCH_READ_PERFETTO_PACKETS_STREAM_H

#include "base/vector.h"
#include "read/perfetto/packets/packet.h"

/* Start with `read` and `source` set, and the rest zero. */
struct packet_stream {
    /* Has room for at least a kilobyte. Returns 0 only at the end. */
    size_t (*read)(void *source, uint8_t *buffer, size_t room);
    void *source;
    uint64_t offset; /* of what packet_stream_next() found last */

    VECTOR(uint8_t) buffer;
    size_t used;            /* how much of the buffer has been passed */
    uint64_t buffer_offset; /* of the buffer's first byte */
    bool has_ended;
};

enum stream_result {
    STREAM_PACKET,
    STREAM_DAMAGE,    /* bytes that are no packet were passed over */
    STREAM_CUT,       /* the stream ends inside a packet */
    STREAM_TOO_LARGE, /* a packet of PACKET_LIMIT_BYTES or more */
    STREAM_END,
};

/* The packet is valid until the next call. */
enum stream_result packet_stream_next(struct packet_stream *stream, struct packet *packet);
void packet_stream_free(struct packet_stream *stream);

/* Is this the start of a stream of packets, damaged or not? */
bool packet_stream_sniff(const uint8_t *head, size_t length);

#endif
