/* Hands a JVM's cycles and steps to the builder, once its log has ended. */
#include "read/gc_log/jvm/jvm_phases.h"
#include "read/gc_log/jvm/jvm_run.h"

static struct log_collector collector_of(const struct jvm_run *run) {
    struct log_collector collector = log_collector_create(run->writer, run->log, "jvm", run->pid);
    if (run->collector) {
        collector.name = log_intern_text(run->writer, run->collector);
        bool hides_pauses = run->latest_pause == NONE && strcmp(run->collector, "ZGC") == 0;
        collector.flags |= hides_pauses ? GC_NO_PAUSES : 0;
    }
    collector.flags |= run->is_timed ? 0 : GC_UNTIMED;
    return collector;
}

static void complete_cycles(struct jvm_run *run) {
    const struct catalog *catalog = builder_catalog(run->log->builder);
    struct map is_forced_cause = {0};
    for (size_t i = 0; i < run->cycles.count; i++) {
        struct jvm_cycle *cycle = &run->cycles.items[i];
        struct log_cycle *told = &cycle->told;
        if (!told->kind && (cycle->has_concurrent_step || cycle->latest_pause != NONE)) {
            told->kind = log_intern_text(run->writer, "Concurrent");
        }
        uint32_t *is_forced = map_place(&is_forced_cause, told->cause, 0);
        if (*is_forced == MAP_ABSENT) {
            *is_forced = jvm_forced_cause_in(catalog_text(catalog, told->cause)) != NULL;
        }
        told->flags |= *is_forced ? GC_FORCED : 0;
        if (told->time.start_ns != UNKNOWN && !cycle->is_open && !cycle->has_own_duration) {
            told->time.duration_ns = cycle->end_ns - told->time.start_ns;
        }
    }
    map_free(&is_forced_cause);
}

/* Threads may share a name. A stall that overlaps the one before it is left unplaced. */
static void keep_stalls_apart(struct jvm_run *run) {
    struct map latest_of_thread = {0};
    for (uint32_t i = 0; i < run->steps.count; i++) {
        struct log_work *work = &run->steps.items[i].work;
        if (!run->steps.items[i].thread || work->time.start_ns == UNKNOWN) {
            continue;
        }
        uint32_t *latest = map_place(&latest_of_thread, run->steps.items[i].thread, 0);
        if (*latest != MAP_ABSENT &&
            run->steps.items[*latest].work.time.line_ns > work->time.start_ns) {
            work->time.start_ns = UNKNOWN;
            work->window_ns = work->time.duration_ns;
        } else {
            *latest = i;
        }
    }
    map_free(&latest_of_thread);
}

/* The phases of a pause are logged before it, though at its end. Puts the pause first. */
static void put_pauses_before_phases(struct jvm_run *run) {
    struct jvm_placed_step *steps = run->steps.items;
    size_t first = 0;
    for (size_t i = 0; i < run->steps.count; i++) {
        struct jvm_placed_step step = steps[i];
        if (step.work.time.start_ns == UNKNOWN) {
            continue;
        }
        while (first < i && steps[first].work.time.line_ns < step.work.time.start_ns) {
            first++;
        }
        memmove(&steps[first + 1], &steps[first], (i - first) * sizeof step);
        steps[first] = step;
        first = i + 1;
    }
}

static void add_steps(struct jvm_run *run, const struct log_collector *collector) {
    static const char *const names[JVM_LANE_COUNT] = {"pauses", "concurrent", "old generation",
                                                      "safepoints"};
    const struct catalog *catalog = builder_catalog(run->log->builder);
    track_id lanes[JVM_LANE_COUNT] = {NONE, NONE, NONE, NONE};
    for (size_t i = 0; i < run->steps.count; i++) {
        const struct jvm_placed_step *step = &run->steps.items[i];
        if (lanes[step->lane] == NONE) {
            lanes[step->lane] = log_thread(collector, names[step->lane]);
        }
        track_id thread = step->thread ? log_thread(collector, catalog_text(catalog, step->thread))
                                       : lanes[step->lane];
        const struct log_cycle *cycle =
            step->cycle == NONE ? NULL : &run->cycles.items[step->cycle].told;
        log_add_work(collector, thread, cycle, &step->work);
    }
}

void jvm_run_finish(struct jvm_run *run) {
    struct log_collector collector = collector_of(run);
    track_id thread = log_thread(&collector, "pauses");
    log_add_life(&collector, thread, run->life.first_ns, run->life.last_ns);
    complete_cycles(run);
    keep_stalls_apart(run);
    put_pauses_before_phases(run);
    add_steps(run, &collector);
    for (size_t i = 0; i < run->cycles.count; i++) {
        log_add_cycle(&collector, thread, &run->cycles.items[i].told);
    }
    jvm_run_settle_phases(run);
    jvm_phase_totals_finish(&run->phase_totals, &collector, builder_catalog(run->log->builder),
                            thread, run->life.last_ns);
    log_writer_finish(run->writer);
    map_free(&run->cycle_index);
    VECTOR_FREE(&run->cycles);
    VECTOR_FREE(&run->steps);
}
