/* Makes cycles of the pauses and concurrent steps in a Java 8 log, which numbers none of them. */
#ifndef ETCH_READ_GC_LOG_JAVA8_JAVA8_EVENTS_H
#define ETCH_READ_GC_LOG_JAVA8_JAVA8_EVENTS_H

#include "read/gc_log/jvm/jvm_run.h"

enum java8_pause_kind {
    JAVA8_YOUNG,
    JAVA8_MIXED,
    JAVA8_FULL,
    JAVA8_INITIAL_MARK, /* of CMS; that of G1 is part of a young pause */
    JAVA8_REMARK,
    JAVA8_CLEANUP,
};

enum {
    JAVA8_MAX_PHASES = 8
};

struct java8_phase {
    const char *name;
    enum gc_work work;
    int64_t duration_ns;
};

struct java8_heap {
    int64_t before_bytes; /* or UNKNOWN */
    int64_t after_bytes;
};

/* What an outermost bracket held. */
struct java8_pause {
    enum java8_pause_kind kind;
    bool starts_marking;
    string_id cause;
    int64_t start_ns;
    int64_t duration_ns;
    struct java8_heap heap;
    struct java8_heap young;
    struct java8_phase phases[JAVA8_MAX_PHASES];
    size_t phase_count;
};

struct java8_events {
    struct jvm_run run;
    uint32_t concurrent_cycle; /* the one that is running, or NONE */
    bool has_remarked;         /* in that one */
};

void java8_add_pause(struct java8_events *events, const struct java8_pause *pause);
/* `message` is such as "mark-start]", "mark: 0.002/0.004 secs]" or "mark-end, 0.028 secs]". */
void java8_add_concurrent_step(struct java8_events *events, const char *message, int64_t time_ns);
/* A phase that the lines after the latest pause tell of. */
void java8_add_late_phase(struct java8_events *events, struct java8_phase phase);

#endif
