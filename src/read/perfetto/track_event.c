/* Decodes a TrackEvent: looks up what it interned, applies its sequence's defaults, and takes the
 * counter samples that ride on it. */
#include "read/perfetto/decoder.h"

enum {
    /* Every level of nesting takes two bytes, so a shorter annotation cannot pass the limit. */
    DEEP_ANNOTATION_BYTES = 2 * (ANNOTATION_DEPTH_LIMIT - 1),
};

/* What is needed only while one event is decoded. */
struct event_fields {
    uint64_t type;
    bool has_track_uuid;
    uint64_t track_uuid;
    struct field counter_value;
    struct wire legacy;
    bool has_joined_categories; /* they are in decoder->scratch */
};

static bool add_flows(struct decoder *decoder, const struct field *field, uint64_t tag,
                      enum link_role role) {
    decoder->numbers.count = 0;
    bool is_whole = numbers_add(&decoder->numbers, tag, field);
    for (size_t i = 0; i < decoder->numbers.count; i++) {
        decoder_add_link(decoder, decoder->numbers.items[i], role);
    }
    return is_whole;
}

/* Several categories make a group, "a,b". */
static void join_category(struct decoder *decoder, struct event_fields *fields, string_id first,
                          string_id category) {
    const struct string_pool *strings = decoder->strings;
    struct text *group = &decoder->scratch;
    if (!fields->has_joined_categories) {
        fields->has_joined_categories = true;
        group->count = 0;
        text_append(group, string_text(strings, first), string_length(strings, first));
    }
    text_append(group, ",", 1);
    text_append(group, string_text(strings, category), string_length(strings, category));
}

static inline void add_category(struct decoder *decoder, struct event_fields *fields,
                                struct event *event, string_id category) {
    if (event->category) {
        join_category(decoder, fields, event->category, category);
    } else {
        event->category = category;
    }
}

static bool add_category_iids(struct decoder *decoder, const struct sequence *sequence,
                              struct event_fields *fields, struct event *event,
                              const struct field *field) {
    decoder->numbers.count = 0;
    bool is_whole = numbers_add(&decoder->numbers, TRACK_EVENT_CATEGORY_IID, field);
    for (size_t i = 0; i < decoder->numbers.count; i++) {
        uint64_t iid = decoder->numbers.items[i];
        add_category(decoder, fields, event,
                     decoder_interned_text(decoder, sequence, INTERNED_CATEGORY, iid));
    }
    return is_whole;
}

/* Times in the oldest style: microseconds, often counted from the event before. */
static void take_old_time(struct sequence *sequence, const struct field *field,
                          struct decoded_event *decoded) {
    int64_t us = (int64_t)field->value;
    if (field->tag == TRACK_EVENT_TIME_DELTA_US) {
        us = sequence->reference.time_us = add_saturating(sequence->reference.time_us, us);
    } else if (field->tag == TRACK_EVENT_CPU_DELTA_US) {
        us = sequence->reference.cpu_us = add_saturating(sequence->reference.cpu_us, us);
    }
    if (field->tag == TRACK_EVENT_TIME_DELTA_US || field->tag == TRACK_EVENT_TIME_US) {
        decoded->time = (struct clock_time){CLOCK_ID_MONOTONIC, multiply_saturating(us, NS_PER_US)};
    } else {
        decoded->event.cpu_ns = multiply_saturating(us, NS_PER_US);
    }
}

static bool take_repeated_number(struct decoder *decoder, const struct sequence *sequence,
                                 const struct field *field) {
    enum link_role onward = sequence->is_from_etch ? LINK_OUT : LINK_STEP;
    enum link_role last = sequence->is_from_etch ? LINK_IN : LINK_LAST;
    switch (field->tag) {
    case WIRE_PACKED(TRACK_EVENT_EXTRA_VALUE):
        return numbers_add(&decoder->extra_values[0], TRACK_EVENT_EXTRA_VALUE, field);
    case TRACK_EVENT_EXTRA_DOUBLE:
    case WIRE_PACKED(TRACK_EVENT_EXTRA_DOUBLE):
        return numbers_add(&decoder->extra_values[1], TRACK_EVENT_EXTRA_DOUBLE, field);
    case TRACK_EVENT_EXTRA_UUID:
    case WIRE_PACKED(TRACK_EVENT_EXTRA_UUID):
        return numbers_add(&decoder->extra_uuids[0], TRACK_EVENT_EXTRA_UUID, field);
    case TRACK_EVENT_EXTRA_DOUBLE_UUID:
    case WIRE_PACKED(TRACK_EVENT_EXTRA_DOUBLE_UUID):
        return numbers_add(&decoder->extra_uuids[1], TRACK_EVENT_EXTRA_DOUBLE_UUID, field);
    case TRACK_EVENT_FLOW:
    case WIRE_PACKED(TRACK_EVENT_FLOW):
        return add_flows(decoder, field, TRACK_EVENT_FLOW, onward);
    case TRACK_EVENT_OLD_FLOW:
    case WIRE_PACKED(TRACK_EVENT_OLD_FLOW):
        return add_flows(decoder, field, TRACK_EVENT_OLD_FLOW, onward);
    case TRACK_EVENT_LAST_FLOW:
    case WIRE_PACKED(TRACK_EVENT_LAST_FLOW):
        return add_flows(decoder, field, TRACK_EVENT_LAST_FLOW, last);
    case TRACK_EVENT_OLD_LAST_FLOW:
    case WIRE_PACKED(TRACK_EVENT_OLD_LAST_FLOW):
        return add_flows(decoder, field, TRACK_EVENT_OLD_LAST_FLOW, last);
    default:
        return true;
    }
}

static inline bool take_field(struct decoder *decoder, struct sequence *sequence,
                              const struct field *field, struct event_fields *fields,
                              struct decoded_event *decoded) {
    struct event *event = &decoded->event;
    switch (field->tag) {
    case TRACK_EVENT_TYPE:
        fields->type = field->value;
        return true;
    case TRACK_EVENT_EXTRA_VALUE:
        VECTOR_PUSH(&decoder->extra_values[0], field->value);
        return true;
    case TRACK_EVENT_TRACK_UUID:
        fields->has_track_uuid = true;
        fields->track_uuid = field->value;
        return true;
    case TRACK_EVENT_NAME_IID:
        event->name = decoder_interned_text(decoder, sequence, INTERNED_EVENT_NAME, field->value);
        return true;
    case TRACK_EVENT_NAME:
        event->name = decoder_text(decoder, field);
        return true;
    case TRACK_EVENT_CATEGORY_IID:
        add_category(decoder, fields, event,
                     decoder_interned_text(decoder, sequence, INTERNED_CATEGORY, field->value));
        return true;
    case WIRE_PACKED(TRACK_EVENT_CATEGORY_IID):
        return add_category_iids(decoder, sequence, fields, event, field);
    case TRACK_EVENT_CATEGORY:
        add_category(decoder, fields, event, decoder_text(decoder, field));
        return true;
    case TRACK_EVENT_ANNOTATION:
    case TRACK_EVENT_TASK:
    case TRACK_EVENT_LOG:
    case TRACK_EVENT_LOCATION:
    case TRACK_EVENT_LOCATION_IID:
        VECTOR_PUSH(&decoder->value_fields, *field);
        return true;
    case TRACK_EVENT_COUNTER_VALUE:
    case TRACK_EVENT_COUNTER_DOUBLE:
        fields->counter_value = *field;
        return true;
    case TRACK_EVENT_LEGACY:
        fields->legacy = field_bytes(field);
        return true;
    case TRACK_EVENT_TIME_DELTA_US:
    case TRACK_EVENT_TIME_US:
    case TRACK_EVENT_CPU_DELTA_US:
    case TRACK_EVENT_CPU_US:
        take_old_time(sequence, field, decoded);
        return true;
    default:
        return take_repeated_number(decoder, sequence, field);
    }
}

static void add_sample(struct decoder *decoder, struct sequence *sequence, uint64_t uuid,
                       struct arg value, struct clock_time time) {
    struct decoded_sample sample = {tracks_entry(&decoder->tracks, uuid), time, value, value};
    struct counter_sum *sum = sequence_sum(sequence, uuid);
    if (value.type == ARG_DOUBLE) {
        sum->real += value.real;
        sample.sum.real = sum->real + (double)sum->integer;
    } else {
        sample.sum.integer = sum->integer = add_saturating(sum->integer, value.integer);
    }
    placement_add_sample(decoder, &sample);
}

static struct arg counter_value(bool is_double, uint64_t bits) {
    return (struct arg){.type = is_double ? ARG_DOUBLE : ARG_INT, .natural = bits};
}

/* The thread's CPU clock becomes part of the event. Any other counter gets a sample. */
__attribute__((always_inline)) static inline void
take_extra_counters(struct decoder *decoder, struct sequence *sequence, bool is_double,
                    struct decoded_event *decoded) {
    const struct numbers *values = &decoder->extra_values[is_double];
    const struct numbers *uuids = &decoder->extra_uuids[is_double];
    if (uuids->count == 0) {
        uuids =
            is_double ? &sequence->defaults.extra_double_uuids : &sequence->defaults.extra_uuids;
    }
    if (values->count > uuids->count) {
        decoder_warn(decoder, "unknown_track", "a counter's value names no track, and is left out");
    }
    for (size_t i = 0; i < values->count && i < uuids->count; i++) {
        uint64_t uuid = uuids->items[i];
        uint32_t entry = tracks_recall(&decoder->tracks, &sequence->counter_track, uuid);
        const struct counter_scale *scale = &tracks_at(&decoder->tracks, entry)->scale;
        if (is_double || !scale->is_thread_time) {
            add_sample(decoder, sequence, uuid, counter_value(is_double, values->items[i]),
                       decoded->time);
            continue;
        }
        int64_t reading = (int64_t)values->items[i];
        if (scale->is_incremental) {
            struct counter_sum *sum = sequence_sum(sequence, uuid);
            reading = sum->integer = add_saturating(sum->integer, reading);
        }
        if (decoded->phase != 'X') {
            decoded->event.cpu_ns = multiply_saturating(reading, scale->multiplier);
        }
    }
}

/* Metadata, snapshots, counters, profiles and thread states are nothing without their values. */
static bool consists_of_values(const struct decoder *decoder, uint64_t phase) {
    return phase == 'M' || phase == 'O' || phase == 'C' || phase == PHASE_STATE ||
           (phase == 'P' && decoder->system.wants_samples);
}

static void take_values(struct decoder *decoder, const struct sequence *sequence,
                        struct decoded_event *decoded) {
    decoder->args.list.count = 0;
    bool needs_values =
        decoder->value_fields.count > 0 && consists_of_values(decoder, decoded->phase);
    for (size_t i = 0; i < decoder->value_fields.count; i++) {
        const struct field *field = &decoder->value_fields.items[i];
        bool is_needed = field->tag == TRACK_EVENT_ANNOTATION &&
                         (needs_values || field->value >= DEEP_ANNOTATION_BYTES);
        if (decoder->wants_args || is_needed) {
            annotations_add(decoder, sequence, field);
        }
    }
    decoded->event.args = (struct arg_list){decoder->args.list.items, decoder->args.list.count};
}

/* See CPU_TIME_KEY. The time that a span used is read as a clock that starts from 0 with it. */
static void take_annotated_cpu_time(struct decoder *decoder, struct decoded_event *decoded) {
    if (decoded->phase == 'B' && decoded->event.cpu_ns == UNKNOWN) {
        decoded->event.cpu_ns = 0;
    } else if (decoded->phase == 'E' && decoder->value_fields.count == 1 &&
               decoder->value_fields.items[0].tag == TRACK_EVENT_ANNOTATION) {
        struct wire annotation = field_bytes(&decoder->value_fields.items[0]);
        decoded->event.cpu_ns = (int64_t)wire_number(annotation, ANNOTATION_UINT);
        decoder->value_fields.count = 0;
    }
}

static void choose_track(struct decoder *decoder, struct sequence *sequence,
                         const struct event_fields *fields, struct decoded_event *decoded) {
    struct tracks *tracks = &decoder->tracks;
    decoded->track = tracks_recall(tracks, &sequence->span_track, fields->track_uuid);
    decoded->thread = sequence->thread;
    if (fields->legacy.at && sequence->defaults.track_uuid) {
        uint32_t usual = tracks_entry(tracks, sequence->defaults.track_uuid);
        decoded->thread = tracks_at(tracks, usual)->role == ROLE_THREAD ? usual : sequence->thread;
    }
    /* Only a typed event that asks for track 0 gets it, if there is a thread to fall back on. */
    bool asks_for_track = fields->has_track_uuid && fields->type;
    if (fields->track_uuid == 0 && !asks_for_track && decoded->thread != NONE) {
        decoded->track = decoded->thread;
    }
}

static uint64_t phase_of_type(uint64_t type) {
    static const char phases[] = {
        [TYPE_SLICE_BEGIN] = 'B', [TYPE_SLICE_END] = 'E', [TYPE_INSTANT] = 'i'};
    return type < sizeof phases ? (uint64_t)phases[type] : 0;
}

static void start_event(struct decoder *decoder, struct clock_time time,
                        struct decoded_event *decoded) {
    decoder->links.count = 0;
    decoder->value_fields.count = 0;
    for (size_t i = 0; i < COUNT_OF(decoder->extra_values); i++) {
        decoder->extra_values[i].count = 0;
        decoder->extra_uuids[i].count = 0;
    }
    *decoded = decoder->blank_event;
    decoded->time = time;
}

bool track_event_read(struct decoder *decoder, struct sequence *sequence, struct wire bytes,
                      struct clock_time time) {
    struct decoded_event decoded;
    start_event(decoder, time, &decoded);
    struct event_fields fields = {.track_uuid = sequence->defaults.track_uuid};
    struct field field;
    while (wire_next(&bytes, &field)) {
        if (!take_field(decoder, sequence, &field, &fields, &decoded)) {
            return false;
        }
    }
    bool is_state = fields.type == TYPE_STATE && sequence->is_from_etch;
    decoded.phase = is_state ? PHASE_STATE : phase_of_type(fields.type);
    if (!wire_is_finished(bytes) ||
        (fields.legacy.at && !legacy_event_read(decoder, sequence, fields.legacy, &decoded))) {
        return false;
    }
    if (fields.has_joined_categories) {
        decoded.event.category =
            string_intern(decoder->strings, decoder->scratch.items, decoder->scratch.count);
    }
    if (decoder->extra_values[0].count) {
        take_extra_counters(decoder, sequence, false, &decoded);
    }
    if (decoder->extra_values[1].count) {
        take_extra_counters(decoder, sequence, true, &decoded);
    }
    if (fields.type == TYPE_COUNTER) {
        bool is_double = fields.counter_value.tag == TRACK_EVENT_COUNTER_DOUBLE;
        add_sample(decoder, sequence, fields.track_uuid,
                   counter_value(is_double, fields.counter_value.value), decoded.time);
        return true;
    }
    choose_track(decoder, sequence, &fields, &decoded);
    if (sequence->is_from_etch) {
        take_annotated_cpu_time(decoder, &decoded);
    }
    take_values(decoder, sequence, &decoded);
    decoded.event.links = decoder->links.items;
    decoded.event.link_count = decoder->links.count;
    if (decoded.phase == 'M') {
        notes_read(decoder, sequence, &decoded);
    } else if (decoded.phase == PHASE_STATE) {
        notes_read_state(decoder, &decoded);
    } else {
        if (decoder->noted_links.count > 0) {
            notes_apply_to_links(decoder);
        }
        losses_follow_event(decoder, sequence, &decoded);
        placement_add_event(decoder, &decoded);
    }
    return true;
}
