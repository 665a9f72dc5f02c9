/* Reads a file's packets, unpacks the compressed ones, and hands them on in batches that own their
 * bytes. It touches nothing but the input, so it can run on a core of its own. */
#ifndef ETCH_READ_PERFETTO_PACKETS_FEED_H
#define ETCH_READ_PERFETTO_PACKETS_FEED_H

#include "base/codec.h"
#include "base/input.h"
#include "read/perfetto/packets/stream.h"

enum finding_kind {
    FOUND_PACKET,
    FOUND_DAMAGED_BYTES,
    FOUND_DAMAGED_COMPRESSION,
    FOUND_CUT,
    FOUND_TOO_LARGE, /* nothing follows it */
};

struct finding {
    enum finding_kind kind;
    uint64_t offset; /* in the file, of the packet or the one that it was packed in */
    struct packet packet;
};

/* A zeroed one is ready. */
struct packet_batch {
    VECTOR(struct finding) findings;
    VECTOR(uint8_t) bytes;
    VECTOR(uint8_t) last_bytes; /* of the packet that did not fit in `bytes`, and ends the batch */
};

struct unpacker {
    const struct codec *codec;
    void *state; /* NULL unless a compressed packet is being read */
    struct codec_buffers buffers;
    enum codec_status status;
    struct packet_stream stream;
};

struct feed {
    struct packet_stream file;
    struct unpacker unpacker;
};

void feed_start(struct feed *feed, struct input *input);
/* Replaces what the batch held. Returns whether more may follow. */
bool feed_fill(struct feed *feed, struct packet_batch *batch);
void feed_free(struct feed *feed);
void packet_batch_free(struct packet_batch *batch);

#endif
