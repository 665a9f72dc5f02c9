#include "cli/session/append.h"

#include "base/codec.h"
#include "base/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    COPY_BYTES = 64 << 10
};

/* Compressed files can be joined as plain ones can. */
static bool append_file(const char *path, const char *trace_path, struct error *error) {
    int from = open(path, O_RDONLY | O_CLOEXEC);
    int to = from < 0 ? -1 : open(trace_path, O_WRONLY | O_CLOEXEC);
    off_t old_bytes = to < 0 ? -1 : lseek(to, 0, SEEK_END);
    char bytes[COPY_BYTES];
    ssize_t count = old_bytes < 0 ? -1 : 1;
    while (count > 0 && (count = read(from, bytes, sizeof bytes)) > 0) {
        count = descriptor_write(to, bytes, (size_t)count) ? count : -1;
    }
    if (count < 0) {
        error_set(error, "%s: %s", trace_path, strerror(errno));
    }
    if (count < 0 && old_bytes >= 0) {
        (void)!ftruncate(to, old_bytes);
    }
    close(from);
    close(to);
    return count == 0;
}

bool trace_append(const char *trace_path, void (*write_streams)(struct output *, void *context),
                  void *context, struct error *error) {
    size_t stem_length = codec_stem_length(trace_path);
    struct text path = {0};
    text_format(&path, "%.*s.more-%d%s", (int)stem_length, trace_path, getpid(),
                trace_path + stem_length);
    struct output *output = output_open(text_string(&path), error);
    bool succeeded = output != NULL;
    if (output) {
        output_restrict(output, 0600);
        write_streams(output, context);
        succeeded =
            output_commit(output, error) && append_file(text_string(&path), trace_path, error);
        unlink(text_string(&path));
    }
    text_free(&path);
    return succeeded;
}
