#include "cli/session/join.h"

#include "base/codec.h"
#include "base/units.h"
#include "format/files/path.h"
#include "read/etch/file/live_file.h"
#include "write/writers.h"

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
    int copy = live_file_copy(descriptor, path, UNKNOWN, NULL, error);
    close(descriptor);
    return copy;
}

static bool append_part(struct part *part, struct output *output, struct error *error) {
    int descriptor = open_part(part, error);
    if (descriptor < 0) {
        return false;
    }
    /* A part whose process never closed it may be followed by room that was not used. */
    bool succeeded =
        output_copy_file(output, descriptor, part->is_live ? UINT64_MAX : part->length_bytes) ||
        report_copy_failure(text_string(&part->path), error);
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

static bool write_joined(const struct parts *parts, const char *path, struct warnings *warnings,
                         struct error *error) {
    struct output *output = output_open(path, error);
    if (!output) {
        return false;
    }
    output_restrict(output, 0600);
    bool succeeded = parts->eventful_count > 0 || write_empty_trace(output, warnings, error);
    for (size_t i = 0; succeeded && i < parts->list.count; i++) {
        struct part *part = &parts->list.items[i];
        succeeded = !part->has_events || append_part(part, output, error);
    }
    if (!succeeded) {
        output_discard(output);
    }
    return succeeded && output_commit(output, error);
}

/* The one part that is all of the result already, or NULL. */
static struct part *whole_part(const struct parts *parts, const char *path) {
    for (size_t i = 0; parts->eventful_count == 1 && !codec_for_path(path) && i < parts->list.count;
         i++) {
        struct part *part = &parts->list.items[i];
        if (part->has_events && !part->is_live) {
            return part;
        }
    }
    return NULL;
}

bool parts_join(const struct parts *parts, const char *path, struct text *joined,
                struct warnings *warnings, struct error *error) {
    struct part *whole = whole_part(parts, path);
    if (whole && truncate(text_string(&whole->path), (off_t)whole->length_bytes) == 0) {
        text_add(joined, text_string(&whole->path));
        return true;
    }
    text_format(joined, "%.*s.etch-%d%s", (int)trace_path_folder_length(path), path, getpid(),
                path + codec_stem_length(path));
    return write_joined(parts, text_string(joined), warnings, error);
}
