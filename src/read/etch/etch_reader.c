/* Reads .etch files: clean, crashed, live, cut or concatenated. docs/file-format.md has the layout.
 *
 * A session may be among the inputs more than once, as a trace and its snapshots. Its copies wait
 * until the last input, and are then read as one. */
#include "read/etch/file/live_file.h"
#include "read/etch/file/opened_file.h"
#include "read/etch/origin.h"
#include "read/reader.h"

#include <sys/stat.h>

/* What is kept from one input to the next. */
struct etch_inputs {
    struct replay_commons commons;
    struct reference_clock reference;
    struct map copy_counts; /* by id, over the inputs that were previewed */
    stream_vector waiting;
    struct map waiting_index;                /* by id */
    VECTOR(struct opened_file *) open_files; /* that the waiting streams lie in */
};

static struct etch_inputs *inputs_of(struct builder *builder) {
    void **state = builder_reader_state(builder);
    if (!*state) {
        *state = memory_allocate(1, sizeof(struct etch_inputs));
    }
    return *state;
}

static bool sniff(const uint8_t *head, size_t length) {
    return length >= FILE_MAGIC_BYTES && has_file_magic(head);
}

/* A child that never recorded, and the symbols that `record` adds, are of no process. */
static bool is_of_process(const struct file_header *header) {
    return header->state != FILE_UNUSED && !(header->flags & FILE_HAS_ONLY_DEFINITIONS);
}

static void expect_stream(struct builder *builder, const struct file_header *header) {
    if (header_is_intact(header) && header_has_known_layout(header) && is_of_process(header)) {
        builder_expect_stream(builder, origin_process(builder, header), header->stream_id);
    }
}

static void count_stream(struct map *counts, uint64_t stream_id) {
    uint32_t *count = map_place(counts, stream_id, 0);
    *count = *count == MAP_ABSENT ? 1 : *count + 1;
}

static uint32_t stream_count(const struct map *counts, uint64_t stream_id) {
    uint32_t count = map_get(counts, stream_id, 0);
    return count == MAP_ABSENT ? 0 : count;
}

static void list_streams_quietly(struct input *input, stream_vector *streams) {
    struct error ignored; /* reading the input will meet it again */
    int descriptor = input_seekable(input, &ignored);
    if (descriptor < 0) {
        return;
    }
    struct warnings repeated_later = {0};
    struct stat status = {0};
    fstat(descriptor, &status);
    struct etch_file file = {descriptor, (uint64_t)status.st_size, "", .warnings = &repeated_later};
    if (live_file_is_held(descriptor)) {
        struct stream only = {0};
        etch_file_read(&file, 0, &only.header, sizeof only.header);
        VECTOR_PUSH(streams, only);
    } else {
        streams_index(&file, streams);
    }
    warnings_free(&repeated_later);
}

static void preview(struct input *input, struct builder *builder) {
    stream_vector streams = {0};
    if (!opened_file_list_kept_streams(input, builder, &streams)) {
        list_streams_quietly(input, &streams);
    }
    for (size_t i = 0; i < streams.count; i++) {
        expect_stream(builder, &streams.items[i].header);
        count_stream(&inputs_of(builder)->copy_counts, streams.items[i].header.stream_id);
        stream_free(&streams.items[i]);
    }
    VECTOR_FREE(&streams);
}

static void define_extension(const struct name_entry *entry, void *builder) {
    const struct description *description = &entry->description;
    if (entry->kind == ENTRY_EXTENSION && description->line <= entry->bytes - sizeof *entry) {
        stacks_decoder_define(replay_commons_stacks(&inputs_of(builder)->commons, builder),
                              description->types, entry + 1, description->line);
    }
}

static void keep_waiting(struct etch_inputs *inputs, struct stream *stream) {
    uint32_t *index =
        map_place(&inputs->waiting_index, stream->header.stream_id, stream->header.version);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)inputs->waiting.count;
        VECTOR_PUSH(&inputs->waiting, *stream);
    } else {
        stream_merge(&inputs->waiting.items[*index], stream);
    }
}

/* Reads and frees each, or keeps it waiting. Returns whether any waits. */
static bool take_streams(stream_vector *streams, bool is_in_archive, struct builder *builder,
                         struct error *error) {
    struct etch_inputs *inputs = inputs_of(builder);
    struct map counts = {0};
    for (size_t i = 0; i < streams->count; i++) {
        count_stream(&counts, streams->items[i].header.stream_id);
    }
    bool has_waiting = false;
    for (size_t i = 0; i < streams->count; i++) {
        struct stream *stream = &streams->items[i];
        uint64_t id = stream->header.stream_id;
        uint32_t previewed = stream_count(&inputs->copy_counts, id);
        bool may_have_copies =
            stream_count(&counts, id) > 1 || previewed > 1 || (previewed == 0 && is_in_archive);
        if (!origin_check(stream, error)) {
            warnings_note(stream->file->warnings, "unreadable", "%s; that part was left out",
                          error->message);
        } else if (is_of_process(&stream->header) && may_have_copies) {
            keep_waiting(inputs, stream);
            has_waiting = true;
            continue;
        } else if (is_of_process(&stream->header)) {
            origin_read_stream(stream, builder, &inputs->commons, &inputs->reference);
        }
        stream_free(stream);
    }
    map_free(&counts);
    return has_waiting;
}

/* Takes over the file. Fails only if no stream can be read. */
static bool read_streams(struct opened_file *file, bool is_in_archive, struct builder *builder,
                         struct error *error) {
    stream_vector streams = {0};
    opened_file_list_streams(file, &streams);
    size_t readable_count = 0;
    for (size_t i = 0; i < streams.count; i++) {
        struct stream *stream = &streams.items[i];
        readable_count += origin_check(stream, error);
        expect_stream(builder, &stream->header);
        if (builder_wants_stack_samples(builder)) {
            entries_visit(stream, define_extension, builder);
        }
    }
    for (size_t i = 0; readable_count == 0 && i < streams.count; i++) {
        stream_free(&streams.items[i]);
    }
    if (readable_count > 0 && take_streams(&streams, is_in_archive, builder, error)) {
        VECTOR_PUSH(&inputs_of(builder)->open_files, file);
    } else {
        opened_file_close(file);
    }
    VECTOR_FREE(&streams);
    return readable_count > 0;
}

static void warn_of_repairs(struct builder *builder, const char *name, uint64_t repaired_before) {
    uint64_t repaired = builder_catalog(builder)->strings.repaired - repaired_before;
    if (repaired > 0) {
        warnings_add(builder_warnings(builder), "bad_utf8", repaired,
                     "%s: %s texts are not UTF-8; their bad bytes were read as U+FFFD", name,
                     format_count((int64_t)repaired).text);
    }
}

static bool read_etch(struct input *input, struct builder *builder, struct error *error) {
    const char *name = input_name(input);
    struct opened_file *file = opened_file_open(input, builder, error);
    if (!file) {
        return false;
    }
    uint64_t repaired_before = builder_catalog(builder)->strings.repaired;
    bool succeeded = read_streams(file, input_is_member(input), builder, error);
    if (succeeded) {
        warn_of_repairs(builder, name, repaired_before);
    }
    return succeeded;
}

static void finish(struct builder *builder) {
    struct etch_inputs *inputs = inputs_of(builder);
    for (size_t i = 0; i < inputs->waiting.count; i++) {
        struct stream *stream = &inputs->waiting.items[i];
        uint64_t repaired_before = builder_catalog(builder)->strings.repaired;
        origin_read_stream(stream, builder, &inputs->commons, &inputs->reference);
        warn_of_repairs(builder, stream->file->name, repaired_before);
        stream_free(stream);
    }
    for (size_t i = 0; i < inputs->open_files.count; i++) {
        opened_file_close(inputs->open_files.items[i]);
    }
    replay_commons_free(&inputs->commons);
    map_free(&inputs->copy_counts);
    map_free(&inputs->waiting_index);
    VECTOR_FREE(&inputs->waiting);
    VECTOR_FREE(&inputs->open_files);
    memory_free(inputs);
    *builder_reader_state(builder) = NULL;
}

const struct reader etch_reader = {"etch", sniff, read_etch, .preview = preview, .finish = finish};
