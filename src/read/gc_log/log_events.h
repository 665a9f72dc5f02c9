/* Turns what a log tells into the gc.* events of format/gc_events.h. */
#ifndef ETCH_READ_GC_LOG_LOG_EVENTS_H
#define ETCH_READ_GC_LOG_LOG_EVENTS_H

#include "format/gc_events.h"
#include "model/builder.h"

struct log_collector {
    struct builder *builder;
    process_id process;
    const char *name;
    int64_t instance;
    unsigned flags; /* GC_SOURCE_FLAGS */
};

/* When something happened. What a log does not place becomes an instant, at the time of its line.
 */
struct log_time {
    int64_t line_ns;
    int64_t start_ns;    /* or UNKNOWN */
    int64_t duration_ns; /* or UNKNOWN */
};

struct log_cycle {
    int64_t id;
    unsigned flags;
    string_id kind;
    string_id cause;
    struct log_time time;
    int64_t amounts[GC_AMOUNT_COUNT];
    int64_t heap_before_bytes;
    int64_t heap_after_bytes;
};

/* A pause or a phase. */
struct log_work {
    bool is_pause;
    enum gc_work work; /* of a phase */
    unsigned flags;
    string_id label;
    struct log_time time;
    int64_t cpu_ns;
};

/* With nothing else known. */
struct log_cycle log_cycle_create(int64_t id, int64_t line_ns);
/* A thread of the collector's process that the log tells only by its part or its name. */
track_id log_thread(const struct log_collector *collector, const char *name);

void log_add_cycle(const struct log_collector *collector, track_id thread,
                   const struct log_cycle *cycle);
/* `cycle` is NULL for work that is part of none. */
void log_add_work(const struct log_collector *collector, track_id thread,
                  const struct log_cycle *cycle, const struct log_work *work);
/* An instant that shows the process to have been alive. */
void log_add_mark(const struct log_collector *collector, track_id thread, const char *name,
                  int64_t time_ns);

#endif
