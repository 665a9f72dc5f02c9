/* The content of a file or pipe, whatever it is wrapped in.
 *
 * Compression is told by its first bytes and undone. An archive gives its files one at a time. Text
 * that starts with a UTF-16 byte order mark comes out as UTF-8, and a UTF-8 mark is dropped. One
 * thread at a time may read; reading on the thread that opened the input reports progress. */
#ifndef ETCH_BASE_INPUT_H
#define ETCH_BASE_INPUT_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

enum {
    INPUT_HEAD_BYTES = 64 << 10
};

struct input;

/* Reads `descriptor` from where it stands, and closes it in input_close() or on failure.
 * `name` is for messages, and must outlive the input. */
struct input *input_open(int descriptor, const char *name, struct error *error);
/* The same, but nothing is undone: the content is the bytes as they are. */
struct input *input_open_raw(int descriptor, const char *name, struct error *error);
/* Reads bytes that outlive the input. */
struct input *input_open_memory(const void *bytes, size_t length, const char *name,
                                struct error *error);
void input_close(struct input *input);

/* Moves on to the next file of an archive, as if that had been opened. Returns false if there is
 * none; input_damage() then tells whether the archive ended early. */
bool input_next_member(struct input *input);
/* Is the content a file in an archive? */
bool input_is_member(const struct input *input);

/* For a file in an archive, "logs.zip/gc.log", which is valid until the next one. */
const char *input_name(const struct input *input);
/* The first INPUT_HEAD_BYTES of the content, or all of it if it is shorter. Consumes nothing. */
const uint8_t *input_head(const struct input *input, size_t *length);
/* Fills `buffer`; returns less than `length` only at the end, or at damage. */
size_t input_read(struct input *input, void *buffer, size_t length);
/* For the thread that opened the input, while another one reads it. */
void input_report_progress(struct input *input);
/* NULL, or why the content ended early: a cut or corrupt compressed stream, or a failed read. */
const char *input_damage(const struct input *input);
/* In place of input_read(): a descriptor that holds the whole content from offset 0, for pread.
 * It is the file itself where that is plain, else a temporary copy. The input owns it.
 * Returns -1 on failure. */
int input_seekable(struct input *input, struct error *error);

#endif
