/* Reads text logs that hold GC lines among any others.
 *
 * Any amount of other text may come before the first GC line, so the head of a file cannot always
 * tell whose log it is. Any text is therefore taken, and refused at its end if it had no GC line.
 * One run may be spread over several files, so no event is made until all have been read. */
#include "read/gc_log/saved/runs.h"
#include "read/reader.h"

#include <string.h>

enum {
    SHOWN_BYTES = 30
};

static const struct log_dialect *const dialects[] = {
    &jvm_log_dialect,  &java8_log_dialect,   &go_log_dialect,
    &node_log_dialect, &cpython_log_dialect, &art_log_dialect,
};

struct log_file {
    const char *format;
    bool is_cut;
};

struct gathered_logs {
    struct log_store store;
    VECTOR(struct log_file) files;
    VECTOR(const char *) file_names;
};

static struct log_store empty_store(void) {
    return (struct log_store){.dialects = dialects, .dialect_count = COUNT_OF(dialects)};
}

static bool sniff(const uint8_t *head, size_t length) {
    struct log_store store = empty_store();
    return log_store_would_keep(&store, head, length);
}

/* A log that was truncated under its writer starts with zeroes, perhaps for longer than the head.
 */
static bool is_text(const uint8_t *head, size_t length) {
    size_t start = 0;
    while (start < length && head[start] == 0) {
        start++;
    }
    return start == length ? length == INPUT_HEAD_BYTES : !memchr(head + start, 0, length - start);
}

/* Shows the start of the text, and what could have been read. */
static bool refuse(const struct input *input, struct error *error) {
    size_t length;
    const uint8_t *head = input_head(input, &length);
    size_t shown = 0;
    while (shown < length && shown < SHOWN_BYTES && head[shown] >= ' ' && head[shown] <= '~') {
        shown++;
    }
    struct text message = {0};
    if (shown > 0) {
        text_format(&message, " (it starts with \"%.*s\")", (int)shown, (const char *)head);
    }
    text_add(&message, "; etch reads .etch, Chrome JSON, Perfetto protobuf, and the GC logs of ");
    for (size_t i = 0; i < COUNT_OF(dialects); i++) {
        const char *separator = i + 1 < COUNT_OF(dialects) ? ", " : " and ";
        text_format(&message, "%s%s", i ? separator : "", dialects[i]->how_to_log);
    }
    error_set(error, "%s: not a trace%s", input_name(input), text_string(&message));
    text_free(&message);
    return false;
}

static bool gather(void **gathered, struct input *input, struct error *error) {
    struct gathered_logs *logs = *gathered;
    if (!logs) {
        logs = *gathered = memory_allocate(1, sizeof *logs);
        logs->store = empty_store();
    }
    struct log_store *store = &logs->store;
    size_t added = log_store_read(store, input, (uint32_t)logs->files.count);
    if (added == 0) {
        return refuse(input, error);
    }
    const char *format = store->streams.items[store->streams.count - added].dialect->format;
    VECTOR_PUSH(&logs->files, (struct log_file){format, input_damage(input) != NULL});
    const char *name = input_name(input);
    VECTOR_PUSH(&logs->file_names,
                string_text(&store->names, string_intern_text(&store->names, name)));
    return true;
}

/* All the events go to the last file's source. */
static void add_gathered(void *gathered, struct builder *builder) {
    struct gathered_logs *logs = gathered;
    size_t count = logs->files.count;
    for (size_t i = 0; i < count; i++) {
        builder_begin_source(builder, logs->file_names.items[i], logs->files.items[i].format);
        builder_source(builder)->state = logs->files.items[i].is_cut ? SOURCE_CUT : SOURCE_CLEAN;
        if (i + 1 < count) {
            builder_end_source(builder);
        }
    }
    runs_read(&logs->store, logs->file_names.items, builder);
    log_store_free(&logs->store);
    VECTOR_FREE(&logs->files);
    VECTOR_FREE(&logs->file_names);
    memory_free(logs);
    if (count) {
        builder_end_source(builder);
    }
}

const struct reader gc_log_reader = {
    .format = "gc-log",
    .sniff = sniff,
    .sniff_loosely = is_text,
    .gather = gather,
    .add_gathered = add_gathered,
};
