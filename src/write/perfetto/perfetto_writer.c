/* Writes Perfetto's protobuf format, as track events. emitter.h has the overview. */
#include "write/writer.h"

#include "base/hash.h"
#include "model/types/args.h"
#include "write/perfetto/emitter.h"
#include "write/viewer/timeline.h"

static void emit_clock_reading(struct emitter *emitter, uint64_t clock_id, int64_t time_ns) {
    encode_open(&emitter->packet, SNAPSHOT_CLOCK);
    encode_number(&emitter->packet, READING_CLOCK_ID, clock_id);
    encode_number(&emitter->packet, READING_TIMESTAMP, (uint64_t)time_ns);
    encode_close(&emitter->packet);
}

/* Times are on Perfetto's default clock. A snapshot ties it to the wall clock, if that is known. */
static void emit_opening(struct emitter *emitter) {
    emit_packet_open(emitter);
    encode_number(&emitter->packet, PACKET_FIRST_ON_SEQUENCE, true);
    if (emitter->trace->stack_samples.count > 0) {
        emit_stack_sample_defaults(emitter);
    }
    emit_packet_close(emitter, SEQUENCE_STATE_CLEARED);

    const struct catalog *catalog = emitter->catalog;
    int64_t offset_ns = catalog->sources.count ? catalog->sources.items[0].wall_offset_ns : UNKNOWN;
    int64_t start_ns = trace_start_ns(emitter->trace);
    if (offset_ns != UNKNOWN && add_saturating(start_ns, offset_ns) >= 0) {
        emit_packet_open(emitter);
        encode_open(&emitter->packet, PACKET_CLOCK_SNAPSHOT);
        emit_clock_reading(emitter, CLOCK_ID_BOOTTIME, start_ns + emitter->shift_ns);
        emit_clock_reading(emitter, CLOCK_ID_REALTIME, add_saturating(start_ns, offset_ns));
        encode_close(&emitter->packet);
        emit_packet_close(emitter, 0);
    }
}

static void emit_source_note(struct emitter *emitter) {
    struct source sum = {0};
    for (size_t i = 0; i < emitter->catalog->sources.count; i++) {
        const struct source *source = &emitter->catalog->sources.items[i];
        sum.dropped += source->dropped;
        sum.overwritten += source->overwritten;
        /* The copy does not grow with a live trace: it is one that ends early. */
        enum source_state state = source->state == SOURCE_LIVE ? SOURCE_CUT : source->state;
        sum.state = state > sum.state ? state : sum.state;
    }
    emit_note_open(emitter, NOTE_SOURCE, 0, trace_start_ns(emitter->trace));
    emit_named_number(emitter, "state", sum.state);
    emit_named_number(emitter, "dropped", sum.dropped);
    emit_named_number(emitter, "overwritten", sum.overwritten);
    emit_event_close(emitter);
}

static void emit_metadata(struct emitter *emitter, const struct metadata *metadata) {
    uint64_t uuid = metadata->thread == NONE ? 0 : emitter_track_uuid(emitter, metadata->thread);
    emit_note_open(emitter, catalog_text(emitter->catalog, metadata->name), uuid,
                   trace_start_ns(emitter->trace));
    emit_values(emitter, TRACK_EVENT_ANNOTATION, metadata->args);
    emit_event_close(emitter);
}

static void emit_fiber_run(struct emitter *emitter, const struct fiber_run *run) {
    /* A run may have begun before the first event, where a time could be negative. */
    int64_t start_ns = run->start_ns < -emitter->shift_ns ? -emitter->shift_ns : run->start_ns;
    if (run->end_ns >= start_ns) {
        emit_note_open(emitter, NOTE_FIBER_RUN, emitter_track_uuid(emitter, run->fiber), start_ns);
        emit_named_number(emitter, "thread", emitter_track_uuid(emitter, run->thread));
        emit_named_number(emitter, "duration_ns", (uint64_t)(run->end_ns - start_ns));
        emit_event_close(emitter);
    }
}

static void emit_sample(struct emitter *emitter, const struct sample *sample) {
    struct arg value = sample->value;
    emit_event_open(emitter, emitter_track_uuid(emitter, sample->track), sample->time_ns);
    encode_number(&emitter->packet, TRACK_EVENT_TYPE, TYPE_COUNTER);
    if (value.type == ARG_INT || (value.type == ARG_UINT && value.natural <= INT64_MAX)) {
        encode_number(&emitter->packet, TRACK_EVENT_COUNTER_VALUE, value.natural);
    } else {
        value.real = arg_number(&value);
        encode_number(&emitter->packet, TRACK_EVENT_COUNTER_DOUBLE, value.natural);
    }
    emit_event_close(emitter);
}

static void emit_context_note(void *context, const struct note *note) {
    struct emitter *emitter = context;
    emit_note_open(emitter, note->name, emitter_track_uuid(emitter, note->track),
                   trace_start_ns(emitter->trace));
    emit_note_values(emitter, note);
    emit_event_close(emitter);
}

static void emit_events(struct emitter *emitter) {
    const struct trace *trace = emitter->trace;
    for (size_t i = 0; i < trace->catalog.metadata.count; i++) {
        emit_metadata(emitter, &trace->catalog.metadata.items[i]);
    }
    notes_visit(trace, emit_context_note, emitter);
    emit_deferred_slices(emitter);
    for (track_id track = 0; track < trace->catalog.tracks.count; track++) {
        emit_slices(emitter, track);
    }
    emit_async_spans(emitter);
    for (size_t i = 0; i < trace->samples.count; i++) {
        emit_sample(emitter, &trace->samples.items[i]);
    }
    for (size_t i = 0; i < trace->fiber_runs.count; i++) {
        emit_fiber_run(emitter, &trace->fiber_runs.items[i]);
    }
    emit_objects(emitter);
    emit_thread_states(emitter);
    emit_stack_samples(emitter);
}

/* The same trace always gets the same salt, and different ones seldom do. */
static uint64_t choose_salt(const struct trace *trace) {
    const struct catalog *catalog = &trace->catalog;
    uint64_t hash = hash_words((uint64_t)catalog->life.first_ns, (uint64_t)catalog->life.last_ns);
    hash = hash_words(hash, trace->spans.count);
    for (size_t i = 0; i < catalog->processes.count; i++) {
        hash = hash_words(hash, (uint64_t)catalog->processes.items[i].pid.number);
    }
    return 1 + hash % UINT32_MAX;
}

static bool perfetto_write(const struct trace *trace, struct output *output,
                           struct warnings *warnings, struct error *error) {
    (void)warnings;
    const struct catalog *catalog = &trace->catalog;
    int64_t start_ns = timeline_start_ns(trace);
    struct emitter emitter = {
        .trace = trace,
        .catalog = catalog,
        .output = output,
        /* Perfetto drops an event whose time is negative. */
        .shift_ns = start_ns < 0 ? -start_ns : 0,
        .salt = choose_salt(trace),
    };
    if (catalog->life.last_ns > TIME_LIMIT_NS - emitter.shift_ns) {
        return error_set(error, "the trace lasts more than 146 years, and Perfetto's format cannot "
                                "hold it; convert it to JSON instead");
    }
    subtracks_plan(&emitter.subtracks, trace);
    span_links_index(&emitter.links, trace);
    emitter.spare_uuid =
        emitter_subtrack_uuid(&emitter, (uint32_t)emitter.subtracks.list.count + 1);
    emitter.interned_kinds = memory_allocate(string_count(&catalog->strings), sizeof(uint32_t));
    emitter.threads = memory_allocate(catalog->tracks.count, sizeof *emitter.threads);

    emit_opening(&emitter);
    emit_source_note(&emitter);
    emit_descriptors(&emitter);
    emit_events(&emitter);

    encoder_free(&emitter.packet);
    encoder_free(&emitter.interned);
    memory_free(emitter.interned_kinds);
    text_free(&emitter.scratch);
    map_free(&emitter.literal_iids);
    memory_free(emitter.threads);
    subtracks_free(&emitter.subtracks);
    span_links_free(&emitter.links);
    return !emitter.is_too_large ||
           error_set(error, "an event reaches %d MiB, which Perfetto's format cannot hold",
                     PACKET_LIMIT_BYTES >> 20);
}

const struct writer perfetto_writer = {"perfetto", ".pftrace", perfetto_write};
