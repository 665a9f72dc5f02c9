/* What a runtime's GC log must provide to be read. The list of them is in log_reader.c.
 *
 * A dialect knows only what its runtime prints. It first picks out its own lines, one by one. The
 * code in saved/ undoes whatever happened to them since, and hands them back one run at a time. */
#ifndef ETCH_READ_GC_LOG_LOG_DIALECT_H
#define ETCH_READ_GC_LOG_LOG_DIALECT_H

#include "model/build/builder.h"

#include <string.h>

enum line_claim {
    LINE_FOREIGN,
    LINE_PERHAPS_OWN, /* another dialect that is sure of it comes first */
    LINE_OWN,
};

enum line_traits {
    /* It tells of a collector. Lines of which none does are no log. */
    LINE_TELLS = 1 << 0,
    /* A run has only one line with this trait for each number. */
    LINE_ONCE = 1 << 1,
    /* Of several such lines in a row, only the last matters. */
    LINE_TRANSIENT = 1 << 2,
};

/* What a dialect says of one of its lines. It starts with nothing known. */
struct line_mark {
    const char *start; /* of what the runtime wrote; NULL if the line does not show it */
    int64_t time_ns;   /* the runtime's own stamp */
    int64_t number;    /* of the cycle, counted by the runtime; -1 for its very first line */
    uint64_t writer;   /* lines that differ in this are of different runs */
    unsigned traits;   /* enum line_traits */
    const char *rest;  /* if set, only the text from here on is kept */
    uint64_t note;     /* whatever saves the dialect reading the line twice */
};

struct log_line {
    const char
        *text; /* from mark.rest or mark.start on; something may follow what the runtime wrote */
    int64_t time_ns; /* as marked, or else that of the line before; UNKNOWN if none has one */
    int64_t number;
    int64_t saved_ns; /* the Unix time that whatever saved the line gave it, or UNKNOWN */
    uint64_t note;
    uint32_t line_number;
    uint32_t file : 24;
    uint32_t traits : 8;
};

static inline bool log_lines_say_the_same(const struct log_line *a, const struct log_line *b) {
    return a->note == b->note && strcmp(a->text, b->text) == 0;
}

/* The lines of one run of one program, in order, each once. */
struct log_run {
    struct builder *builder;
    const struct log_line *lines;
    size_t line_count;
    const char *source;            /* a name for the program, such as "web-1"; or empty */
    const char *const *file_names; /* by log_line.file */
};

struct log_dialect {
    const char *format;
    const char *how_to_log; /* "Go (GODEBUG=gctrace=1)" */
    /* The log is a whole system's, so its lines are never of different runs. */
    bool is_shared;
    /* A line has no line break, control character or space at its end. */
    enum line_claim (*recognise)(const char *line, struct line_mark *mark);
    void (*read)(const struct log_run *run);
};

extern const struct log_dialect jvm_log_dialect;
extern const struct log_dialect java8_log_dialect;
extern const struct log_dialect go_log_dialect;
extern const struct log_dialect node_log_dialect;
extern const struct log_dialect cpython_log_dialect;
extern const struct log_dialect art_log_dialect;

#endif
