/* Puts decoded events on the catalog's tracks and the trace's clock, and hands them to the builder.
 *
 * An event whose track or clock is not described yet waits for the end of the file. So do the later
 * ones of its track, which keeps ties in file order. */
#include "read/perfetto/decoder.h"

#include "model/types/args.h"

#include <math.h>

enum phase_traits {
    PHASE_KNOWN = 1 << 0,
    PHASE_NEEDS_ID = 1 << 1, /* and belongs to the thread that recorded it, not to a track */
};

struct phase {
    enum event_kind kind;
    unsigned traits;
};

#define ON_TRACK PHASE_KNOWN
#define BY_ID (PHASE_KNOWN | PHASE_NEEDS_ID)

static const struct phase phases[PHASE_LOSS + 1] = {
    ['B'] = {EVENT_BEGIN, ON_TRACK},       ['E'] = {EVENT_END, ON_TRACK},
    ['X'] = {EVENT_COMPLETE, ON_TRACK},    ['i'] = {EVENT_INSTANT, ON_TRACK},
    ['I'] = {EVENT_INSTANT, ON_TRACK},     ['R'] = {EVENT_INSTANT, ON_TRACK},
    ['s'] = {EVENT_LINK, ON_TRACK},        ['t'] = {EVENT_LINK, ON_TRACK},
    ['f'] = {EVENT_LINK, ON_TRACK},        ['b'] = {EVENT_ASYNC_BEGIN, BY_ID},
    ['e'] = {EVENT_ASYNC_END, BY_ID},      ['n'] = {EVENT_ASYNC_INSTANT, BY_ID},
    ['S'] = {EVENT_ASYNC_BEGIN, BY_ID},    ['F'] = {EVENT_ASYNC_END, BY_ID},
    ['T'] = {EVENT_ASYNC_INSTANT, BY_ID},  ['p'] = {EVENT_ASYNC_INSTANT, BY_ID},
    ['N'] = {EVENT_OBJECT_CREATED, BY_ID}, ['O'] = {EVENT_OBJECT_SNAPSHOT, BY_ID},
    ['D'] = {EVENT_OBJECT_DELETED, BY_ID}, ['C'] = {EVENT_INSTANT, ON_TRACK},
    ['P'] = {EVENT_INSTANT, ON_TRACK},     [PHASE_LOSS] = {EVENT_LOSS, ON_TRACK},
};

/* Makes the event outlive its packet. */
static void hold_event(struct decoder *decoder, struct event *event) {
    event->args = args_copy(event->args, &decoder->held);
    if (event->link_count > 0) {
        size_t bytes = event->link_count * sizeof *event->links;
        event->links = memcpy(arena_allocate(&decoder->held, bytes), event->links, bytes);
    }
}

track_id placement_thread(struct decoder *decoder, const struct decoded_event *decoded) {
    struct tracks *tracks = &decoder->tracks;
    const struct track_entry *entry = tracks_at(tracks, decoded->track);
    if (entry->role != ROLE_THREAD && decoded->thread != NONE) {
        entry = tracks_at(tracks, decoded->thread);
    }
    const struct legacy_parts *legacy = &decoded->legacy;
    if (entry->role == ROLE_THREAD && !legacy->has_pid && !legacy->has_tid) {
        return entry->track;
    }
    process_id process = entry->process;
    if (legacy->has_pid || process == NONE) {
        process = tracks_process(tracks, legacy->pid);
    }
    return catalog_thread(tracks->catalog, process, (struct identity){.number = legacy->tid});
}

static struct lane_span *pop_lane_span(struct decoder *decoder, struct track_entry *lane) {
    struct lane_span *span = &decoder->lane_spans.items[lane->newest_open - 1];
    lane->newest_open = span->outer;
    return span;
}

/* A lane's spans overlap others of their track, so the builder cannot pair them by stack. */
static void end_lane_span(struct decoder *decoder, struct track_entry *lane,
                          const struct event *end) {
    struct lane_span *span = pop_lane_span(decoder, lane);
    span->has_ended = true;
    struct event whole = span->begin;
    whole.kind = EVENT_COMPLETE;
    whole.duration_ns = subtract_saturating(end->time_ns, whole.time_ns);
    bool has_cpu = whole.cpu_ns != UNKNOWN && end->cpu_ns >= whole.cpu_ns;
    whole.cpu_ns = has_cpu ? subtract_saturating(end->cpu_ns, whole.cpu_ns) : UNKNOWN;
    VECTOR(struct link_end) links = {0};
    VECTOR_APPEND(&links, whole.links, whole.link_count);
    VECTOR_APPEND(&links, end->links, end->link_count);
    whole.links = links.items;
    whole.link_count = links.count;
    builder_add(decoder->builder, &whole);
    VECTOR_FREE(&links);
}

bool placement_abandon(struct decoder *decoder, struct track_entry *lane, int64_t time_ns) {
    if (!lane->newest_open) {
        return false;
    }
    struct event *begin = &pop_lane_span(decoder, lane)->begin;
    begin->flags |= EVENT_ABANDONED;
    begin->duration_ns = subtract_saturating(time_ns, begin->time_ns);
    return true;
}

/* In the order that they began, which tells the parent among those that start together. */
static void hand_on_unended_spans(struct decoder *decoder) {
    for (size_t i = 0; i < decoder->lane_spans.count; i++) {
        struct lane_span *span = &decoder->lane_spans.items[i];
        if (!span->has_ended) {
            span->begin.kind = EVENT_COMPLETE;
            builder_add(decoder->builder, &span->begin);
        }
    }
}

static void add_to_lane(struct decoder *decoder, struct track_entry *lane, struct event *event) {
    if (event->kind == EVENT_BEGIN) {
        hold_event(decoder, event);
        event->duration_ns = UNKNOWN;
        VECTOR_PUSH(&decoder->lane_spans, (struct lane_span){*event, lane->newest_open, false});
        lane->newest_open = (uint32_t)decoder->lane_spans.count;
    } else if (lane->newest_open) {
        end_lane_span(decoder, lane, event);
    } else {
        decoder_warn(decoder, "stray_end", "an end has no begin, and is left out");
    }
}

static void add_flow_event(struct decoder *decoder, struct decoded_event *decoded) {
    struct event event = decoded->event;
    struct link_end link = {.id = event.id, .role = decoded->phase == 's' ? LINK_OUT : LINK_STEP};
    if (decoded->phase == 'f') {
        link.role = LINK_LAST;
        event.kind = decoded->legacy.binds_to_enclosing ? EVENT_LINK : EVENT_LINK_TO_NEXT;
    }
    event.links = &link;
    event.link_count = 1;
    builder_add(decoder->builder, &event);
}

/* A counter in the style of Chrome JSON has one series for each of its values. */
static void add_legacy_counter(struct decoder *decoder, const struct decoded_event *decoded) {
    struct catalog *catalog = decoder->tracks.catalog;
    const struct event *event = &decoded->event;
    track_id thread = placement_thread(decoder, decoded);
    process_id process = catalog_track(catalog, thread)->process;
    for (size_t i = 0; i < event->args.count; i += arg_extent(&event->args.items[i])) {
        struct sample sample = {.time_ns = event->time_ns, .value = event->args.items[i]};
        uint32_t type = sample.value.type;
        if (type == ARG_INT || type == ARG_UINT || type == ARG_DOUBLE) {
            sample.track = catalog_counter(catalog, process, event->name, sample.value.key);
            catalog_track(catalog, sample.track)->category = event->category;
            sample.value.key = 0;
            builder_add_sample(decoder->builder, &sample, thread);
        }
    }
}

/* The values come as in Chrome JSON: inside "snapshot", with a derived type's base among them. */
static void unwrap_snapshot(struct decoder *decoder, struct event *event) {
    const struct arg *wrapper = args_find_path(event->args, decoder->strings, "snapshot");
    if (!wrapper || wrapper->type != ARG_OBJECT || arg_extent(wrapper) != event->args.count) {
        return;
    }
    event->args = arg_members(wrapper);
    const struct arg *base = args_find_path(event->args, decoder->strings, "base_type");
    if (base && base->type == ARG_STRING) {
        event->base_type = base->text;
        if (base == event->args.items) {
            event->args = (struct arg_list){base + 1, event->args.count - 1};
        }
    }
}

static void add_event_by_id(struct decoder *decoder, struct decoded_event *decoded) {
    struct event *event = &decoded->event;
    event->track = placement_thread(decoder, decoded);
    if (decoded->phase == 'N' || decoded->phase == 'O' || decoded->phase == 'D') {
        /* An object's id is most often its address. */
        event->id.is_global &= !decoded->legacy.is_id_unscoped;
    }
    if (decoded->phase == 'O') {
        unwrap_snapshot(decoder, event);
    }
    builder_add(decoder->builder, event);
}

static void warn_of_unknown_phase(struct decoder *decoder) {
    decoder_warn(decoder, "unknown_phase", "an event of a type that etch does not read is skipped");
}

static void add_profile_event(struct decoder *decoder, struct decoded_event *decoded) {
    struct event *event = &decoded->event;
    if (!v8_profile_is_event(string_text(decoder->strings, event->name))) {
        warn_of_unknown_phase(decoder);
    } else if (decoder->system.wants_samples) {
        event->track = placement_thread(decoder, decoded);
        v8_profiles_add(&decoder->profiles, event,
                        subtract_saturating(decoded->time.ns, event->time_ns));
    }
}

static void add_loss(struct decoder *decoder, struct track_entry *entry, const struct event *loss) {
    if (entry->role != ROLE_LANE) {
        builder_add(decoder->builder, loss);
    }
    while (entry->newest_open) {
        placement_abandon(decoder, entry, loss->time_ns);
    }
}

/* As in Perfetto, a track whose descriptor gives no name takes that of its first event. */
static void name_track(struct decoder *decoder, const struct track_entry *entry, string_id name) {
    struct track *track = catalog_track(decoder->tracks.catalog, entry->track);
    if (!track->name) {
        track->name = entry->uuid ? name : string_intern_text(decoder->strings, "Default Track");
    }
}

static void hand_on_event(struct decoder *decoder, struct decoded_event *decoded) {
    struct event *event = &decoded->event;
    struct track_entry *entry = tracks_at(&decoder->tracks, decoded->track);
    event->kind = phases[decoded->phase].kind;
    event->track = entry->track;
    if (decoded->legacy.has_pid || decoded->legacy.has_tid) {
        event->track = placement_thread(decoder, decoded);
    }
    if (entry->role == ROLE_THREAD && (decoded->phase == 'B' || decoded->phase == 'E')) {
        builder_add(decoder->builder, event); /* most events, so they come first */
    } else if (phases[decoded->phase].traits & PHASE_NEEDS_ID) {
        add_event_by_id(decoder, decoded);
    } else if (decoded->phase == 'C') {
        add_legacy_counter(decoder, decoded);
    } else if (decoded->phase == 'P') {
        add_profile_event(decoder, decoded);
    } else if (decoded->phase == PHASE_LOSS) {
        add_loss(decoder, entry, event);
    } else if (entry->role == ROLE_COUNTER) {
        decoder_warn(decoder, "wrong_track", "an event is on a counter's track, and is left out");
    } else if (event->kind == EVENT_LINK) {
        add_flow_event(decoder, decoded);
    } else if (entry->role == ROLE_LANE && (decoded->phase == 'B' || decoded->phase == 'E')) {
        add_to_lane(decoder, entry, event);
    } else {
        if (entry->role == ROLE_SPANS || entry->role == ROLE_UNDESCRIBED) {
            name_track(decoder, entry, event->name);
        }
        builder_add(decoder->builder, event);
    }
}

/* Finds the track and the time. Until `is_final`, fails if either has to wait. */
static inline bool locate(struct decoder *decoder, uint32_t track, struct clock_time time,
                          bool is_final, int64_t *time_ns) {
    struct track_entry *entry = tracks_at(&decoder->tracks, track);
    if (!clocks_convert(&decoder->clocks, time, time_ns)) {
        entry->must_wait = true;
        *time_ns = time.ns;
        if (is_final) {
            warnings_note(builder_warnings(decoder->builder), "unknown_clock",
                          "%s: no snapshot relates clock %u to the trace's clock %u; its times are "
                          "taken as they are",
                          decoder->name, time.clock_id, decoder->clocks.trace_clock_id);
        }
    }
    if (entry->must_wait && !is_final) {
        return false;
    }
    if (entry->role == ROLE_UNDESCRIBED && is_final) {
        warnings_note(builder_warnings(decoder->builder), "unknown_track",
                      "%s: track %llu has no descriptor, so its thread and process are unknown",
                      decoder->name, (unsigned long long)entry->uuid);
    }
    return entry->track != NONE || tracks_resolve(&decoder->tracks, track, is_final);
}

void placement_add_event(struct decoder *decoder, struct decoded_event *decoded) {
    unsigned traits = decoded->phase < COUNT_OF(phases) ? phases[decoded->phase].traits : 0;
    if (tracks_at(&decoder->tracks, decoded->track)->role == ROLE_ECHO) {
        return;
    }
    if (!(traits & PHASE_KNOWN)) {
        warn_of_unknown_phase(decoder);
    } else if (traits & PHASE_NEEDS_ID && !decoded->legacy.has_id) {
        decoder_warn(decoder, "missing_id", "an async or object event has no id, and is left out");
    } else if (locate(decoder, decoded->track, decoded->time, false, &decoded->event.time_ns)) {
        hand_on_event(decoder, decoded);
    } else {
        hold_event(decoder, &decoded->event);
        VECTOR_PUSH(&decoder->waiting_events, *decoded);
    }
}

static struct arg scaled_value(const struct decoded_sample *decoded, struct counter_scale scale) {
    struct arg value = scale.is_incremental ? decoded->sum : decoded->value;
    int64_t product;
    if (value.type == ARG_INT &&
        !__builtin_mul_overflow(value.integer, scale.multiplier, &product)) {
        return (struct arg){.type = ARG_INT, .integer = product};
    }
    double real = arg_number(&value) * (double)scale.multiplier;
    return isnan(real) ? (struct arg){.type = ARG_NULL}
                       : (struct arg){.type = ARG_DOUBLE, .real = real};
}

static bool hand_on_sample(struct decoder *decoder, const struct decoded_sample *decoded,
                           bool is_final) {
    struct track_entry *entry = tracks_at(&decoder->tracks, decoded->track);
    if (entry->role != ROLE_COUNTER && (is_final || entry->role != ROLE_UNDESCRIBED)) {
        warnings_note(builder_warnings(decoder->builder), "wrong_track",
                      "%s: track %llu is not described as a counter, so its values are left out",
                      decoder->name, (unsigned long long)entry->uuid);
        return true;
    }
    struct sample sample;
    if (!locate(decoder, decoded->track, decoded->time, is_final, &sample.time_ns)) {
        return false;
    }
    sample.track = entry->track;
    sample.value = scaled_value(decoded, entry->scale);
    track_id parent = catalog_track(decoder->tracks.catalog, sample.track)->parent;
    bool is_of_thread =
        parent != NONE && catalog_track(decoder->tracks.catalog, parent)->kind == TRACK_THREAD;
    builder_add_sample(decoder->builder, &sample, is_of_thread ? parent : NONE);
    return true;
}

void placement_add_sample(struct decoder *decoder, const struct decoded_sample *sample) {
    if (!hand_on_sample(decoder, sample, false)) {
        VECTOR_PUSH(&decoder->waiting_samples, *sample);
    }
}

void placement_finish(struct decoder *decoder) {
    clocks_settle(&decoder->clocks);
    for (size_t i = 0; i < decoder->waiting_events.count; i++) {
        struct decoded_event *decoded = &decoder->waiting_events.items[i];
        locate(decoder, decoded->track, decoded->time, true, &decoded->event.time_ns);
        hand_on_event(decoder, decoded);
    }
    for (size_t i = 0; i < decoder->waiting_samples.count; i++) {
        hand_on_sample(decoder, &decoder->waiting_samples.items[i], true);
    }
    hand_on_unended_spans(decoder);
}
