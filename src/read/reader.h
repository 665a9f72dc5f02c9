/* What a format must provide to be read. The list of formats is in readers.c. */
#ifndef ETCH_READ_READER_H
#define ETCH_READ_READER_H

#include "base/input.h"
#include "model/builder.h"

struct reader {
    const char *format;
    /* Is this the start of such a file? `head` is as input_head() gives it, and is not empty. */
    bool (*sniff)(const uint8_t *head, size_t length);
    /* Damage is a warning. Fails only if the file is no trace after all, or is past a limit.
     * The caller warns of input_damage(). */
    bool (*read)(struct input *input, struct builder *builder, struct error *error);
    /* Optional. Shown the head of each input before any is read, when there are several. */
    void (*preview)(const uint8_t *head, size_t length, struct builder *builder);
};

/* The reader that knows this content, or NULL. */
const struct reader *reader_for(const uint8_t *head, size_t length);

#endif
