/* The collections of one JVM, as its log's lines tell them.
 *
 * They wait until the log ends, since only then is it known what the log leaves out. */
#ifndef ETCH_READ_GC_LOG_JVM_RUN_H
#define ETCH_READ_GC_LOG_JVM_RUN_H

#include "read/gc_log/jvm_line.h"
#include "read/gc_log/log_dialect.h"
#include "read/gc_log/log_events.h"

#define JVM_FORCED_CAUSE "System.gc()"

/* Steps on one lane follow each other. Stalls are on their own threads. */
enum jvm_lane {
    JVM_LANE_PAUSES,
    JVM_LANE_CONCURRENT,
    JVM_LANE_OLD_GENERATION,
    JVM_LANE_COUNT,
};

struct jvm_cycle {
    struct log_cycle told;
    bool is_open;          /* a line began it, and none has ended it yet */
    bool has_own_duration; /* else it lasts from its first step to its last */
    bool has_concurrent_step;
    bool has_marked_from_roots;
    int64_t end_ns;        /* of its latest step, or UNKNOWN */
    uint32_t latest_pause; /* in `steps`, or NONE */
};

struct jvm_placed_step {
    struct log_work work;
    uint32_t cycle; /* or NONE */
    enum jvm_lane lane;
    string_id thread; /* of a stall, in place of a lane */
};

struct jvm_run {
    struct string_pool *strings;
    const char *collector; /* or NULL */
    enum jvm_clock clock;
    size_t decorator_count;
    int64_t pid; /* or UNKNOWN */
    int64_t first_ns;
    int64_t now_ns; /* of the line being read; with no clock, a count of lines */
    int64_t last_ns;
    int64_t greatest_id;
    bool has_pause;
    string_id next_cause; /* what is known to have set off the next cycle */
    uint32_t latest_pause;
    int64_t lane_end_ns[JVM_LANE_COUNT];
    struct map cycle_index;
    VECTOR(struct jvm_cycle) cycles;
    VECTOR(struct jvm_placed_step) steps;
};

struct jvm_run jvm_run_create(struct string_pool *strings, const struct jvm_line *first);
/* Reads a line that has an id, or is a stall or a trigger. */
enum line_verdict jvm_run_read(struct jvm_run *run, const struct jvm_line *line);
/* Hands the run to the builder, and frees it. */
void jvm_run_finish(struct jvm_run *run, struct builder *builder);

bool jvm_is_stall(const char *message);
bool jvm_is_trigger(const char *message);

#endif
