#include "cli/session/parts.h"

#include "base/codec.h"
#include "format/layout.h"
#include "read/etch/live_file.h"
#include "record/trace_path.h"
#include "write/writers.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define DIGITS "0123456789"

enum {
    COPY_BYTES = 64 << 10
};

struct part {
    struct text path;
    bool is_live;
    bool has_events;
};

typedef VECTOR(struct part) part_vector;

static size_t folder_length(const char *path) {
    return (size_t)(strrchr(path, '/') - path) + 1;
}

/* ".PID.etch" or ".PID-N.etch" */
static bool is_part_suffix(const char *suffix) {
    if (*suffix++ != '.' || strspn(suffix, DIGITS) == 0) {
        return false;
    }
    suffix += strspn(suffix, DIGITS);
    if (*suffix == '-') {
        suffix += 1 + strspn(suffix + 1, DIGITS);
    }
    return strcmp(suffix, TRACE_ENDING) == 0;
}

static void find_suffixes(struct parts *parts, const char *path) {
    struct text folder = {0};
    text_append(&folder, path, folder_length(path));
    const char *stem = path + folder.count;
    size_t length = trace_path_stem_length(path) - folder.count;
    struct dirent **entries = NULL;
    int count = scandir(text_string(&folder), &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (strncmp(name, stem, length) == 0 && is_part_suffix(name + length)) {
            string_intern_text(&parts->suffixes, name + length);
        }
        free(entries[i]);
    }
    free(entries);
    text_free(&folder);
}

void parts_note_older(struct parts *parts, const struct trace_destination *destination) {
    find_suffixes(parts, destination->path);
    parts->older_count = string_count(&parts->suffixes);
}

/* A shell that only loads the library, and then calls exec, must not pass for a crash. */
static bool has_events(int descriptor, const struct file_header *header) {
    struct block_header block;
    for (uint64_t offset = BLOCK_BYTES; offset < header->length_bytes; offset += BLOCK_BYTES) {
        if (pread(descriptor, &block, sizeof block, (off_t)offset) != sizeof block ||
            claim_state(block.claim) != BLOCK_NAMES) {
            return true;
        }
    }
    return header->dropped > 0;
}

/* False for what is no trace, which is left alone. */
static bool inspect_part(struct part *part) {
    int descriptor = open(text_string(&part->path), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        return false;
    }
    struct file_header header;
    bool is_trace =
        pread(descriptor, &header, sizeof header, 0) == sizeof header && has_file_magic(&header);
    part->is_live = live_file_is_held(descriptor);
    part->has_events = is_trace && has_events(descriptor, &header);
    close(descriptor);
    return is_trace;
}

static void list_parts(struct parts *parts, const char *path, part_vector *list) {
    find_suffixes(parts, path);
    for (string_id id = parts->older_count; id < string_count(&parts->suffixes); id++) {
        struct part part = {0};
        text_append(&part.path, path, trace_path_stem_length(path));
        text_add(&part.path, string_text(&parts->suffixes, id));
        if (inspect_part(&part)) {
            VECTOR_PUSH(list, part);
            parts->found_count++;
            parts->joined_count += part.has_events;
        } else {
            text_free(&part.path);
        }
    }
}

static bool copy_content(int descriptor, struct output *output) {
    char bytes[COPY_BYTES];
    ssize_t count;
    for (off_t offset = 0; (count = pread(descriptor, bytes, sizeof bytes, offset)) > 0;) {
        output_write(output, bytes, (size_t)count);
        offset += count;
    }
    return count == 0;
}

static bool report_copy_failure(const char *path, struct error *error) {
    return error_set(error, "%s: cannot be copied: %s", path, strerror(errno));
}

/* The file, or a snapshot of it if it is live; or -1. */
static int open_part(struct part *part, struct error *error) {
    const char *path = text_string(&part->path);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        report_copy_failure(path, error);
        return -1;
    }
    if (!part->is_live) {
        return descriptor;
    }
    int copy = live_file_copy(descriptor, path, error);
    close(descriptor);
    return copy;
}

static bool append_part(struct part *part, struct output *output, struct error *error) {
    int descriptor = open_part(part, error);
    if (descriptor < 0) {
        return false;
    }
    bool succeeded =
        copy_content(descriptor, output) || report_copy_failure(text_string(&part->path), error);
    close(descriptor);
    return succeeded;
}

static bool write_empty_trace(struct output *output, struct warnings *warnings,
                              struct error *error) {
    struct trace *trace = trace_create();
    trace->sink.finish(&trace->sink);
    bool succeeded = write_format_named("etch")->writer->write(trace, output, warnings, error);
    trace_free(trace);
    return succeeded;
}

static bool write_joined(const struct parts *parts, const part_vector *list, const char *path,
                         struct warnings *warnings, struct error *error) {
    struct output *output = output_open(path, error);
    if (!output) {
        return false;
    }
    output_restrict(output, 0600);
    bool succeeded = parts->joined_count > 0 || write_empty_trace(output, warnings, error);
    for (size_t i = 0; succeeded && i < list->count; i++) {
        succeeded = !list->items[i].has_events || append_part(&list->items[i], output, error);
    }
    if (!succeeded) {
        output_discard(output);
    }
    return succeeded && output_commit(output, error);
}

/* The one part that is all of the result already, or NULL. */
static struct part *whole_part(const struct parts *parts, const part_vector *list,
                               const char *path) {
    for (size_t i = 0; parts->joined_count == 1 && !codec_for_path(path) && i < list->count; i++) {
        if (list->items[i].has_events && !list->items[i].is_live) {
            return &list->items[i];
        }
    }
    return NULL;
}

static bool fill_destination(const struct parts *parts, const part_vector *list,
                             struct trace_destination *destination, struct warnings *warnings,
                             struct error *error) {
    const char *path = destination->path;
    struct part *whole = whole_part(parts, list, path);
    if (whole) {
        return destination_fill(destination, text_string(&whole->path), error);
    }
    struct text joined = {0};
    text_format(&joined, "%.*s.etch-%d%s", (int)folder_length(path), path, getpid(),
                path + codec_stem_length(path));
    bool succeeded = write_joined(parts, list, text_string(&joined), warnings, error) &&
                     destination_fill(destination, text_string(&joined), error);
    text_free(&joined);
    return succeeded;
}

bool parts_join(struct parts *parts, struct trace_destination *destination,
                struct warnings *warnings, struct error *error) {
    part_vector list = {0};
    list_parts(parts, destination->path, &list);
    bool succeeded = fill_destination(parts, &list, destination, warnings, error);
    for (size_t i = 0; i < list.count; i++) {
        const char *path = text_string(&list.items[i].path);
        if (list.items[i].is_live) {
            warnings_note(warnings, "still_running",
                          "a process outlived the program, and goes on recording to %s; %s has "
                          "its events so far",
                          path, destination->name);
        } else if (succeeded) {
            unlink(path);
        }
        text_free(&list.items[i].path);
    }
    VECTOR_FREE(&list);
    return succeeded;
}

void parts_free(struct parts *parts) {
    string_pool_free(&parts->suffixes);
}
