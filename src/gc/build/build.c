/* Builds the model: the dialects fill a draft, which is then put in order and measured. */
#include "base/sort.h"
#include "gc/dialects/dialect.h"
#include "gc/measure/steps.h"

static const struct gc_dialect *const dialects[] = {
    &gc_vocabulary_dialect,
    &gc_v8_dialect,
};

bool gc_model_uses_name(const char *name) {
    for (size_t i = 0; i < COUNT_OF(dialects); i++) {
        if (dialects[i]->uses_name(name)) {
            return true;
        }
    }
    return false;
}

static bool cycle_before(const void *first, const void *second, const void *context) {
    const struct gc_cycle *a = (const struct gc_cycle *)context + *(const uint32_t *)first;
    const struct gc_cycle *b = (const struct gc_cycle *)context + *(const uint32_t *)second;
    if (a->seen_ns != b->seen_ns) {
        return a->seen_ns < b->seen_ns;
    }
    return a->collector != b->collector ? a->collector < b->collector : a->id < b->id;
}

static bool pause_before(const void *first, const void *second, const void *context) {
    (void)context;
    const struct gc_pause *a = first;
    const struct gc_pause *b = second;
    if (a->collector != b->collector) {
        return a->collector < b->collector;
    }
    if (a->start_ns != b->start_ns) {
        return a->start_ns < b->start_ns;
    }
    return a->start_ns != UNKNOWN && a->duration_ns > b->duration_ns && b->duration_ns > 0;
}

static bool phase_before(const void *first, const void *second, const void *context) {
    (void)context;
    const struct gc_phase *a = first;
    const struct gc_phase *b = second;
    if (a->track != b->track) {
        return a->track < b->track;
    }
    if (a->start_ns != b->start_ns) {
        return a->start_ns < b->start_ns;
    }
    return a->start_ns != UNKNOWN && a->duration_ns > b->duration_ns;
}

static bool are_cycles_in_order(const struct gc_model *model) {
    for (uint32_t i = 1; i < model->cycles.count; i++) {
        if (cycle_before(&i, &(uint32_t){i - 1}, model->cycles.items)) {
            return false;
        }
    }
    return true;
}

/* Sorts the cycles, with none that has one of `dropped_flags`, and renumbers what points at them.
 */
static void arrange_cycles(struct gc_model *model, unsigned dropped_flags) {
    if (!dropped_flags && are_cycles_in_order(model)) {
        return;
    }
    VECTOR(uint32_t) order = {0};
    for (uint32_t i = 0; i < model->cycles.count; i++) {
        if (!(model->cycles.items[i].flags & dropped_flags)) {
            VECTOR_PUSH(&order, i);
        }
    }
    VECTOR_SORT(&order, cycle_before, model->cycles.items);
    uint32_t *new_index = memory_allocate(model->cycles.count, sizeof *new_index);
    struct gc_cycle *arranged = memory_allocate(order.count, sizeof *arranged);
    for (uint32_t i = 0; i < order.count; i++) {
        new_index[order.items[i]] = i;
        arranged[i] = model->cycles.items[order.items[i]];
    }
    for (size_t i = 0; i < model->pauses.count; i++) {
        uint32_t *cycle = &model->pauses.items[i].cycle;
        *cycle = *cycle == NONE ? NONE : new_index[*cycle];
    }
    for (size_t i = 0; i < model->phases.count; i++) {
        uint32_t *cycle = &model->phases.items[i].cycle;
        *cycle = *cycle == NONE ? NONE : new_index[*cycle];
    }
    memory_free(model->cycles.items);
    model->cycles.items = arranged;
    model->cycles.count = order.count;
    model->cycles.capacity = order.count;
    memory_free(new_index);
    VECTOR_FREE(&order);
}

static unsigned forced_flag(const struct gc_model *model, uint32_t cycle) {
    return cycle == NONE ? 0 : model->cycles.items[cycle].flags & GC_FORCED;
}

static void spread_forced_flags(struct gc_model *model) {
    for (size_t i = 0; i < model->pauses.count; i++) {
        model->pauses.items[i].flags |= forced_flag(model, model->pauses.items[i].cycle);
    }
    for (size_t i = 0; i < model->phases.count; i++) {
        model->phases.items[i].flags |= forced_flag(model, model->phases.items[i].cycle);
    }
}

static void drop_forced(struct gc_model *model) {
    size_t kept = 0;
    for (size_t i = 0; i < model->pauses.count; i++) {
        if (!(model->pauses.items[i].flags & GC_FORCED)) {
            model->pauses.items[kept++] = model->pauses.items[i];
        }
    }
    model->pauses.count = kept;
    kept = 0;
    for (size_t i = 0; i < model->phases.count; i++) {
        if (!(model->phases.items[i].flags & GC_FORCED)) {
            model->phases.items[kept++] = model->phases.items[i];
        }
    }
    model->phases.count = kept;
    arrange_cycles(model, GC_FORCED);
}

/* The latest end among the pauses so far of a collector's process, or of one of its threads. */
struct pause_ends {
    struct map index;
    VECTOR(int64_t) ends_ns;
};

static int64_t *pause_end(struct pause_ends *ends, uint32_t collector, track_id thread) {
    uint32_t *index = map_place(&ends->index, collector, thread);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)ends->ends_ns.count;
        VECTOR_PUSH(&ends->ends_ns, UNKNOWN);
    }
    return &ends->ends_ns.items[*index];
}

/* A pause inside another one that stops the same threads stops nobody, and so is part of it. */
static void drop_nested_pauses(struct gc_model *model) {
    struct pause_ends ends = {0};
    size_t kept = 0;
    for (size_t i = 0; i < model->pauses.count; i++) {
        struct gc_pause pause = model->pauses.items[i];
        if (pause.start_ns != UNKNOWN) {
            int64_t end_ns = pause.start_ns + pause.duration_ns;
            track_id thread = pause.flags & GC_THREAD_LOCAL ? pause.track : NONE;
            int64_t outer_end_ns = *pause_end(&ends, pause.collector, NONE);
            int64_t *own_end_ns = pause_end(&ends, pause.collector, thread);
            outer_end_ns = time_max(outer_end_ns, *own_end_ns);
            if (pause.start_ns < outer_end_ns && end_ns <= outer_end_ns) {
                continue;
            }
            *own_end_ns = end_ns;
        }
        model->pauses.items[kept++] = pause;
    }
    model->pauses.count = kept;
    map_free(&ends.index);
    VECTOR_FREE(&ends.ends_ns);
}

/* Gives each collector and cycle the range of its pauses. */
static void index_pauses(struct gc_model *model) {
    for (uint32_t i = 0; i < model->pauses.count; i++) {
        const struct gc_pause *pause = &model->pauses.items[i];
        struct gc_range *range = &model->collectors.items[pause->collector].pauses;
        range->first = range->count ? range->first : i;
        range->count++;
        if (pause->cycle != NONE) {
            model->cycles.items[pause->cycle].pauses.count++;
        }
    }
    uint32_t total = 0;
    for (size_t i = 0; i < model->cycles.count; i++) {
        struct gc_range *range = &model->cycles.items[i].pauses;
        range->first = total;
        total += range->count;
        range->count = 0;
    }
    VECTOR_EXTEND(&model->cycle_pauses, total);
    for (uint32_t i = 0; i < model->pauses.count; i++) {
        if (model->pauses.items[i].cycle != NONE) {
            struct gc_range *range = &model->cycles.items[model->pauses.items[i].cycle].pauses;
            model->cycle_pauses.items[range->first + range->count++] = i;
        }
    }
}

/* The one thread that all of a collector's pauses stop, or NONE. */
static track_id only_thread(const struct gc_model *model, const struct gc_collector *collector) {
    track_id thread = collector->thread;
    for (size_t i = 0; i < collector->pauses.count; i++) {
        const struct gc_pause *pause = &model->pauses.items[collector->pauses.first + i];
        if (!(pause->flags & GC_THREAD_LOCAL) || (i && pause->track != thread)) {
            return NONE;
        }
        thread = pause->track;
    }
    return thread;
}

static void identify(struct gc_draft *draft, struct gc_collector *collector) {
    const struct catalog *catalog = &draft->trace->catalog;
    if (collector->process != NONE && !(collector->flags & GC_NO_PID)) {
        struct identity pid = catalog->processes.items[collector->process].pid;
        collector->pid = pid.text ? UNKNOWN : pid.number;
        collector->pid_text = gc_draft_text(draft, pid.text);
    }
    if (collector->process != NONE) {
        const struct process *process = &catalog->processes.items[collector->process];
        /* A log's process has a name only to be told from others. */
        bool is_of_log = collector->flags & GC_NO_PID;
        if (is_of_log ? draft->model->collectors.count > 1 : process->name != process->pid.text) {
            string_id name = process->name ? process->name : process->pid.text;
            collector->process_name = gc_draft_text(draft, name);
        }
    }
    collector->thread = only_thread(draft->model, collector);
    collector->thread_name = gc_draft_thread_name(draft, collector->thread);
}

static void warn_of_gaps(const struct gc_collector *collector, struct warnings *warnings) {
    if (collector->flags & GC_NO_PAUSES) {
        warnings_note(warnings, "gc_pauses_not_logged",
                      "this log leaves out the pauses of %s; log with -Xlog:gc* to see them",
                      collector->name);
    }
    if (collector->flags & GC_SAMPLED) {
        warnings_note(warnings, "gc_sampled",
                      "logcat shows only slow or explicit collections, and not when their pauses "
                      "fell; so there is no MMU, share of time or allocation rate");
    } else if (collector->flags & GC_UNTIMED) {
        warnings_note(warnings, "gc_untimed",
                      "the log has no times, so there is no MMU, share of time or allocation rate; "
                      "log with time stamps, or use `etch record --gc`");
    }
}

struct gc_model *gc_model_build(const struct trace *trace, const struct gc_options *options,
                                struct warnings *warnings) {
    struct gc_model *model = memory_allocate(1, sizeof *model);
    model->start_ns = trace_start_ns(trace);
    struct gc_draft draft = {
        .trace = trace,
        .options = options ? options : &(struct gc_options){0},
        .model = model,
        .texts = memory_allocate(string_count(&trace->catalog.strings), sizeof(const char *)),
    };
    for (size_t i = 0; i < COUNT_OF(dialects); i++) {
        dialects[i]->recognise(&draft);
    }
    arrange_cycles(model, 0);
    VECTOR_SORT(&model->pauses, pause_before, NULL);
    drop_nested_pauses(model);
    VECTOR_SORT(&model->phases, phase_before, NULL);
    spread_forced_flags(model);

    /* Forced cycles go only after these two: they did stop the world, and did empty the heap. */
    gc_account_time(&draft);
    gc_measure_allocation(model);
    if (draft.options->exclude_forced) {
        drop_forced(model);
    }

    index_pauses(model);
    gc_sum_figures(model);
    for (size_t i = 0; i < model->collectors.count; i++) {
        struct gc_collector *collector = &model->collectors.items[i];
        identify(&draft, collector);
        if (warnings) {
            warn_of_gaps(collector, warnings);
        }
    }
    gc_measure_utilisation(&draft);
    gc_give_verdicts(model);
    if (!draft.options->skips_delays) {
        gc_index_delays(&draft);
    }
    VECTOR_FREE(&draft.mutator_work);
    VECTOR_FREE(&draft.scattered_work);
    memory_free(draft.texts);
    return model;
}
