/* The top level of a packet is checked strictly, since that is how a damaged length shows. */
#include "read/perfetto/packets/packet.h"

#include "base/memory.h"

enum {
    /* No field of a packet repeats, and only one is content. */
    MAX_PACKET_FIELDS = 32,
    LAST_CORE_FIELD_NUMBER = 13,
};

/* Messages that tell of the recording, and not of what happened. */
static const uint64_t bookkeeping_numbers[] = {
    33,  /* trace_config */
    34,  /* ftrace_stats */
    35,  /* trace_stats */
    36,  /* synchronization_marker */
    45,  /* system_info */
    46,  /* trigger */
    48,  /* chrome_benchmark_metadata */
    51,  /* chrome_metadata */
    69,  /* service_event */
    72,  /* extension_descriptor */
    78,  /* ui_state */
    89,  /* trace_uuid */
    90,  /* track_event_range_of_interest */
    109, /* chrome_trigger */
    113, /* clone_snapshot_trigger */
    124, /* trace_provenance */
    126, /* trace_attributes */
    134, /* concurrent_session_event */
};

static bool is_bookkeeping(uint64_t tag) {
    for (size_t i = 0; i < COUNT_OF(bookkeeping_numbers); i++) {
        if (WIRE_NUMBER(tag) == bookkeeping_numbers[i]) {
            return true;
        }
    }
    return false;
}

static bool is_possible_tag(uint64_t tag) {
    uint64_t number = WIRE_NUMBER(tag);
    if (number > LAST_CORE_FIELD_NUMBER) {
        return true;
    }
    bool is_number = number == 3 || number == 8 || number == 10 || number == 13;
    return WIRE_TYPE(tag) == (is_number ? WIRE_VARINT : WIRE_BYTES);
}

static bool take_content(struct packet *packet, const struct field *field) {
    if (packet->content_tag) {
        /* What follows a packet looks like its first field, so this is a length that runs on. */
        if (field->tag == TRACE_PACKET) {
            return false;
        }
        /* As in any oneof, the last wins; but not a field that is newer than this reader. */
        if (field->tag != PACKET_TRACK_EVENT && field->tag != PACKET_TRACK_DESCRIPTOR) {
            return true;
        }
    }
    packet->content_tag = field->tag;
    packet->content = field_bytes(field);
    return true;
}

static inline bool take_field(struct packet *packet, const struct field *field) {
    switch (field->tag) {
    case PACKET_TIMESTAMP:
        packet->timestamp = field->value;
        return true;
    case PACKET_SEQUENCE_ID:
        packet->sequence_id = (uint32_t)field->value;
        return true;
    case PACKET_SEQUENCE_FLAGS:
        packet->clears_state |= (field->value & SEQUENCE_STATE_CLEARED) != 0;
        packet->needs_state = field->value & SEQUENCE_NEEDS_STATE;
        return true;
    case PACKET_TRACK_EVENT:
        return take_content(packet, field);
    case PACKET_INTERNED_DATA:
        packet->interned = field_bytes(field);
        return true;
    case PACKET_STATE_CLEARED:
        packet->clears_state |= field->value != 0;
        return true;
    case PACKET_PREVIOUS_DROPPED:
        packet->follows_loss = field->value;
        return true;
    case PACKET_FIRST_ON_SEQUENCE:
        packet->is_first_on_sequence = field->value;
        return true;
    case PACKET_CLOCK_ID:
        packet->clock_id = (uint32_t)field->value;
        return true;
    case PACKET_DEFAULTS:
        packet->defaults = field_bytes(field);
        return true;
    default:
        if (!is_possible_tag(field->tag)) {
            return false;
        }
        return WIRE_TYPE(field->tag) != WIRE_BYTES || is_bookkeeping(field->tag) ||
               take_content(packet, field);
    }
}

/* Stops at the end of `bytes`, or at a field that is not all there. */
static inline bool take_fields(struct wire *bytes, struct packet *packet) {
    *packet = (struct packet){0};
    struct field field;
    for (unsigned count = 0; wire_next(bytes, &field); count++) {
        if (count == MAX_PACKET_FIELDS || !take_field(packet, &field)) {
            return false;
        }
    }
    return true;
}

bool packet_parse(struct wire bytes, struct packet *packet) {
    return take_fields(&bytes, packet) && wire_is_finished(bytes);
}

bool packet_could_start(struct wire bytes, uint64_t length) {
    const uint8_t *start = bytes.at;
    struct packet packet;
    struct field field;
    if (!take_fields(&bytes, &packet)) {
        return false;
    }
    if (!wire_field_head(&bytes, &field)) {
        return wire_length(bytes) < sizeof(uint64_t);
    }
    return is_possible_tag(field.tag) && field.value <= length - (uint64_t)(bytes.at - start);
}

bool packet_is_convincing(const struct packet *packet) {
    switch (packet->content_tag) {
    case PACKET_TRACK_EVENT:
    case PACKET_TRACK_DESCRIPTOR:
    case PACKET_ZLIB_PACKETS:
    case PACKET_ZSTD_PACKETS:
        return true;
    default:
        return packet->sequence_id != 0;
    }
}
