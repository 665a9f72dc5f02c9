/* Turns what a log tells into the gc.* events of format/gc_events.h. */
#ifndef ETCH_READ_GC_LOG_LOG_EVENTS_H
#define ETCH_READ_GC_LOG_LOG_EVENTS_H

#include "format/gc_events.h"
#include "read/gc_log/log_dialect.h"

/* Makes the events of one run. It holds the ids of the texts that nearly every event has. */
struct log_writer;

struct log_collector {
    struct log_writer *writer;
    process_id process;
    string_id name;
    int64_t instance;
    unsigned flags; /* what all its events have: GC_SOURCE_FLAGS and GC_THREAD_LOCAL */
    bool has_one_cycle_at_a_time; /* so its cycles are spans of their thread, and need no id */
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
    bool has_cpu_time;
    enum gc_work work; /* of a phase */
    unsigned flags;
    string_id label;
    uint32_t count; /* as GC_KEY_COUNT, or 0 */
    struct log_time time;
    int64_t cpu_ns;
    int64_t window_ns;     /* as GC_KEY_WINDOW, or 0 */
    int64_t per_thread_ns; /* as GC_KEY_PER_THREAD, or 0 */
};

struct log_writer *log_writer_create(struct builder *builder);
/* Adds the last events, and frees the writer. */
void log_writer_finish(struct log_writer *writer);
string_id log_intern(struct log_writer *writer, const char *text, size_t length);
string_id log_intern_text(struct log_writer *writer, const char *text);

/* The collector of a process of its own, though that may share its pid, which may be UNKNOWN. */
struct log_collector log_collector_create(struct log_writer *writer, const struct log_run *run,
                                          const char *runtime, int64_t pid);
/* A thread of the collector's process that the log tells only by its part or its name. */
track_id log_thread(const struct log_collector *collector, const char *name);
/* With nothing else known. */
struct log_cycle log_cycle_create(int64_t id, int64_t line_ns);

void log_add_cycle(const struct log_collector *collector, track_id thread,
                   const struct log_cycle *cycle);
/* `cycle` is NULL for work that is part of none. */
void log_add_work(const struct log_collector *collector, track_id thread,
                  const struct log_cycle *cycle, const struct log_work *work);
/* Instants that show the process to have been alive. */
void log_add_life(const struct log_collector *collector, track_id thread, int64_t first_ns,
                  int64_t last_ns);
/* For stamps that count from the program's start, and a log that has no line for that: 0 if the
 * first line comes as soon as any other might, and else the time of that line. */
int64_t log_run_start_ns(const struct log_run *run);

void log_warn_unreadable(const struct log_run *run, const struct log_line *line);

#endif
