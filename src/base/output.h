/* Buffered writing to a file, standard output or memory; plain, gzip or zstd.
 *
 * A file gets its name only in output_commit(), so a failed write leaves
 * no half file and never destroys an input. The first failure is kept and reported by the commit.
 */
#ifndef ETCH_BASE_OUTPUT_H
#define ETCH_BASE_OUTPUT_H

#include "base/error.h"
#include "base/text.h"

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    OUTPUT_RESERVED_BYTES = 256
};

struct output;

/* "-" is standard output. A path that ends in .gz or .zst is compressed. */
struct output *output_open(const char *path, struct error *error);
/* Appends to `text`, which is complete after a flush or the commit. */
struct output *output_open_text(struct text *text);
/* A file gets the mode of the one it replaces, or the usual one. This takes from others what is not
 * in `allowed`, so that what is made from a private trace stays private. */
void output_restrict(struct output *output, mode_t allowed);
/* The group that the file belongs to. */
gid_t output_group(const struct output *output);
/* Before the first write: compresses with gzip, unless the path chose a compression already. */
void output_use_gzip(struct output *output);

void output_write(struct output *output, const void *bytes, size_t length);
void output_text(struct output *output, const char *text);
/* Writes a file from its start, up to `most_bytes`. False, with errno, if it could not be read. */
bool output_copy_file(struct output *output, int descriptor, uint64_t most_bytes);
/* For formatting in place: room for OUTPUT_RESERVED_BYTES. Pass on the end of what was put there.
 */
char *output_reserve(struct output *output);
void output_advance(struct output *output, const char *end);
/* Passes on what is in the buffer; a compressor may still hold some back. */
void output_flush(struct output *output);

/* Each of these frees the output. */
bool output_commit(struct output *output, struct error *error);
void output_discard(struct output *output);

/* Removes the temporary files of open outputs, for a process about to die. Async-signal-safe. */
void output_remove_temporaries(void);

#endif
