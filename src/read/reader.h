/* What a format must provide to be read. The list of formats is in readers.c. */
#ifndef ETCH_READ_READER_H
#define ETCH_READ_READER_H

#include "base/input.h"
#include "model/build/builder.h"

struct reader {
    const char *format;
    /* Is this the start of such a file? `head` is as input_head() gives it, and is not empty. */
    bool (*sniff)(const uint8_t *head, size_t length);
    /* Damage is a warning. Fails only if the file is no trace after all, or is past a limit.
     * The caller warns of input_damage(). */
    bool (*read)(struct input *input, struct builder *builder, struct error *error);
    /* Optional. Asked only if no reader's sniff agrees. */
    bool (*sniff_loosely)(const uint8_t *head, size_t length);
    /* Optional. Shown each input before any is read, when there are several. It may miss the files
     * of an archive. It gives no warnings. */
    void (*preview)(struct input *input, struct builder *builder);
    /* Optional. Called once after the last input if it was shown any, also after a failure. What it
     * adds belongs to the last source. */
    void (*finish)(struct builder *builder);

    /* In place of read(), for the one format whose files may continue each other. gather() keeps
     * what a file holds in `*gathered`, which starts as NULL. After the last file, add_gathered()
     * begins and ends a source for each, adds their events, and frees what was gathered. */
    bool (*gather)(void **gathered, struct input *input, struct error *error);
    void (*add_gathered)(void *gathered, struct builder *builder);
};

/* The reader that knows this content, or NULL, as for an empty one. */
const struct reader *reader_for(const uint8_t *head, size_t length);

#endif
