/* Hands a JVM's cycles and steps to the builder, once its log has ended. */
#include "read/gc_log/jvm_run.h"

static struct log_collector collector_of(const struct jvm_run *run, struct builder *builder) {
    struct catalog *catalog = builder_catalog(builder);
    /* Each run is a process of its own, though it may share its pid, or have none. */
    size_t instance = catalog->processes.count + 1;
    struct identity pid = {.number = run->pid};
    if (run->pid == UNKNOWN) {
        struct text name = {0};
        text_format(&name, "jvm %zu", instance);
        pid = (struct identity){.text = string_intern_text(run->strings, text_string(&name))};
        text_free(&name);
    }
    const char *name = run->collector ? run->collector : "jvm";
    bool hides_pauses = !run->has_pause && strcmp(name, "ZGC") == 0;
    return (struct log_collector){
        .builder = builder,
        .process = catalog_process(catalog, pid, instance),
        .name = name,
        .instance = (int64_t)instance,
        .flags = GC_PARTIAL | (run->clock ? 0 : GC_UNTIMED) | (pid.text ? GC_NO_PID : 0) |
                 (hides_pauses ? GC_NO_PAUSES : 0),
    };
}

static void cycle_conclude(struct jvm_run *run, struct jvm_cycle *cycle) {
    struct log_cycle *told = &cycle->told;
    if (!told->kind && (cycle->has_concurrent_step || cycle->latest_pause != NONE)) {
        told->kind = string_intern_text(run->strings, "Concurrent");
    }
    if (strcmp(string_text(run->strings, told->cause), JVM_FORCED_CAUSE) == 0) {
        told->flags |= GC_FORCED;
    }
    if (told->time.start_ns != UNKNOWN && !cycle->is_open && !cycle->has_own_duration) {
        told->time.duration_ns = cycle->end_ns - told->time.start_ns;
    }
}

static void add_steps(struct jvm_run *run, const struct log_collector *collector) {
    static const char *const lanes[JVM_LANE_COUNT] = {"pauses", "concurrent", "old generation"};
    struct map stall_index = {0};
    for (uint32_t i = 0; i < run->steps.count; i++) {
        struct jvm_placed_step *step = &run->steps.items[i];
        struct log_time *time = &step->work.time;
        /* Threads may share a name. A stall that overlaps the one before it is left unplaced. */
        if (step->thread && time->start_ns != UNKNOWN) {
            uint32_t *index = map_place(&stall_index, step->thread, 0);
            if (*index != MAP_ABSENT &&
                run->steps.items[*index].work.time.line_ns > time->start_ns) {
                time->start_ns = UNKNOWN;
            } else {
                *index = i;
            }
        }
        const char *thread =
            step->thread ? string_text(run->strings, step->thread) : lanes[step->lane];
        const struct log_cycle *cycle =
            step->cycle == NONE ? NULL : &run->cycles.items[step->cycle].told;
        log_add_work(collector, log_thread(collector, thread), cycle, &step->work);
    }
    map_free(&stall_index);
}

void jvm_run_finish(struct jvm_run *run, struct builder *builder) {
    struct log_collector collector = collector_of(run, builder);
    track_id thread = log_thread(&collector, "pauses");
    log_add_mark(&collector, thread, "log begins", run->first_ns);
    for (size_t i = 0; i < run->cycles.count; i++) {
        cycle_conclude(run, &run->cycles.items[i]);
        log_add_cycle(&collector, thread, &run->cycles.items[i].told);
    }
    add_steps(run, &collector);
    log_add_mark(&collector, thread, "log ends", run->last_ns);
    map_free(&run->cycle_index);
    VECTOR_FREE(&run->cycles);
    VECTOR_FREE(&run->steps);
}
