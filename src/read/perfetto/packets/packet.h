/* A TracePacket taken apart, one level deep. It points into the bytes that it came from. */
#ifndef ETCH_READ_PERFETTO_PACKETS_PACKET_H
#define ETCH_READ_PERFETTO_PACKETS_PACKET_H

#include "read/perfetto/packets/wire.h"

struct packet {
    uint64_t timestamp;
    uint32_t clock_id; /* 0 if the packet does not say */
    uint32_t sequence_id;
    bool clears_state;
    bool needs_state;
    bool follows_loss;
    bool is_first_on_sequence;
    uint64_t content_tag; /* what the packet is for; 0 if it has only bookkeeping */
    struct wire content;
    struct wire interned;
    struct wire defaults;
};

/* Fails if the bytes cannot be a packet. Takes constant time, so it may be tried at every byte. */
bool packet_parse(struct wire bytes, struct packet *packet);
/* Could these be the first bytes of a packet of this length? */
bool packet_could_start(struct wire bytes, uint64_t length);
/* Has it something that bytes are unlikely to have by chance? */
bool packet_is_convincing(const struct packet *packet);

#endif
