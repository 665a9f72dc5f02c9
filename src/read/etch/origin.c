#include "read/etch/origin.h"

#include "format/files/status.h"
#include "read/etch/sequences.h"

#include <inttypes.h>

enum {
    SAME_CLOCK_NS = 1000000000 /* of two wall clocks, where a stream does not name its boot */
};

process_id origin_process(struct builder *builder, const struct file_header *header) {
    return catalog_process(builder_catalog(builder), (struct identity){.number = header->pid},
                           header->process_instance);
}

bool origin_check(const struct stream *stream, struct error *error) {
    const struct file_header *header = &stream->header;
    char place[600];
    snprintf(place, sizeof place, "%.512s: byte %" PRIu64, stream->file->name, stream->offset);
    if (stream->file->size_bytes - stream->offset < offsetof(struct file_header, family_id)) {
        return error_set(error, "%s: the file ends inside the trace's header", place);
    }
    if (header->version > FILE_VERSION) {
        return error_set(error,
                         "%s: the trace has format version %" PRIu32 ", which is newer than this "
                         "etch reads (%d); upgrade etch",
                         place, header->version, FILE_VERSION);
    }
    if (header->incompatible_features != 0) {
        return error_set(error,
                         "%s: the trace needs features (0x%" PRIx64 ") of a newer version of "
                         "etch; upgrade etch",
                         place, header->incompatible_features);
    }
    if (!header_has_known_layout(header) || !header_calibration(header)) {
        return error_set(error, "%s: the trace's header is damaged", place);
    }
    return true;
}

static void warn_of_header(const struct stream *stream) {
    const struct etch_file *file = stream->file;
    const struct file_header *header = &stream->header;
    if (!header_is_intact(header)) {
        etch_file_note_damage(file, stream->offset,
                              "the header is damaged, so the process's pid or name may be wrong");
    }
    if (header->dropped_parts > 0) {
        warnings_add(file->warnings, "dropped_ends", header->dropped_parts,
                     "%s: %s ends or late values of recorded spans were dropped; a span that lost "
                     "its end is incomplete",
                     file->name, format_count((int64_t)(header->dropped_parts & INT64_MAX)).text);
    }
    if (header->missed_triggers > 0) {
        warnings_add(file->warnings, "missed_triggers", header->missed_triggers,
                     "%s: %s slow spans set off a trigger but got no snapshot of their own",
                     file->name, format_count((int64_t)(header->missed_triggers & INT64_MAX)).text);
    }
}

static bool names_boot(const uint8_t *boot_id) {
    static const uint8_t none[16];
    return memcmp(boot_id, none, sizeof none) != 0;
}

/* Streams of different boots share only the wall clock. Returns what to add to this one's times. */
static int64_t line_up(const struct file_header *header, struct reference_clock *reference) {
    int64_t wall_offset_ns =
        header->latest_wall_offset_ns ? header->latest_wall_offset_ns : header->wall_offset_ns;
    if (wall_offset_ns <= -TIME_LIMIT_NS || wall_offset_ns >= TIME_LIMIT_NS) {
        return 0;
    }
    if (!reference->is_known) {
        *reference = (struct reference_clock){true, .wall_offset_ns = wall_offset_ns};
        memcpy(reference->boot_id, header->boot_id, sizeof header->boot_id);
    }
    int64_t offset_ns = stream_limit_ns((wide_ns)wall_offset_ns - reference->wall_offset_ns);
    bool is_same_clock =
        names_boot(header->boot_id) && names_boot(reference->boot_id)
            ? memcmp(header->boot_id, reference->boot_id, sizeof header->boot_id) == 0
            : header->process_instance == 0 || llabs(offset_ns) < SAME_CLOCK_NS;
    return is_same_clock ? 0 : offset_ns;
}

static enum process_ending ending_of(enum file_ending ending) {
    static const uint8_t endings[] = {
        [FILE_ENDING_EXITED] = ENDING_EXITED,
        [FILE_ENDING_SIGNALED] = ENDING_SIGNALED,
        [FILE_ENDING_EXECUTED] = ENDING_EXECUTED,
        [FILE_ENDING_DAEMONISED] = ENDING_DAEMONISED,
    };
    return ending < COUNT_OF(endings) ? endings[ending] : ENDING_UNKNOWN;
}

/* A process that has called exec has several streams, and the latest says what became of it. */
static void describe_process(const struct replay *replay, enum file_ending ending) {
    const struct file_header *header = &replay->stream->header;
    struct catalog *catalog = builder_catalog(replay->builder);
    struct process *process = &catalog->processes.items[replay->process];
    bool is_latest = !process->last_alive_ns ||
                     (header->alive_ns && replay->last_alive_ns >= process->last_alive_ns);
    if (!process->name || (is_latest && header->process_instance)) {
        process->name = string_intern(&catalog->strings, header->process_name,
                                      strnlen(header->process_name, sizeof header->process_name));
    }
    if (is_latest) {
        process->ending = ending_of(ending);
        process->exit_status = header->exit_status;
        process->last_alive_ns = header->alive_ns ? replay->last_alive_ns : 0;
    }
    if (header->context > process->context && header->context <= FILE_CONTEXT_FULL) {
        process->context = header->context;
    }
    process->crashed |= stream_has_crashed(header, ending);
}

static void describe_source(const struct stream *stream, enum file_ending ending,
                            const struct reference_clock *reference, struct source *source) {
    const struct file_header *header = &stream->header;
    enum source_state state = stream->is_live                      ? SOURCE_LIVE
                              : stream_has_crashed(header, ending) ? SOURCE_CRASHED
                              : stream->is_cut                     ? SOURCE_CUT
                                                                   : SOURCE_CLEAN;
    source->state = state > source->state ? state : source->state;
    source->dropped += header->dropped;
    source->dropped_parts += header->dropped_parts;
    source->missed_triggers += header->missed_triggers;
    source->too_short += stream->too_short;
    if (reference->is_known) {
        source->wall_offset_ns = reference->wall_offset_ns;
    }
}

void origin_read_stream(const struct stream *stream, struct builder *builder,
                        struct replay_commons *commons, struct reference_clock *reference) {
    _Static_assert((int)FILE_CONTEXT_FULL == CONTEXT_FULL, "files and the model count alike");
    const struct file_header *header = &stream->header;
    struct replay replay = {
        .stream = stream,
        .clock = {*header_calibration(header), line_up(header, reference)},
        .process = origin_process(builder, header),
        .builder = builder,
        .commons = commons,
    };
    /* `etch record` may have joined its parts since the inputs were previewed. */
    if (!builder_begin_stream(builder, replay.process, header->stream_id)) {
        warnings_note(stream->file->warnings, "same_session",
                      "%s: a session in it was read already from another file, so this copy was "
                      "left out",
                      stream->file->name);
        return;
    }
    replay.last_alive_ns = header->alive_ns
                               ? stream_limit_ns((wide_ns)header->alive_ns + replay.clock.offset_ns)
                               : -TIME_LIMIT_NS;
    enum file_ending ending = trace_ending(stream->file->descriptor, header);
    warn_of_header(stream);
    describe_process(&replay, ending);
    describe_source(stream, ending, reference, builder_source(builder));
    replay_stream(&replay);
    struct source *source = builder_source(builder);
    if (stream->overwritten + replay.cut_off > replay.recovered) {
        source->overwritten += stream->overwritten + replay.cut_off - replay.recovered;
    }
    source->stopped_early |= replay.has_stopped_early;
    builder_catalog(builder)->processes.items[replay.process].stopped_early |=
        replay.has_stopped_early;
}
