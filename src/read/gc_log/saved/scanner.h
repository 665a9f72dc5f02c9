/* Finds the dialects' lines in a piece of a file, and who wrote each. Several scanners can work on
 * one file at once, as each keeps what it finds to itself. */
#ifndef ETCH_READ_GC_LOG_SAVED_SCANNER_H
#define ETCH_READ_GC_LOG_SAVED_SCANNER_H

#include "read/gc_log/log_dialect.h"
#include "read/gc_log/saved/envelope.h"

enum {
    MAX_DIALECTS = 16
};

struct found_line {
    struct log_line line; /* numbered from 0 in its piece, and with no file */
    uint64_t writer;
    uint32_t dialect;
    string_id source; /* in the scanner's names */
};

struct scanner {
    const struct log_dialect *const *dialects;
    size_t dialect_count;
    struct envelope envelope;
    struct origin origin;
    uint32_t line_number;
    uint32_t latest_dialect;
    size_t least_prefix_words[MAX_DIALECTS]; /* plus 1, or 0 before the first line */
    struct arena texts;
    struct string_pool names;

    /* Of the latest piece. */
    VECTOR(struct found_line) found;
    uint32_t line_break_count;
};

/* It must not be moved afterwards. */
void scanner_init(struct scanner *scanner, const struct log_dialect *const *dialects, size_t count);
/* The piece is as lines_split() wants it, and is changed. */
void scanner_scan(struct scanner *scanner, char *piece, size_t length);
/* Takes over what another has learnt of the file's form. */
void scanner_learn_from(struct scanner *scanner, const struct scanner *other);
/* Frees all but the texts. */
void scanner_free(struct scanner *scanner);

#endif
