#include "read/input_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_standard_input(const struct input_file *file) {
    return strcmp(file->path, "-") == 0;
}

static int find_copy(const struct input_file *file, const pipe_copies *copies) {
    for (size_t i = 0; i < copies->count; i++) {
        if (strcmp(copies->items[i].path, file->path) == 0) {
            return copies->items[i].descriptor;
        }
    }
    return -1;
}

static const char *name_of(const struct input_file *file) {
    return is_standard_input(file) ? "standard input" : file->path;
}

static int open_descriptor(const struct input_file *file, const pipe_copies *copies,
                           struct error *error) {
    int descriptor = find_copy(file, copies);
    if (descriptor >= 0) {
        lseek(descriptor, 0, SEEK_SET);
        descriptor = dup(descriptor);
    } else {
        descriptor =
            is_standard_input(file) ? dup(STDIN_FILENO) : open(file->path, O_RDONLY | O_CLOEXEC);
    }
    if (descriptor < 0) {
        error_set(error, "%s: %s", name_of(file), strerror(errno));
    }
    return descriptor;
}

struct input *input_file_open(const struct input_file *file, const pipe_copies *copies,
                              struct error *error) {
    if (file->bytes) {
        return input_open_memory(file->bytes, file->length, file->path, error);
    }
    int descriptor = open_descriptor(file, copies, error);
    return descriptor < 0 ? NULL : input_open(descriptor, name_of(file), error);
}

void input_warn_of_damage(const struct input *input, struct warnings *warnings) {
    if (input_damage(input)) {
        warnings_note(warnings, "damaged_stream", "%s: %s; what came before was read",
                      input_name(input), input_damage(input));
    }
}

bool input_file_is_pipe(const struct input_file *file) {
    struct stat status;
    return !file->bytes &&
           (is_standard_input(file) || (stat(file->path, &status) == 0 &&
                                        !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)));
}

bool input_file_keep(const struct input_file *file, pipe_copies *copies, struct warnings *warnings,
                     struct error *error) {
    if (!input_file_is_pipe(file) || find_copy(file, copies) >= 0) {
        return true;
    }
    int original = open_descriptor(file, copies, error);
    struct input *input = original < 0 ? NULL : input_open_raw(original, name_of(file), error);
    if (!input) {
        return false;
    }
    int descriptor = input_seekable(input, error);
    if (descriptor >= 0) {
        VECTOR_PUSH(copies, (struct pipe_copy){memory_copy_text(file->path), dup(descriptor)});
    }
    input_warn_of_damage(input, warnings);
    input_close(input);
    return descriptor >= 0;
}

void pipe_copies_free(pipe_copies *copies) {
    for (size_t i = 0; i < copies->count; i++) {
        memory_free(copies->items[i].path);
        close(copies->items[i].descriptor);
    }
    VECTOR_FREE(copies);
}
