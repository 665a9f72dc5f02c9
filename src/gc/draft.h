/* A model in the making. Private to src/gc.
 *
 * A dialect adds collectors, cycles, pauses and phases in any order, and sets to 0 those of a
 * collector's time_ns and work_ns that its source tells. The later steps know no dialect. */
#ifndef ETCH_GC_DRAFT_H
#define ETCH_GC_DRAFT_H

#include "gc/gc_model.h"
#include "gc/intervals.h"

/* Work that held up a mutator, in pieces whose places the source does not tell. */
struct gc_scattered_work {
    uint32_t collector;
    track_id track;
    int64_t from_ns;
    int64_t to_ns;
    int64_t busy_ns;
};

/* A stretch of safepoint, stall or incremental work. */
struct gc_mutator_work {
    struct gc_delay delay;
    track_id track; /* NONE if it holds up the whole process */
};

struct gc_draft {
    const struct trace *trace;
    const struct gc_options *options;
    struct gc_model *model;
    const char **texts; /* the model's copy of each of the trace's strings, made on demand */
    VECTOR(struct gc_mutator_work) mutator_work;
    VECTOR(struct gc_scattered_work) scattered_work;
};

/* For dialects. New items have nothing known but what is given. */

uint32_t gc_draft_add_collector(struct gc_draft *draft, const char *name, process_id process);
uint32_t gc_draft_add_cycle(struct gc_draft *draft, uint32_t collector, int64_t id,
                            int64_t seen_ns);
/* Their track and times are the span's. They belong to no cycle. */
struct gc_pause gc_draft_pause(const struct gc_draft *draft, uint32_t span, uint32_t collector);
struct gc_phase gc_draft_phase(const struct gc_draft *draft, uint32_t span, uint32_t collector);
void gc_collector_tell_work(struct gc_collector *collector);

/* The model's copy of one of the trace's strings; NULL for the empty one. */
const char *gc_draft_text(struct gc_draft *draft, string_id id);
/* A description of a thread or fiber that the model owns; NULL for NONE. */
const char *gc_draft_thread_name(struct gc_draft *draft, track_id track);
/* One of a span's values: UNKNOWN, or the empty string, if it is absent or of another type. */
int64_t gc_span_integer(const struct trace *trace, uint32_t span, string_id key);
int64_t gc_arg_integer(const struct arg *value);
string_id gc_span_string(const struct trace *trace, uint32_t span, string_id key);

/* Adds to a figure that is UNKNOWN until something is known. */
static inline void gc_add_known(int64_t *sum, int64_t value) {
    if (value != UNKNOWN) {
        *sum = *sum == UNKNOWN ? value : time_max(add_saturating(*sum, value), UNKNOWN + 1);
    }
}

#endif
