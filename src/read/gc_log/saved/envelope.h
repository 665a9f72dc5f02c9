/* Finds the program's own line in the record that a log store made of it: JSON, CSV or logfmt. */
#ifndef ETCH_READ_GC_LOG_SAVED_ENVELOPE_H
#define ETCH_READ_GC_LOG_SAVED_ENVELOPE_H

#include "base/vector.h"
#include "read/gc_log/saved/origin.h"

enum {
    /* A program's JSON inside that of its container. */
    ENVELOPE_MAX_DEPTH = 2
};

struct envelope_field {
    const char *key; /* of length 0 if there is none */
    const char *value;
    size_t key_length;
    size_t length;
    bool is_quoted;
};

struct envelope_record {
    const char *start;
    bool has_backslash_escapes;
    VECTOR(struct envelope_field) fields;
    size_t offered; /* the field being offered */
    struct text unescaped;
};

/* Is shown each text that may be the program's line, clean. Returns whether it takes it. */
typedef bool envelope_visitor(void *context, const char *line, size_t length);

/* Opens the lines of one file, in order. Start with the first two members set. */
struct envelope {
    envelope_visitor *visit;
    void *context;

    char delimiter; /* of a table, once its header has been seen; else 0 */
    bool has_given_line;
    struct text header;
    VECTOR(struct envelope_field) columns;
    struct envelope_record records[ENVELOPE_MAX_DEPTH];
    size_t depth; /* how many records are around the text being offered */
};

/* Offers the line's fields, and if none is taken the line as it is. It may be changed. */
void envelope_open(struct envelope *envelope, char *line, size_t length);
/* For the visitor: adds what the records around its text say of it. */
void envelope_read_origin(const struct envelope *envelope, struct origin *origin);
/* Takes over the other's table header, if it has seen one. */
void envelope_learn_from(struct envelope *envelope, const struct envelope *other);
void envelope_free(struct envelope *envelope);

#endif
