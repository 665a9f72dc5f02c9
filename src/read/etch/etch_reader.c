/* Reads .etch files: clean, crashed, live, cut or concatenated. docs/file-format.md has the layout.
 */
#include "read/etch/live_file.h"
#include "read/etch/replay.h"
#include "read/reader.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool sniff(const uint8_t *head, size_t length) {
    return length >= FILE_MAGIC_BYTES && has_file_magic(head);
}

static process_id process_of(struct builder *builder, const struct file_header *header) {
    return catalog_process(builder_catalog(builder), (struct identity){.number = header->pid},
                           header->process_instance);
}

static void expect_stream(struct builder *builder, const struct file_header *header) {
    if (header_is_intact(header) && header_has_known_layout(header)) {
        builder_expect_stream(builder, process_of(builder, header), header->stream_id);
    }
}

static void preview(const uint8_t *head, size_t length, struct builder *builder) {
    struct file_header header;
    if (length >= sizeof header) {
        memcpy(&header, head, sizeof header);
        expect_stream(builder, &header);
    }
}

/* The later of those that are whole, or NULL. */
static const struct calibration *calibration_of(const struct file_header *header) {
    const struct calibration *best = NULL;
    for (size_t i = 0; i < COUNT_OF(header->calibrations); i++) {
        const struct calibration *calibration = &header->calibrations[i];
        if (calibration->check == calibration_check(calibration) && calibration->rate > 0 &&
            calibration->rate < REPLAY_MOST_RATE && (!best || calibration->number > best->number)) {
            best = calibration;
        }
    }
    return best;
}

static bool check_header(const struct etch_file *file, const struct stream *stream,
                         struct error *error) {
    const struct file_header *header = &stream->header;
    char place[600];
    snprintf(place, sizeof place, "%.512s: byte %" PRIu64, file->name, stream->offset);
    if (file->size_bytes - stream->offset < sizeof *header) {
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
    if (!header_has_known_layout(header) || !calibration_of(header)) {
        return error_set(error, "%s: the trace's header is damaged", place);
    }
    return true;
}

static void warn_of_header(const struct etch_file *file, const struct stream *stream) {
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

static void describe_origin(struct builder *builder, const struct stream *stream,
                            process_id process_number) {
    const struct file_header *header = &stream->header;
    struct catalog *catalog = builder_catalog(builder);
    struct process *process = &catalog->processes.items[process_number];
    process->name = string_intern(&catalog->strings, header->process_name,
                                  strnlen(header->process_name, sizeof header->process_name));
    process->crashed = header->state == FILE_OPEN;

    struct source *source = builder_source(builder);
    enum source_state state = process->crashed ? SOURCE_CRASHED
                              : stream->is_cut ? SOURCE_CUT
                                               : SOURCE_CLEAN;
    source->state = state > source->state ? state : source->state;
    source->dropped += header->dropped;
    if (header->wall_offset_ns > -TIME_LIMIT_NS && header->wall_offset_ns < TIME_LIMIT_NS) {
        source->wall_offset_ns = header->wall_offset_ns;
    }
}

static void read_stream(const struct etch_file *file, const struct stream *stream,
                        struct builder *builder, struct generations *generations) {
    struct replay replay = {
        .file = file,
        .stream = stream,
        .calibration = *calibration_of(&stream->header),
        .process = process_of(builder, &stream->header),
        .builder = builder,
        .generations = generations,
    };
    warn_of_header(file, stream);
    describe_origin(builder, stream, replay.process);
    if (!builder_begin_stream(builder, replay.process, stream->header.stream_id)) {
        warnings_note(file->warnings, "same_session",
                      "%s: this session was read already, perhaps as a snapshot; events that are "
                      "in both count twice",
                      file->name);
    }
    replay_stream(&replay);
    if (stream->overwritten > replay.recovered) {
        builder_source(builder)->overwritten += stream->overwritten - replay.recovered;
    }
}

/* Fails only if no stream can be read. */
static bool read_streams(const struct etch_file *file, struct builder *builder,
                         struct error *error) {
    stream_vector streams = {0};
    streams_index(file, &streams);
    size_t readable_count = 0;
    for (size_t i = 0; i < streams.count; i++) {
        readable_count += check_header(file, &streams.items[i], error);
        expect_stream(builder, &streams.items[i].header);
    }
    struct generations generations = {0};
    for (size_t i = 0; readable_count > 0 && i < streams.count; i++) {
        if (check_header(file, &streams.items[i], error)) {
            read_stream(file, &streams.items[i], builder, &generations);
        } else {
            warnings_note(file->warnings, "unreadable", "%s; that part was left out",
                          error->message);
        }
    }
    map_free(&generations.index);
    VECTOR_FREE(&generations.firsts);
    streams_free(&streams);
    return readable_count > 0;
}

static bool read_descriptor(int descriptor, const char *name, struct builder *builder,
                            struct error *error) {
    struct stat status;
    if (fstat(descriptor, &status) != 0) {
        return error_set(error, "%s: %s", name, strerror(errno));
    }
    struct etch_file file = {descriptor, (uint64_t)status.st_size, name, builder_warnings(builder)};
    const struct string_pool *strings = &builder_catalog(builder)->strings;
    uint64_t repaired_before = strings->repaired;
    bool succeeded = read_streams(&file, builder, error);
    uint64_t repaired = strings->repaired - repaired_before;
    if (succeeded && repaired > 0) {
        warnings_add(file.warnings, "bad_utf8", repaired,
                     "%s: %s texts are not UTF-8; their bad bytes were read as U+FFFD", name,
                     format_count((int64_t)repaired).text);
    }
    return succeeded;
}

/* A lock on a closed trace is someone else's business. */
static bool is_live(int descriptor) {
    struct file_header header;
    return pread(descriptor, &header, sizeof header, 0) == sizeof header &&
           header_has_known_layout(&header) && header.state == FILE_OPEN &&
           live_file_is_held(descriptor);
}

static bool read_etch(struct input *input, struct builder *builder, struct error *error) {
    const char *name = input_name(input);
    int descriptor = input_seekable(input, error);
    if (descriptor < 0) {
        return false;
    }
    if (!is_live(descriptor)) {
        return read_descriptor(descriptor, name, builder, error);
    }
    int copy = live_file_copy(descriptor, name, error);
    if (copy < 0) {
        return false;
    }
    builder_source(builder)->state = SOURCE_LIVE;
    bool succeeded = read_descriptor(copy, name, builder, error);
    close(copy);
    return succeeded;
}

const struct reader etch_reader = {"etch", sniff, read_etch, preview};
