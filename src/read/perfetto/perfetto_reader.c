/* Reads Perfetto's protobuf traces in one pass. One core cuts the file into packets while the other
 * decodes them; decoder.h has the overview. */
#include "read/reader.h"

#include "base/pipeline.h"
#include "read/perfetto/decoder.h"
#include "read/perfetto/packets/feed.h"

#include <stdatomic.h>

enum {
    BATCH_COUNT = 4
};

static struct sequence *switch_sequence(struct decoder *decoder, uint32_t id) {
    uint32_t *index = map_place(&decoder->sequence_index, id, 0);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)decoder->sequences.count;
        struct sequence sequence = {
            .id = id,
            .serial = *index + 1,
            .keeps_messages = decoder->system.wants_samples,
            .thread = NONE,
        };
        VECTOR_PUSH(&decoder->sequences, sequence);
    }
    decoder->latest_sequence = &decoder->sequences.items[*index];
    return decoder->latest_sequence;
}

static inline struct sequence *find_sequence(struct decoder *decoder, uint32_t id) {
    struct sequence *latest = decoder->latest_sequence;
    return latest && latest->id == id ? latest : switch_sequence(decoder, id);
}

/* Says whether the packet can be understood. */
static bool update_state(struct decoder *decoder, struct sequence *sequence,
                         const struct packet *packet) {
    /* The first packet of a sequence always claims that others were lost. */
    if (packet->follows_loss && sequence->has_begun && !packet->is_first_on_sequence) {
        sequence->is_state_valid = false;
        losses_add(decoder, sequence);
        decoder_warn(decoder, "lost_packets",
                     "packets were lost while recording; the spans that were open here are "
                     "incomplete");
    }
    sequence->has_begun = true;
    if (packet->clears_state) {
        sequence_clear_state(sequence);
    }
    if (packet->needs_state && !sequence->is_state_valid) {
        builder_source(decoder->builder)->dropped += packet->content_tag == PACKET_TRACK_EVENT;
        losses_add(decoder, sequence);
        decoder_warn(decoder, "missing_state",
                     "a packet depends on earlier ones that were lost or overwritten, and is "
                     "left out");
        return false;
    }
    return true;
}

static bool read_descriptor(struct decoder *decoder, struct sequence *sequence,
                            const struct packet *packet) {
    struct tracks *tracks = &decoder->tracks;
    struct thread_reference reference = sequence->reference;
    enum track_role role =
        packet->content_tag == PACKET_THREAD_DESCRIPTOR ? ROLE_THREAD : ROLE_PROCESS;
    uint32_t entry = packet->content_tag == PACKET_TRACK_DESCRIPTOR
                         ? tracks_describe(tracks, packet->content, &reference)
                         : tracks_describe_bare(tracks, role, packet->content, &reference);
    if (entry != NONE && tracks_at(tracks, entry)->role == ROLE_THREAD) {
        sequence->thread = entry;
        sequence->reference = reference;
    }
    return entry != NONE;
}

static bool has_only_metadata(const struct packet *packet) {
    struct wire bundle = packet->content;
    bool is_metadata = packet->content_tag == PACKET_CHROME_EVENTS;
    struct field field;
    while (is_metadata && wire_next(&bundle, &field)) {
        is_metadata = field.tag == CHROME_EVENTS_METADATA;
    }
    return is_metadata;
}

static void skip_content(struct decoder *decoder, const struct packet *packet) {
    if (packet->content_tag == 0 || wire_is_finished(packet->content) ||
        has_only_metadata(packet)) {
        return;
    }
    warnings_note(
        builder_warnings(decoder->builder), "skipped_packet",
        "%s: byte %llu: a packet of a kind that etch does not read (field %llu) is skipped",
        decoder->name, (unsigned long long)decoder->offset,
        (unsigned long long)WIRE_NUMBER(packet->content_tag));
}

static void read_system_packet(struct decoder *decoder, struct sequence *sequence,
                               const struct packet *packet, struct clock_time time) {
    struct system_warning warning =
        system_read(&decoder->system, sequence, packet->content_tag, packet->content, time);
    if (warning.kind) {
        decoder_warn(decoder, warning.kind, warning.message);
    }
}

static void warn_of_undefined_clock(struct decoder *decoder) {
    decoder_warn(decoder, "undefined_clock",
                 "an event is timed by a clock that was never defined, and is left out");
}

/* Fails if the content is damaged. */
static bool read_content(struct decoder *decoder, struct sequence *sequence,
                         const struct packet *packet) {
    if (packet->content_tag == PACKET_CLOCK_SNAPSHOT) {
        return clocks_add_snapshot(&decoder->clocks, &sequence->clocks, packet->content);
    }
    uint32_t clock_id = packet->clock_id ? packet->clock_id : sequence->defaults.clock_id;
    struct clock_time time;
    bool has_time = clocks_read(&decoder->clocks, &sequence->clocks,
                                clock_id ? clock_id : CLOCK_ID_BOOTTIME, packet->timestamp, &time);
    switch (packet->content_tag) {
    case PACKET_TRACK_EVENT:
        if (!has_time) {
            warn_of_undefined_clock(decoder);
            losses_add(decoder, sequence);
            return true;
        }
        return track_event_read(decoder, sequence, packet->content, time);
    case PACKET_TRACK_DESCRIPTOR:
    case PACKET_THREAD_DESCRIPTOR:
    case PACKET_PROCESS_DESCRIPTOR:
        return read_descriptor(decoder, sequence, packet);
    default:
        if (!system_reads(packet->content_tag)) {
            skip_content(decoder, packet);
        } else if (has_time) {
            read_system_packet(decoder, sequence, packet, time);
        } else {
            warn_of_undefined_clock(decoder);
        }
        return true;
    }
}

static void read_packet(struct decoder *decoder, const struct packet *packet) {
    struct sequence *sequence = find_sequence(decoder, packet->sequence_id);
    bool is_whole = true;
    if (update_state(decoder, sequence, packet)) {
        if (packet->defaults.at) {
            is_whole &= sequence_set_defaults(sequence, packet->defaults);
        }
        if (packet->interned.at) {
            is_whole &=
                sequence_intern(sequence, packet->interned, decoder->strings, decoder->wants_args);
        }
        is_whole &= read_content(decoder, sequence, packet);
    } else if (packet->content_tag == PACKET_TRACK_DESCRIPTOR) {
        /* Whatever its flags say, a descriptor stands alone, and other sequences may need it. */
        is_whole = read_descriptor(decoder, sequence, packet);
    }
    if (!is_whole) {
        losses_add(decoder, sequence);
        decoder_warn(decoder, "damaged", "a packet is damaged, and is left out");
    }
}

struct reading {
    struct feed feed;
    struct packet_batch batches[BATCH_COUNT];
    atomic_bool has_failed;
    struct input *input;
    struct decoder *decoder;
    bool is_too_large;
};

static void read_finding(struct reading *reading, const struct finding *finding) {
    struct decoder *decoder = reading->decoder;
    decoder->offset = finding->offset;
    switch (finding->kind) {
    case FOUND_PACKET:
        read_packet(decoder, &finding->packet);
        break;
    case FOUND_DAMAGED_BYTES:
        losses_add(decoder, NULL);
        decoder_warn(decoder, "damaged_bytes",
                     "bytes that are no packet are passed over; where times are increments, "
                     "later ones may be early");
        break;
    case FOUND_DAMAGED_COMPRESSION:
        losses_add(decoder, NULL);
        decoder_warn(decoder, "damaged",
                     "a compressed packet is damaged; what comes before the damage is read");
        break;
    case FOUND_CUT:
        builder_source(decoder->builder)->state = SOURCE_CUT;
        decoder_warn(decoder, "cut", "the file ends inside a packet; those before it were read");
        break;
    case FOUND_TOO_LARGE:
        reading->is_too_large = true;
        break;
    }
}

static bool fill_batch(void *context, size_t slot) {
    struct reading *reading = context;
    /* A copy, or each packet would take the line that holds the other core's batch. */
    struct packet_batch batch = reading->batches[slot];
    bool has_more = feed_fill(&reading->feed, &batch);
    reading->batches[slot] = batch;
    return has_more && !reading->has_failed;
}

static void read_batch(void *context, size_t slot) {
    struct reading *reading = context;
    const struct packet_batch batch = reading->batches[slot];
    for (size_t i = 0; i < batch.findings.count && !reading->decoder->is_too_deep; i++) {
        read_finding(reading, &batch.findings.items[i]);
    }
    reading->has_failed = reading->decoder->is_too_deep;
    input_report_progress(reading->input);
}

static bool read_file(struct decoder *decoder, struct input *input, struct error *error) {
    struct reading reading = {.input = input, .decoder = decoder};
    feed_start(&reading.feed, input);
    pipeline_run(&(struct pipeline){&reading, BATCH_COUNT, fill_batch, read_batch});
    feed_free(&reading.feed);
    for (size_t i = 0; i < BATCH_COUNT; i++) {
        packet_batch_free(&reading.batches[i]);
    }
    unsigned long long offset = decoder->offset;
    if (decoder->is_too_deep) {
        return error_set(error, "%s: byte %llu: a value is nested %s deep, which is the limit",
                         decoder->name, offset, format_count(ANNOTATION_DEPTH_LIMIT).text);
    }
    if (reading.is_too_large) {
        return error_set(error, "%s: byte %llu: a packet reaches the limit of %d MiB",
                         decoder->name, offset, PACKET_LIMIT_BYTES >> 20);
    }
    return true;
}

static bool perfetto_read(struct input *input, struct builder *builder, struct error *error) {
    struct catalog *catalog = builder_catalog(builder);
    struct decoder decoder = {
        .name = input_name(input),
        .builder = builder,
        .strings = &catalog->strings,
        .wants_args = builder_wants_args(builder),
        .tracks.catalog = catalog,
        .blank_event.event = {.flags = EVENT_DEBUG_ARGS, .duration_ns = UNKNOWN, .cpu_ns = UNKNOWN},
        .args.strings = &catalog->strings,
    };
    system_start(&decoder.system, builder, &decoder.tracks, &decoder.clocks);
    uint64_t repaired_before = catalog->strings.repaired;
    bool is_read = read_file(&decoder, input, error);
    if (is_read) {
        placement_finish(&decoder);
        losses_finish(&decoder);
        system_hand_on(&decoder.system);
        v8_profiles_hand_on(&decoder.profiles, builder);
        builder_source(builder)->wall_offset_ns = clocks_wall_offset_ns(&decoder.clocks);
    }
    uint64_t repaired = catalog->strings.repaired - repaired_before;
    if (is_read && repaired > 0) {
        warnings_add(builder_warnings(builder), "bad_utf8", repaired,
                     "%s: bad UTF-8 became U+FFFD in %s of its texts", decoder.name,
                     format_count((int64_t)repaired).text);
    }
    decoder_free(&decoder);
    return is_read;
}

const struct reader perfetto_reader = {
    .format = "perfetto",
    .sniff = packet_stream_sniff,
    .read = perfetto_read,
};
