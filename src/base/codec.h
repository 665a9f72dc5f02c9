/* The wrappings that content comes in: compression and text encodings.
 *
 * A codec does no I/O. Each step moves bytes from one buffer to another, as many as it can. */
#ifndef ETCH_BASE_CODEC_H
#define ETCH_BASE_CODEC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    /* A step always makes progress if it has this much room, and this much input or the last. */
    CODEC_STEP_BYTES = 16
};

/* A step advances both pointers past what it used. */
struct codec_buffers {
    const uint8_t *from;
    const uint8_t *from_end;
    uint8_t *to;
    uint8_t *to_end;
    bool is_last;        /* nothing follows from_end */
    const char *problem; /* a literal; set with CODEC_FAILED */
};

enum codec_status {
    CODEC_MORE,
    CODEC_DONE,
    CODEC_FAILED
};

struct codec {
    const char *name;
    /* NULL if the library cannot start. */
    void *(*open)(void);
    enum codec_status (*step)(void *state, struct codec_buffers *buffers);
    void (*close)(void *state);
};

/* What undoes the wrapping that content with this start is in, or NULL. */
const struct codec *codec_for_content(const uint8_t *head, size_t length);
/* What undoes a zlib stream, which has no magic number to be told by. */
const struct codec *codec_for_zlib(void);
/* What compresses a file of this name, or NULL. */
const struct codec *codec_for_path(const char *path);
/* The length of `path` without the ending that codec_for_path() goes by. */
size_t codec_stem_length(const char *path);

#endif
