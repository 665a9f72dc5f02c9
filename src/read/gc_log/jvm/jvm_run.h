/* The collections of one JVM, as its log tells them in either format.
 *
 * They wait until the log ends, since only then is it known what the log leaves out. */
#ifndef ETCH_READ_GC_LOG_JVM_JVM_RUN_H
#define ETCH_READ_GC_LOG_JVM_JVM_RUN_H

#include "read/gc_log/jvm/jvm_phase_totals.h"

#define JVM_STOPPED_MESSAGE "Total time for which application threads were stopped: "

/* Steps on one lane follow each other. Stalls are on their own threads. */
enum jvm_lane {
    JVM_LANE_PAUSES,
    JVM_LANE_CONCURRENT,
    JVM_LANE_OLD_GENERATION,
    JVM_LANE_SAFEPOINTS,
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
    const struct log_run *log;
    struct log_writer *writer;
    const char *collector; /* or NULL */
    bool is_timed;
    int64_t pid; /* or UNKNOWN */
    struct extent life;
    int64_t now_ns;       /* when the step being read ended; with no clock, a count of lines */
    string_id next_cause; /* what is known to have set off the next cycle */
    uint32_t latest_pause;
    int64_t earlier_pause_end_ns; /* of the one before that */
    size_t first_step_since_safepoint;
    int64_t lane_end_ns[JVM_LANE_COUNT];
    int64_t id_less_place;
    struct map cycle_index;
    VECTOR(struct jvm_cycle) cycles;
    VECTOR(struct jvm_placed_step) steps;
    bool sums_phases;
    struct jvm_phase_totals phase_totals;
    uint32_t cycle_of_waiting_phases;
};

struct jvm_run jvm_run_create(const struct log_run *log);
void jvm_run_advance(struct jvm_run *run, int64_t time_ns);
/* Hands the run to the builder, and frees it. */
void jvm_run_finish(struct jvm_run *run);

/* Adding a cycle or a step moves the others. */

/* NULL if there is none. */
struct jvm_cycle *jvm_run_find_cycle(struct jvm_run *run, int64_t id);
/* Finds or adds. */
struct jvm_cycle *jvm_run_cycle(struct jvm_run *run, int64_t id);
void jvm_cycle_include(struct jvm_cycle *cycle, int64_t start_ns, int64_t end_ns);
void jvm_cycle_add_freed(struct jvm_cycle *cycle, int64_t bytes);
/* What the heap shrank by was freed only in a step so brief that nothing was allocated meanwhile.
 */
void jvm_cycle_add_heap(struct jvm_cycle *cycle, int64_t before_bytes, int64_t after_bytes,
                        bool is_brief);

/* A phase with no place in time. `cycle` may be NULL. */
struct jvm_placed_step *jvm_run_add_step(struct jvm_run *run, const struct jvm_cycle *cycle,
                                         string_id label, int64_t duration_ns);
/* A part of the cycle's pause, of which only the length is known. */
void jvm_run_add_pause_phase(struct jvm_run *run, const struct jvm_cycle *cycle, string_id label,
                             enum gc_work work, int64_t duration_ns);
void jvm_run_settle_phases(struct jvm_run *run);
/* Makes a step end now, or as near to that as its lane allows. */
void jvm_run_place(struct jvm_run *run, struct jvm_cycle *cycle, struct jvm_placed_step *step);
/* One that ends now. It `collects` if it is a whole cycle, or the way one ends. */
void jvm_run_add_pause(struct jvm_run *run, struct jvm_cycle *cycle, string_id label,
                       int64_t duration_ns, bool collects);
void jvm_run_set_cpu_time(struct jvm_run *run, uint32_t step, int64_t cpu_ns);
/* One that ends now. It counts if it held a pause, or is known to be the collector's. */
void jvm_run_add_safepoint(struct jvm_run *run, int64_t reaching_ns, int64_t total_ns,
                           bool is_of_collector);
/* Reads JVM_STOPPED_MESSAGE, which tells of a safepoint up to Java 12. */
bool jvm_run_read_stopped(struct jvm_run *run, const char *message);

#endif
