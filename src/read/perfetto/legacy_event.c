/* Decodes a LegacyEvent: the part of a TrackEvent that carries a phase of Chrome JSON. */
#include "read/perfetto/decoder.h"

static void take_legacy_field(struct decoder *decoder, const struct sequence *sequence,
                              const struct field *field, struct decoded_event *decoded) {
    struct event *event = &decoded->event;
    struct legacy_parts *legacy = &decoded->legacy;
    switch (field->tag) {
    case LEGACY_PHASE:
        decoded->phase = field->value <= 'z' ? field->value : 0;
        break;
    case LEGACY_NAME_IID:
        event->name = decoder_interned_text(decoder, sequence, INTERNED_EVENT_NAME, field->value);
        break;
    case LEGACY_DURATION_US:
        event->duration_ns = multiply_saturating((int64_t)field->value, NS_PER_US);
        break;
    case LEGACY_UNSCOPED_ID:
    case LEGACY_LOCAL_ID:
    case LEGACY_GLOBAL_ID:
        legacy->has_id = true;
        legacy->is_id_unscoped = field->tag == LEGACY_UNSCOPED_ID;
        event->id.value = field->value;
        event->id.is_global = field->tag != LEGACY_LOCAL_ID;
        break;
    case LEGACY_ID_SCOPE:
        event->id.scope = decoder_text(decoder, field);
        break;
    case LEGACY_BIND_TO_ENCLOSING:
        legacy->binds_to_enclosing = field->value;
        break;
    case LEGACY_INSTANT_SCOPE:
        event->flags |= field->value == INSTANT_SCOPE_GLOBAL ? EVENT_GLOBAL : 0;
        event->flags |= field->value == INSTANT_SCOPE_PROCESS ? EVENT_PROCESS_WIDE : 0;
        break;
    case LEGACY_PID:
        legacy->has_pid = true;
        legacy->pid = (int32_t)field->value;
        break;
    case LEGACY_TID:
        legacy->has_tid = true;
        legacy->tid = (int32_t)field->value;
        break;
    default:
        break;
    }
}

bool legacy_event_read(struct decoder *decoder, const struct sequence *sequence, struct wire bytes,
                       struct decoded_event *decoded) {
    int64_t cpu_used_ns = UNKNOWN;
    uint64_t bind_id = 0;
    uint64_t direction = 0;
    struct field field;
    while (wire_next(&bytes, &field)) {
        if (field.tag == LEGACY_CPU_DURATION_US) {
            cpu_used_ns = multiply_saturating((int64_t)field.value, NS_PER_US);
        } else if (field.tag == LEGACY_BIND_ID) {
            bind_id = field.value;
        } else if (field.tag == LEGACY_FLOW_DIRECTION) {
            direction = field.value;
        } else {
            take_legacy_field(decoder, sequence, &field, decoded);
        }
    }
    if (decoded->phase == 'X') {
        decoded->event.cpu_ns = cpu_used_ns;
    }
    if (direction == FLOW_DIRECTION_BOTH) {
        decoder_add_link(decoder, bind_id, LINK_STEP);
    } else if (direction == FLOW_DIRECTION_IN || direction == FLOW_DIRECTION_OUT) {
        decoder_add_link(decoder, bind_id, direction == FLOW_DIRECTION_IN ? LINK_IN : LINK_OUT);
    }
    return wire_is_finished(bytes);
}
