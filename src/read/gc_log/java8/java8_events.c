/* Each young, mixed or full pause is a cycle. So is each concurrent cycle, with the pauses that
 * mark for it. The kinds are named as the unified log names them. */
#include "read/gc_log/java8/java8_events.h"

#include "read/gc_log/log_text.h"

static const struct {
    const char *label;
    const char *kind; /* NULL for a pause of the concurrent cycle */
} pause_names[] = {
    [JAVA8_YOUNG] = {"Pause Young", "Young"}, [JAVA8_MIXED] = {"Pause Young", "Young (Mixed)"},
    [JAVA8_FULL] = {"Pause Full", "Full"},    [JAVA8_INITIAL_MARK] = {"Pause Initial Mark", NULL},
    [JAVA8_REMARK] = {"Pause Remark", NULL},  [JAVA8_CLEANUP] = {"Pause Cleanup", NULL},
};

static const struct {
    const char *step;
    const char *label;
    enum gc_work work;
} concurrent_steps[] = {
    {"root-region-scan", "Concurrent Scan Root Regions", GC_WORK_MARK},
    {"mark", "Concurrent Mark", GC_WORK_MARK},
    {"preclean", "Concurrent Preclean", GC_WORK_MARK},
    {"abortable-preclean", "Concurrent Abortable Preclean", GC_WORK_MARK},
    {"sweep", "Concurrent Sweep", GC_WORK_COMPLETE_SWEEP},
    {"reset", "Concurrent Reset", GC_WORK_OTHER},
    {"cleanup", "Concurrent Cleanup", GC_WORK_OTHER},
};

static struct jvm_cycle *add_cycle(struct jvm_run *run, const char *kind) {
    struct jvm_cycle *cycle = jvm_run_cycle(run, (int64_t)run->cycles.count);
    cycle->told.kind = log_intern_text(run->writer, kind);
    return cycle;
}

static struct jvm_cycle *concurrent_cycle(struct java8_events *events) {
    struct jvm_run *run = &events->run;
    if (events->concurrent_cycle == NONE) {
        events->concurrent_cycle = (uint32_t)run->cycles.count;
        events->has_remarked = false;
        return add_cycle(run, "Concurrent Mark Cycle");
    }
    return &run->cycles.items[events->concurrent_cycle];
}

static struct jvm_cycle *cycle_for_pause(struct java8_events *events,
                                         const struct java8_pause *pause) {
    const char *kind =
        pause->starts_marking ? "Young (Concurrent Start)" : pause_names[pause->kind].kind;
    if (kind) {
        struct jvm_cycle *cycle = add_cycle(&events->run, kind);
        cycle->told.cause = pause->cause;
        return cycle;
    }
    if (pause->kind == JAVA8_INITIAL_MARK) {
        events->concurrent_cycle = NONE;
    }
    struct jvm_cycle *cycle = concurrent_cycle(events);
    events->has_remarked |= pause->kind == JAVA8_REMARK;
    return cycle;
}

static void add_phase(struct jvm_run *run, const struct jvm_cycle *cycle,
                      struct java8_phase phase) {
    jvm_run_add_pause_phase(run, cycle, log_intern_text(run->writer, phase.name), phase.work,
                            phase.duration_ns);
}

/* What left the young generation and did not leave the heap went to the old one. */
static int64_t promoted_bytes(const struct java8_pause *pause) {
    if (pause->kind != JAVA8_YOUNG || pause->young.before_bytes == UNKNOWN ||
        pause->heap.before_bytes == UNKNOWN) {
        return UNKNOWN;
    }
    int64_t old_before_bytes = pause->heap.before_bytes - pause->young.before_bytes;
    int64_t old_after_bytes = pause->heap.after_bytes - pause->young.after_bytes;
    return old_after_bytes > old_before_bytes ? old_after_bytes - old_before_bytes : 0;
}

void java8_add_pause(struct java8_events *events, const struct java8_pause *pause) {
    struct jvm_run *run = &events->run;
    jvm_run_advance(run, pause->start_ns + pause->duration_ns);
    struct jvm_cycle *cycle = cycle_for_pause(events, pause);
    jvm_run_add_pause(run, cycle, log_intern_text(run->writer, pause_names[pause->kind].label),
                      pause->duration_ns, pause_names[pause->kind].kind != NULL);
    jvm_cycle_add_heap(cycle, pause->heap.before_bytes, pause->heap.after_bytes, true);
    cycle->told.amounts[GC_PROMOTED_BYTES] = promoted_bytes(pause);
    for (size_t i = 0; i < pause->phase_count; i++) {
        add_phase(run, cycle, pause->phases[i]);
    }
    if (pause->starts_marking) {
        events->concurrent_cycle = NONE;
        run->next_cause = pause->cause;
        concurrent_cycle(events);
    }
}

void java8_add_late_phase(struct java8_events *events, struct java8_phase phase) {
    struct jvm_run *run = &events->run;
    add_phase(run, &run->cycles.items[run->steps.items[run->latest_pause].cycle], phase);
}

/* CMS gives the time at work and then the wall time; G1 gives only the latter. */
static bool take_wall_time(const char *at, int64_t *ns) {
    if (take_text(&at, ": ")) {
        return take_seconds(&at, ns) && take_text(&at, "/") && take_seconds(&at, ns);
    }
    return (take_text(&at, "-end, ") || take_text(&at, "-end ")) && take_seconds(&at, ns);
}

void java8_add_concurrent_step(struct java8_events *events, const char *message, int64_t time_ns) {
    struct jvm_run *run = &events->run;
    size_t step = 0;
    while (step < COUNT_OF(concurrent_steps) && !take_text(&message, concurrent_steps[step].step)) {
        step++;
    }
    int64_t duration_ns;
    if (step == COUNT_OF(concurrent_steps) || !take_wall_time(message, &duration_ns)) {
        return;
    }
    struct jvm_cycle *cycle = concurrent_cycle(events);
    cycle->has_concurrent_step = true;
    /* With no stamp, nothing says how much of it was a pause's time. */
    if (run->is_timed && time_ns != UNKNOWN) {
        jvm_run_advance(run, time_ns);
        struct jvm_placed_step *phase = jvm_run_add_step(
            run, cycle, log_intern_text(run->writer, concurrent_steps[step].label), duration_ns);
        phase->work.work = concurrent_steps[step].work;
        phase->work.flags = GC_CONCURRENT;
        phase->lane = JVM_LANE_CONCURRENT;
        jvm_run_place(run, cycle, phase);
    }
}
