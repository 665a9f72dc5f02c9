/* The file that -o names, for a command that makes it from traces.
 *
 * It never replaces a trace that is being recorded, nor any trace with something that is not one.
 * It holds what the inputs held, so it is no more readable than the most private of them. */
#ifndef ETCH_CLI_OUTPUT_FILE_H
#define ETCH_CLI_OUTPUT_FILE_H

#include "cli/invocation.h"

/* Fill in the first two members. */
struct output_file {
    const char *path; /* "-" is standard output */
    bool is_trace;    /* etch can read back what will be written */

    struct output *output;
    size_t input_count; /* of the files that the operands name */
    bool is_input;      /* it is one of them */
};

/* Call it before reading, so that a path which cannot be written fails before a long read. These
 * set the invocation's error on failure. */
bool output_file_open(struct output_file *file, struct invocation *invocation);
/* Puts the file in place if it `is_whole`, and otherwise leaves what was there. */
bool output_file_close(struct output_file *file, struct invocation *invocation, bool is_whole);

#endif
