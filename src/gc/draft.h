/* A model in the making, and the steps that make it. Private to src/gc.
 *
 * A dialect adds collectors, cycles, pauses and phases in any order, and sets to 0 those of a
 * collector's time_ns and work_ns that its source tells. The later steps know no dialect. */
#ifndef ETCH_GC_DRAFT_H
#define ETCH_GC_DRAFT_H

#include "gc/gc_model.h"
#include "gc/intervals.h"

struct gc_draft {
    const struct trace *trace;
    const struct gc_options *options;
    struct gc_model *model;
    const char **texts; /* the model's copy of each of the trace's strings, made on demand */
    struct intervals mutator_work; /* stalls and incremental work, by track */
};

/* One runtime's way of telling of its collections. The list of them is in gc_model.c. */
struct gc_dialect {
    bool (*uses_name)(const char *name);
    void (*recognise)(struct gc_draft *draft);
};

extern const struct gc_dialect gc_vocabulary_dialect;
extern const struct gc_dialect gc_v8_dialect;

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
/* One of a span's values: UNKNOWN, or the empty string, if it is absent or of another type. */
int64_t gc_span_integer(const struct trace *trace, uint32_t span, string_id key);
string_id gc_span_string(const struct trace *trace, uint32_t span, string_id key);

/* The later steps, in order. */

/* Divides each phase's exclusive time among the kinds of time and work, and notes the delays. */
void gc_account_time(struct gc_draft *draft);
void gc_measure_allocation(struct gc_model *model);
/* All else that a collector holds, but for what follows. */
void gc_sum_figures(struct gc_model *model);
/* A collector's life, paused share and MMU. */
void gc_measure_utilisation(const struct gc_draft *draft, struct gc_collector *collector);
void gc_index_delays(struct gc_draft *draft);

/* Notes a stall or some incremental work, for gc_index_delays(). */
void gc_note_delay(struct gc_draft *draft, track_id track, struct gc_delay delay);

/* Adds to a figure that is UNKNOWN until something is known. */
static inline void gc_add_known(int64_t *sum, int64_t value) {
    if (value != UNKNOWN) {
        *sum = *sum == UNKNOWN ? value : time_max(add_saturating(*sum, value), UNKNOWN + 1);
    }
}

#endif
