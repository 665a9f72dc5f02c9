/* A step's line is stamped to the millisecond, while its length is given to the microsecond. Steps
 * that followed each other can therefore seem to overlap; the later one is then moved, and no
 * pause's length is ever changed by it. */
#include "read/gc_log/jvm/jvm_run.h"

#include "read/gc_log/log_text.h"

/* How far two rounded stamps can be from the truth between them. */
#define ROUNDING_NS (2 * MILLISECOND_NS)

struct jvm_run jvm_run_create(const struct log_run *log) {
    return (struct jvm_run){
        .log = log,
        .writer = log_writer_create(log->builder),
        .is_timed = log->lines[0].time_ns != UNKNOWN,
        .sums_phases = builder_takes_sums(log->builder),
        .pid = UNKNOWN,
        .latest_pause = NONE,
        .earlier_pause_end_ns = UNKNOWN,
        .lane_end_ns = {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN},
    };
}

void jvm_run_advance(struct jvm_run *run, int64_t time_ns) {
    run->now_ns = run->is_timed ? time_ns : run->now_ns + 1;
    extent_include(&run->life, run->now_ns);
}

/* Nearly all cycles come in the order of their numbers, so that each is at its place by number, and
 * only the others are in the map. */
struct jvm_cycle *jvm_run_find_cycle(struct jvm_run *run, int64_t id) {
    uint64_t place = run->cycles.count ? (uint64_t)(id - run->id_less_place) : 0;
    if (place < run->cycles.count && run->cycles.items[place].told.id == id) {
        return &run->cycles.items[place];
    }
    uint32_t index = map_get(&run->cycle_index, (uint64_t)id, 0);
    return index == MAP_ABSENT ? NULL : &run->cycles.items[index];
}

struct jvm_cycle *jvm_run_cycle(struct jvm_run *run, int64_t id) {
    struct jvm_cycle *found = jvm_run_find_cycle(run, id);
    if (found) {
        return found;
    }
    if (run->cycles.count == 0) {
        run->id_less_place = id;
    } else if (id - run->id_less_place != (int64_t)run->cycles.count) {
        *map_place(&run->cycle_index, (uint64_t)id, 0) = (uint32_t)run->cycles.count;
    }
    struct jvm_cycle cycle = {
        .told = log_cycle_create(id, run->now_ns), .end_ns = UNKNOWN, .latest_pause = NONE};
    cycle.told.cause = run->next_cause;
    run->next_cause = 0;
    VECTOR_PUSH(&run->cycles, cycle);
    return VECTOR_LAST(&run->cycles);
}

void jvm_cycle_add_freed(struct jvm_cycle *cycle, int64_t bytes) {
    int64_t *freed_bytes = &cycle->told.amounts[GC_FREED_BYTES];
    *freed_bytes = add_saturating(*freed_bytes == UNKNOWN ? 0 : *freed_bytes, bytes);
}

void jvm_cycle_add_heap(struct jvm_cycle *cycle, int64_t before_bytes, int64_t after_bytes,
                        bool is_brief) {
    if (before_bytes == UNKNOWN) {
        return;
    }
    if (cycle->told.heap_before_bytes == UNKNOWN) {
        cycle->told.heap_before_bytes = before_bytes;
    }
    cycle->told.heap_after_bytes = after_bytes;
    if (is_brief) {
        jvm_cycle_add_freed(cycle, before_bytes - after_bytes);
    }
}

struct jvm_placed_step *jvm_run_add_step(struct jvm_run *run, const struct jvm_cycle *cycle,
                                         string_id label, int64_t duration_ns) {
    struct jvm_placed_step step = {
        .work.label = label,
        .work.time = {run->now_ns, UNKNOWN, duration_ns},
        .cycle = cycle ? (uint32_t)(cycle - run->cycles.items) : NONE,
    };
    VECTOR_PUSH(&run->steps, step);
    return VECTOR_LAST(&run->steps);
}

void jvm_run_settle_phases(struct jvm_run *run) {
    if (run->phase_totals.waiting.count > 0) {
        const struct jvm_cycle *cycle = &run->cycles.items[run->cycle_of_waiting_phases];
        jvm_phase_totals_settle(&run->phase_totals, cycle->told.cause);
    }
}

void jvm_run_add_pause_phase(struct jvm_run *run, const struct jvm_cycle *cycle, string_id label,
                             enum gc_work work, int64_t duration_ns) {
    if (!run->sums_phases) {
        jvm_run_add_step(run, cycle, label, duration_ns)->work.work = work;
        return;
    }
    uint32_t index = (uint32_t)(cycle - run->cycles.items);
    if (index != run->cycle_of_waiting_phases) {
        jvm_run_settle_phases(run);
        run->cycle_of_waiting_phases = index;
    }
    jvm_phase_totals_add(&run->phase_totals, label, work, duration_ns);
}

void jvm_cycle_include(struct jvm_cycle *cycle, int64_t start_ns, int64_t end_ns) {
    if (cycle->told.time.start_ns == UNKNOWN || start_ns < cycle->told.time.start_ns) {
        cycle->told.time.start_ns = start_ns;
    }
    cycle->end_ns = end_ns > cycle->end_ns ? end_ns : cycle->end_ns;
}

void jvm_run_place(struct jvm_run *run, struct jvm_cycle *cycle, struct jvm_placed_step *step) {
    struct log_time *time = &step->work.time;
    if (!run->is_timed) {
        return;
    }
    int64_t *lane_end_ns = &run->lane_end_ns[step->lane];
    time->start_ns = run->now_ns - time->duration_ns;
    if (cycle->end_ns > time->start_ns && cycle->end_ns - time->start_ns < ROUNDING_NS) {
        time->start_ns = cycle->end_ns;
    }
    /* A wall clock that was set back moves nothing. */
    if (*lane_end_ns > time->start_ns && *lane_end_ns <= run->now_ns + ROUNDING_NS) {
        time->start_ns = *lane_end_ns;
    }
    /* A phase that holds those before it keeps only the time that they left. */
    if (!step->work.is_pause && time->start_ns + time->duration_ns > run->now_ns + ROUNDING_NS) {
        time->duration_ns = run->now_ns > time->start_ns ? run->now_ns - time->start_ns : 0;
    }
    *lane_end_ns = time->start_ns + time->duration_ns;
    jvm_cycle_include(cycle, time->start_ns, *lane_end_ns);
}

void jvm_run_add_pause(struct jvm_run *run, struct jvm_cycle *cycle, string_id label,
                       int64_t duration_ns, bool collects) {
    struct jvm_placed_step *pause = jvm_run_add_step(run, cycle, label, duration_ns);
    pause->work.is_pause = true;
    run->earlier_pause_end_ns = run->lane_end_ns[JVM_LANE_PAUSES];
    jvm_run_place(run, cycle, pause);
    if (collects && !run->is_timed && cycle->latest_pause == NONE) {
        cycle->told.time.duration_ns = duration_ns;
    }
    run->latest_pause = (uint32_t)run->steps.count - 1;
    cycle->latest_pause = run->latest_pause;
}

void jvm_run_set_cpu_time(struct jvm_run *run, uint32_t step, int64_t cpu_ns) {
    run->steps.items[step].work.has_cpu_time = true;
    run->steps.items[step].work.cpu_ns = cpu_ns;
}

static struct log_work *add_stop(struct jvm_run *run, uint32_t cycle, const char *label,
                                 int64_t start_ns, int64_t duration_ns) {
    struct jvm_placed_step *step =
        jvm_run_add_step(run, NULL, log_intern_text(run->writer, label), duration_ns);
    step->cycle = cycle;
    step->lane = JVM_LANE_SAFEPOINTS;
    if (run->is_timed) {
        int64_t *lane_end_ns = &run->lane_end_ns[JVM_LANE_SAFEPOINTS];
        step->work.time.start_ns = start_ns > *lane_end_ns ? start_ns : *lane_end_ns;
        *lane_end_ns = step->work.time.start_ns + duration_ns;
    }
    return &step->work;
}

/* The way to the safepoint is put just before its pauses, and the rest of it just after them. */
void jvm_run_add_safepoint(struct jvm_run *run, int64_t reaching_ns, int64_t total_ns,
                           bool is_of_collector) {
    int64_t start_ns = run->now_ns - total_ns;
    struct extent paused = {0};
    int64_t rest_ns = total_ns - reaching_ns;
    uint32_t cycle = NONE;
    for (size_t i = run->first_step_since_safepoint; i < run->steps.count; i++) {
        const struct jvm_placed_step *step = &run->steps.items[i];
        const struct log_time *time = &step->work.time;
        if (step->work.is_pause && (!run->is_timed || time->line_ns + ROUNDING_NS >= start_ns)) {
            extent_include(&paused, run->is_timed ? time->start_ns : 0);
            extent_include(&paused, run->is_timed ? time->start_ns + time->duration_ns : 0);
            rest_ns = rest_ns > time->duration_ns ? rest_ns - time->duration_ns : 0;
            cycle = step->cycle;
        }
    }
    if (paused.known || is_of_collector) {
        int64_t reached_ns = paused.known ? paused.first_ns : start_ns + reaching_ns;
        if (reaching_ns > 0) {
            add_stop(run, cycle, "Reaching safepoint", reached_ns - reaching_ns, reaching_ns)
                ->work = GC_WORK_SAFEPOINT;
        }
        if (rest_ns > 0) {
            struct log_work *rest = add_stop(run, cycle, "At safepoint, beside the pause",
                                             paused.known ? paused.last_ns : reached_ns, rest_ns);
            rest->work = GC_WORK_OTHER;
            rest->flags = GC_STOPS_WORLD;
        }
    }
    run->first_step_since_safepoint = run->steps.count;
}

bool jvm_run_read_stopped(struct jvm_run *run, const char *at) {
    int64_t total_ns;
    int64_t reaching_ns = 0;
    if (!take_text(&at, JVM_STOPPED_MESSAGE) || !take_seconds(&at, &total_ns) ||
        !take_text(&at, " seconds")) {
        return false;
    }
    if (take_text(&at, ", Stopping threads took: ") && !take_seconds(&at, &reaching_ns)) {
        return false;
    }
    jvm_run_add_safepoint(run, reaching_ns < total_ns ? reaching_ns : total_ns, total_ns, false);
    return true;
}
