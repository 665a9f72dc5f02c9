/* Takes apart one line of the JVM's unified log, under any decorators. It keeps no state.
 *
 *     [1.104s][info][gc] GC(2) Pause Young (Normal) (G1 Evacuation Pause) 44M->35M(64M) 4.000ms
 *     decorators         id    title       remarks                        heap          duration */
#ifndef ETCH_READ_GC_LOG_JVM_JVM_LINE_H
#define ETCH_READ_GC_LOG_JVM_JVM_LINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* The better the clock, the later it comes here. */
enum jvm_clock {
    JVM_CLOCK_NONE,
    JVM_CLOCK_UNIX_MS,
    JVM_CLOCK_DATE,
    JVM_CLOCK_UPTIME,
    JVM_CLOCK_NANOSECONDS,
};

enum jvm_tags {
    JVM_TAGS_ABSENT,
    JVM_TAGS_GC_ALONE, /* results only: never the start of a pause */
    JVM_TAGS_TIMINGS,  /* gc with start, phases or marking */
    JVM_TAGS_OTHER_GC, /* or safepoint */
};

struct jvm_line {
    const char *start; /* of the decorators, or else of the id; NULL if there are neither */
    size_t decorator_count;
    enum jvm_clock clock;
    int64_t time_ns;
    enum jvm_tags tags;
    bool has_level;
    bool is_verbose;     /* debug or trace */
    int64_t number;      /* the first decorator that is a bare number, or UNKNOWN */
    bool number_is_pid;  /* a tid follows it; alone it may be either */
    int64_t id;          /* GC(n), or UNKNOWN */
    char generation;     /* the 'Y', 'y' or 'O' of generational ZGC, or 0 */
    const char *message; /* what follows all that */
    uint8_t title;       /* of a step; jvm_message_classify() finds it */
};

struct slice {
    const char *text;
    size_t length;
};

/* A message that names a step, and at the step's end gives its figures. */
struct jvm_step {
    struct slice title;
    struct slice remarks; /* all the parentheses */
    int64_t heap_before_bytes;
    int64_t heap_after_bytes;
    int64_t duration_ns;
    bool is_aborted;
};

void jvm_line_read(const char *text, struct jvm_line *line);
/* What follows the step and is no figure is passed over: a log store may have added it. */
bool jvm_step_read(const char *message, struct jvm_step *step);
/* Takes the first of some remarks, without its parentheses. */
bool jvm_remark_take(struct slice *remarks, struct slice *remark);

static inline bool slice_starts_with(struct slice slice, const char *text) {
    return slice.length >= strlen(text) && memcmp(slice.text, text, strlen(text)) == 0;
}

static inline bool slice_is(struct slice slice, const char *text) {
    return slice.length == strlen(text) && slice_starts_with(slice, text);
}

#endif
