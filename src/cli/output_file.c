#include "cli/output_file.h"

#include "format/files/status.h"
#include "read/load.h"
#include "read/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

static bool is_standard_stream(const char *path) {
    return strcmp(path, "-") == 0;
}

/* Reads `head`, or if that is NULL the whole file. */
static bool loads_as_trace(const char *path, const uint8_t *head, size_t length) {
    static const struct selection everything;
    struct catalog catalog = {0};
    struct sink nothing = {0};
    struct warnings warnings = {0};
    struct load load = {.paths = &path,
                        .path_count = 1,
                        .selection = &everything,
                        .catalog = &catalog,
                        .sink = &nothing,
                        .warnings = &warnings};
    struct error ignored;
    bool loads = head ? load_memory(&load, head, length, &ignored) : load_files(&load, &ignored);
    warnings_free(&warnings);
    catalog_free(&catalog);
    return loads;
}

/* Any JSON starts like a trace, so the reader has the last word. The head is nearly always enough
 * for it to say yes. An .etch file counts even if it is damaged, or too new to read. */
static bool holds_trace(const char *path) {
    struct error ignored;
    struct input *input =
        input_file_open(&(struct input_file){.path = path}, &(pipe_copies){0}, &ignored);
    if (!input) {
        return false;
    }
    size_t length;
    const uint8_t *head = input_head(input, &length);
    const struct reader *reader = reader_for(head, length);
    bool is_trace = reader && (strcmp(reader->format, "etch") == 0 ||
                               loads_as_trace(path, head, length) || loads_as_trace(path, NULL, 0));
    input_close(input);
    return is_trace;
}

static bool may_replace(const struct output_file *file, struct error *error) {
    const char *path = file->path;
    struct stat status;
    if (is_standard_stream(path) || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return true;
    }
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return error_set(error, "%s: cannot tell whether it is a trace (%s), so it is not replaced",
                         path, strerror(errno));
    }
    struct file_header header;
    bool is_live = trace_is_live(descriptor, &header);
    close(descriptor);
    if (is_live) {
        return error_set(error, "%s: a trace is being recorded there; write to another name", path);
    }
    return file->is_trace || !holds_trace(path) ||
           error_set(error,
                     "%s: it is a trace, and the result would not be one; write to another name, "
                     "or remove it first",
                     path);
}

/* The group's bits speak for the output only if it is the same group, and they are not the mask of
 * an access control list. A pipe tells nothing of its source, and has the mode 0600. */
static mode_t mode_allowed_by(const char *path, const struct stat *input, gid_t output_group) {
    const char *list = "system.posix_acl_access";
    ssize_t list_bytes = is_standard_stream(path) ? fgetxattr(STDIN_FILENO, list, NULL, 0)
                                                  : getxattr(path, list, NULL, 0);
    if (input->st_gid == output_group && list_bytes <= 0) {
        return input->st_mode;
    }
    mode_t of_all = input->st_mode & (input->st_mode >> 3) & S_IRWXO;
    return S_IRWXU | of_all << 3 | of_all;
}

static void inspect_inputs(struct output_file *file, const struct path_list *inputs) {
    struct stat old;
    bool exists = !is_standard_stream(file->path) && stat(file->path, &old) == 0;
    file->input_count = inputs->paths.count;
    for (size_t i = 0; i < inputs->paths.count; i++) {
        const char *path = inputs->paths.items[i];
        struct stat input;
        if ((is_standard_stream(path) ? fstat(STDIN_FILENO, &input) : stat(path, &input)) != 0) {
            continue; /* reading it will give the error */
        }
        output_restrict(file->output, mode_allowed_by(path, &input, output_group(file->output)));
        file->is_input |= exists && S_ISREG(input.st_mode) && input.st_dev == old.st_dev &&
                          input.st_ino == old.st_ino;
    }
}

bool output_file_open(struct output_file *file, struct invocation *invocation) {
    struct path_list inputs = {0};
    bool succeeded = true;
    for (size_t i = 0; succeeded && i < invocation->operand_count; i++) {
        succeeded = path_list_add(&inputs, invocation->operands[i], &invocation->error);
    }
    if (succeeded && may_replace(file, &invocation->error)) {
        file->output = output_open(file->path, &invocation->error);
    }
    if (file->output) {
        inspect_inputs(file, &inputs);
    }
    path_list_free(&inputs);
    return file->output != NULL;
}

/* It looks again, since a recording may have begun at the path during a long read. */
bool output_file_close(struct output_file *file, struct invocation *invocation, bool is_whole) {
    if (is_whole && may_replace(file, &invocation->error)) {
        return output_commit(file->output, &invocation->error);
    }
    output_discard(file->output);
    return false;
}
