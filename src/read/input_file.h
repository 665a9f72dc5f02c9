/* A file that a load reads, which can be opened as often as its passes need. */
#ifndef ETCH_READ_INPUT_FILE_H
#define ETCH_READ_INPUT_FILE_H

#include "base/input.h"
#include "base/warnings.h"

struct input_file {
    const char *path;
    bool may_fail;     /* it was found in a directory */
    const void *bytes; /* if it is in memory */
    size_t length;
};

struct pipe_copy {
    char *path;
    int descriptor;
};

/* What pipes held, in temporary files, since a pipe gives its content once. Zeroed, it is empty. */
typedef VECTOR(struct pipe_copy) pipe_copies;

bool input_file_is_pipe(const struct input_file *file);
/* Reads the file's copy, if it has one. */
struct input *input_file_open(const struct input_file *file, const pipe_copies *copies,
                              struct error *error);
/* Copies the file if it is a pipe that has no copy yet. */
bool input_file_keep(const struct input_file *file, pipe_copies *copies, struct warnings *warnings,
                     struct error *error);
void input_warn_of_damage(const struct input *input, struct warnings *warnings);
void pipe_copies_free(pipe_copies *copies);

#endif
