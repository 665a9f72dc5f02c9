/* An iid means something only on its own sequence, and only until the state is cleared. */
#include "read/perfetto/state/sequence.h"

#include "format/perfetto_system.h"

static void defaults_free(struct sequence_defaults *defaults) {
    VECTOR_FREE(&defaults->extra_uuids);
    VECTOR_FREE(&defaults->extra_double_uuids);
    *defaults = (struct sequence_defaults){0};
}

void sequence_clear_state(struct sequence *sequence) {
    defaults_free(&sequence->defaults);
    for (size_t kind = 0; kind < COUNT_OF(sequence->counted); kind++) {
        VECTOR_FREE(&sequence->counted[kind]);
    }
    map_free(&sequence->interned);
    map_free(&sequence->sum_index);
    VECTOR_FREE(&sequence->locations);
    VECTOR_FREE(&sequence->messages);
    arena_free(&sequence->message_bytes);
    map_free(&sequence->stack_nodes);
    VECTOR_FREE(&sequence->sums);
    sequence->is_from_etch = false;
    sequence->is_state_valid = true;
}

void sequence_free(struct sequence *sequence) {
    sequence_clear_state(sequence);
    VECTOR_FREE(&sequence->clocks.list);
    VECTOR_FREE(&sequence->written_tracks);
}

bool numbers_add(struct numbers *numbers, uint64_t tag, const struct field *field) {
    if (field->tag == tag) {
        VECTOR_PUSH(numbers, field->value);
        return true;
    }
    for (struct wire run = field_bytes(field); !wire_is_finished(run);) {
        uint64_t value = 0;
        if (WIRE_TYPE(tag) == WIRE_VARINT ? !wire_varint(&run, &value)
                                          : !wire_fixed(&run, sizeof value, &value)) {
            return false;
        }
        VECTOR_PUSH(numbers, value);
    }
    return true;
}

bool numbers_collect(struct numbers *numbers, struct wire message, uint64_t tag) {
    numbers->count = 0;
    struct field field;
    while (wire_next(&message, &field)) {
        bool is_item = field.tag == tag || field.tag == WIRE_PACKED(tag);
        if (is_item && !numbers_add(numbers, tag, &field)) {
            return false;
        }
    }
    return wire_is_finished(message);
}

static struct wire keep_message(struct sequence *sequence, struct wire message) {
    size_t length = wire_length(message);
    uint8_t *copy = arena_allocate(&sequence->message_bytes, length + 1);
    memcpy(copy, message.at, length);
    return (struct wire){copy, copy + length};
}

struct wire sequence_message(const struct sequence *sequence, uint64_t tag, uint64_t iid) {
    uint32_t index = sequence_interned(sequence, tag, iid);
    return index == MAP_ABSENT ? (struct wire){0} : sequence->messages.items[index];
}

struct wire sequence_default_message(const struct sequence *sequence, uint64_t tag) {
    return wire_bytes(sequence->defaults.message, tag);
}

static bool parse_event_defaults(struct sequence_defaults *defaults, struct wire bytes) {
    bool is_whole = true;
    struct field field;
    while (wire_next(&bytes, &field)) {
        switch (field.tag) {
        case TRACK_EVENT_TRACK_UUID:
            defaults->track_uuid = field.value;
            break;
        case TRACK_EVENT_EXTRA_UUID:
        case WIRE_PACKED(TRACK_EVENT_EXTRA_UUID):
            is_whole &= numbers_add(&defaults->extra_uuids, TRACK_EVENT_EXTRA_UUID, &field);
            break;
        case TRACK_EVENT_EXTRA_DOUBLE_UUID:
        case WIRE_PACKED(TRACK_EVENT_EXTRA_DOUBLE_UUID):
            is_whole &=
                numbers_add(&defaults->extra_double_uuids, TRACK_EVENT_EXTRA_DOUBLE_UUID, &field);
            break;
        default:
            break;
        }
    }
    return is_whole && wire_is_finished(bytes);
}

bool sequence_set_defaults(struct sequence *sequence, struct wire defaults) {
    defaults_free(&sequence->defaults);
    bool is_of_samples = wire_bytes(defaults, DEFAULTS_PERF_SAMPLE).at ||
                         wire_bytes(defaults, DEFAULTS_STACK_SAMPLE).at;
    if (sequence->keeps_messages && is_of_samples) {
        sequence->defaults.message = keep_message(sequence, defaults);
    }
    bool is_whole = true;
    struct field field;
    while (wire_next(&defaults, &field)) {
        if (field.tag == DEFAULTS_CLOCK_ID) {
            sequence->defaults.clock_id = (uint32_t)field.value;
        } else if (field.tag == DEFAULTS_TRACK_EVENT) {
            is_whole &= parse_event_defaults(&sequence->defaults, field_bytes(&field));
        }
    }
    return is_whole && wire_is_finished(defaults);
}

bool source_location_parse(struct wire bytes, struct string_pool *strings,
                           struct source_location *location) {
    *location = (struct source_location){.line = UNKNOWN};
    struct field field;
    while (wire_next(&bytes, &field)) {
        if (field.tag == LOCATION_FILE) {
            location->file = string_intern(strings, (const char *)field.data, field.value);
        } else if (field.tag == LOCATION_FUNCTION) {
            location->function = string_intern(strings, (const char *)field.data, field.value);
        } else if (field.tag == LOCATION_LINE) {
            location->line = (uint32_t)field.value;
        }
    }
    return wire_is_finished(bytes);
}

static void define_iid(struct sequence *sequence, uint64_t tag, uint64_t iid, uint32_t value) {
    size_t kind = WIRE_NUMBER(tag) - 1;
    if (kind < COUNT_OF(sequence->counted) && iid - 1 <= sequence->counted[kind].count) {
        VECTOR_EXTEND(&sequence->counted[kind], iid);
        sequence->counted[kind].items[iid - 1] = value;
    } else {
        *map_place(&sequence->interned, tag, iid) = value;
    }
}

static bool intern_entry(struct sequence *sequence, const struct field *entry,
                         struct string_pool *strings) {
    struct wire bytes = field_bytes(entry);
    uint64_t iid = 0;
    uint32_t value = 0;
    struct field field;
    while (wire_next(&bytes, &field)) {
        if (field.tag == ENTRY_IID) {
            iid = field.value;
        } else if (field.tag == ENTRY_TEXT) {
            value = string_intern(strings, (const char *)field.data, field.value);
        }
    }
    if (!wire_is_finished(bytes)) {
        return false;
    }
    if (entry->tag == INTERNED_LOCATION) {
        struct source_location location;
        source_location_parse(field_bytes(entry), strings, &location);
        value = (uint32_t)sequence->locations.count;
        VECTOR_PUSH(&sequence->locations, location);
    }
    define_iid(sequence, entry->tag, iid, value);
    return true;
}

static bool intern_message(struct sequence *sequence, const struct field *entry) {
    struct wire message = field_bytes(entry);
    if (!wire_is_whole(message)) {
        return false;
    }
    define_iid(sequence, entry->tag, wire_number(message, ENTRY_IID),
               (uint32_t)sequence->messages.count);
    VECTOR_PUSH(&sequence->messages, keep_message(sequence, message));
    return true;
}

bool sequence_intern(struct sequence *sequence, struct wire interned, struct string_pool *strings,
                     bool wants_args) {
    bool is_whole = true;
    struct field field;
    while (wire_next(&interned, &field)) {
        switch (field.tag) {
        case INTERNED_CATEGORY:
        case INTERNED_EVENT_NAME:
        /* Metadata events always need their values. */
        case INTERNED_ANNOTATION_NAME:
        case INTERNED_ANNOTATION_STRING:
        case INTERNED_TYPE_NAME:
            is_whole &= intern_entry(sequence, &field, strings);
            break;
        case INTERNED_LOCATION:
        case INTERNED_LOG_BODY:
            is_whole &= !wants_args || intern_entry(sequence, &field, strings);
            break;
        case INTERNED_FUNCTION_NAME:
        case INTERNED_MAPPING_PATH:
        case INTERNED_SOURCE_PATH:
            is_whole &= !sequence->keeps_messages || intern_entry(sequence, &field, strings);
            break;
        case INTERNED_FRAME:
        case INTERNED_CALLSTACK:
        case INTERNED_MAPPING:
        case INTERNED_TASK_CONTEXT:
        case INTERNED_TIMEBASE:
            is_whole &= !sequence->keeps_messages || intern_message(sequence, &field);
            break;
        default:
            break;
        }
    }
    return is_whole && wire_is_finished(interned);
}

void sequence_find_sum(struct sequence *sequence, uint64_t uuid) {
    uint32_t *index = map_place(&sequence->sum_index, uuid, 0);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)sequence->sums.count;
        VECTOR_PUSH(&sequence->sums, (struct counter_sum){.uuid = uuid});
    }
    sequence->latest_sum = *index;
}
