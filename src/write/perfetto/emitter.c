/* Packets, events and interning. A string's iid is its id in the pool. */
#include "write/perfetto/emitter.h"

#include <inttypes.h>
#include <string.h>

uint64_t emitter_track_uuid(const struct emitter *emitter, track_id track) {
    return emitter->salt + track;
}

uint64_t emitter_process_uuid(const struct emitter *emitter, process_id process) {
    return emitter->salt + emitter->catalog->tracks.count + process;
}

uint64_t emitter_notes_uuid(const struct emitter *emitter) {
    return emitter_process_uuid(emitter, (process_id)emitter->catalog->processes.count);
}

uint64_t emitter_subtrack_uuid(const struct emitter *emitter, uint32_t subtrack) {
    return emitter_notes_uuid(emitter) + subtrack;
}

uint64_t emitter_span_uuid(const struct emitter *emitter, uint32_t span) {
    uint32_t subtrack = subtrack_of(&emitter->subtracks, span);
    return subtrack ? emitter_subtrack_uuid(emitter, subtrack)
                    : emitter_track_uuid(emitter, emitter->trace->spans.track[span]);
}

void emit_packet_open(struct emitter *emitter) {
    emitter->packet.bytes.count = 0;
    encode_open(&emitter->packet, TRACE_PACKET);
}

void emit_timed_packet_open(struct emitter *emitter, int64_t time_ns) {
    emit_packet_open(emitter);
    encode_number(&emitter->packet, PACKET_TIMESTAMP, (uint64_t)(time_ns + emitter->shift_ns));
}

void emit_packet_close(struct emitter *emitter, uint64_t sequence_flags) {
    struct encoder *packet = &emitter->packet;
    struct encoder *interned = &emitter->interned;
    if (interned->bytes.count > 0) {
        encode_bytes(packet, PACKET_INTERNED_DATA, interned->bytes.items, interned->bytes.count);
        interned->bytes.count = 0;
    }
    /* Sequence 1 is the tracing service's. Clearing the state makes any other safe to use again. */
    encode_number(packet, PACKET_SEQUENCE_ID, 2 + emitter->salt % 126);
    if (sequence_flags) {
        encode_number(packet, PACKET_SEQUENCE_FLAGS, sequence_flags);
    }
    encode_close(packet);
    if (packet->bytes.count >= PACKET_LIMIT_BYTES) {
        emitter->is_too_large = true;
    } else {
        output_write(emitter->output, packet->bytes.items, packet->bytes.count);
    }
}

void emit_event_open(struct emitter *emitter, uint64_t uuid, int64_t time_ns) {
    emit_timed_packet_open(emitter, time_ns);
    encode_open(&emitter->packet, PACKET_TRACK_EVENT);
    if (uuid) {
        encode_number(&emitter->packet, TRACK_EVENT_TRACK_UUID, uuid);
    }
}

void emit_event_close(struct emitter *emitter) {
    encode_close(&emitter->packet);
    emit_packet_close(emitter, SEQUENCE_NEEDS_STATE);
}

void emit_string(struct emitter *emitter, uint64_t tag, string_id text) {
    const struct string_pool *strings = &emitter->catalog->strings;
    encode_bytes(&emitter->packet, tag, string_text(strings, text), string_length(strings, text));
}

static void define_text(struct emitter *emitter, uint64_t interned_tag, uint64_t iid,
                        const char *text, size_t length) {
    encode_open(&emitter->interned, interned_tag);
    encode_number(&emitter->interned, ENTRY_IID, iid);
    encode_bytes(&emitter->interned, ENTRY_TEXT, text, length);
    encode_close(&emitter->interned);
}

void emit_definition(struct emitter *emitter, uint64_t interned_tag, string_id text) {
    uint32_t kind = 1U << WIRE_NUMBER(interned_tag);
    if (text && !(emitter->interned_kinds[text] & kind)) {
        const struct string_pool *strings = &emitter->catalog->strings;
        emitter->interned_kinds[text] |= kind;
        define_text(emitter, interned_tag, text, string_text(strings, text),
                    string_length(strings, text));
    }
}

void emit_interned(struct emitter *emitter, uint64_t tag, uint64_t interned_tag, string_id text) {
    if (text) {
        emit_definition(emitter, interned_tag, text);
        encode_number(&emitter->packet, tag, text);
    }
}

void emit_literal(struct emitter *emitter, uint64_t tag, uint64_t interned_tag, const char *text) {
    uint32_t *iid = map_place(&emitter->literal_iids, (uintptr_t)text, interned_tag);
    if (*iid == MAP_ABSENT) {
        *iid = (uint32_t)(string_count(&emitter->catalog->strings) + emitter->literal_iids.count);
        define_text(emitter, interned_tag, *iid, text, strlen(text));
    }
    encode_number(&emitter->packet, tag, *iid);
}

void emit_label(struct emitter *emitter, string_id category, string_id name) {
    emit_interned(emitter, TRACK_EVENT_CATEGORY_IID, INTERNED_CATEGORY, category);
    emit_interned(emitter, TRACK_EVENT_NAME_IID, INTERNED_EVENT_NAME, name);
}

void emit_legacy_open(struct emitter *emitter, char phase) {
    encode_open(&emitter->packet, TRACK_EVENT_LEGACY);
    encode_number(&emitter->packet, LEGACY_PHASE, (uint64_t)phase);
}

void emit_legacy_id(struct emitter *emitter, const struct event_id *id, uint64_t variant) {
    struct text *scope = &emitter->scratch;
    scope->count = 0;
    text_add(scope, catalog_text(emitter->catalog, id->scope));
    /* An id must be a number, so one that is text becomes part of the scope. */
    if (id->is_text) {
        text_format(scope, ":%s", catalog_text(emitter->catalog, (string_id)id->value));
    }
    if (variant) {
        text_format(scope, "#%" PRIu64, variant);
    }
    encode_number(&emitter->packet, id->is_global ? LEGACY_GLOBAL_ID : LEGACY_LOCAL_ID,
                  id->is_text ? 0 : id->value);
    if (scope->count > 0) {
        encode_bytes(&emitter->packet, LEGACY_ID_SCOPE, scope->items, scope->count);
    }
}

void emit_note_open(struct emitter *emitter, const char *name, uint64_t uuid, int64_t time_ns) {
    emit_event_open(emitter, uuid, time_ns);
    emit_literal(emitter, TRACK_EVENT_NAME_IID, INTERNED_EVENT_NAME, name);
    emit_legacy_open(emitter, 'M');
    encode_close(&emitter->packet);
}

void emit_note(struct emitter *emitter, const char *name, uint64_t uuid) {
    emit_note_open(emitter, name, uuid, trace_start_ns(emitter->trace));
    emit_event_close(emitter);
}
