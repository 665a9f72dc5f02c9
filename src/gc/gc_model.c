/* Builds the model: the dialects fill a draft, which is then put in order and measured. */
#include "gc/gc_model.h"

#include "base/sort.h"
#include "gc/draft.h"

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

const char *gc_time_name(enum gc_time time) {
    static const char *const names[GC_TIME_COUNT] = {
        "pause", "parallel", "stall", "incremental", "concurrent",
    };
    return names[time];
}

bool gc_collector_has_work(const struct gc_collector *collector) {
    for (size_t work = 0; work < GC_WORK_REPORTED; work++) {
        if (collector->work_ns[work] != UNKNOWN) {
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
    return a->collector != b->collector ? a->collector < b->collector : a->start_ns < b->start_ns;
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

/* Sorts the cycles, with none that has one of `dropped_flags`, and renumbers what points at them.
 */
static void arrange_cycles(struct gc_model *model, unsigned dropped_flags) {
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
    collector->thread = only_thread(draft->model, collector);
    if (collector->thread != NONE) {
        struct string_pool *texts = &draft->model->texts;
        struct text name = {0};
        catalog_describe_track(catalog, collector->thread, &name);
        collector->thread_name = string_text(texts, string_intern_text(texts, text_string(&name)));
        text_free(&name);
    }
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
                      "fell; so there is no MMU, paused share or allocation rate");
    } else if (collector->flags & GC_UNTIMED) {
        warnings_note(warnings, "gc_untimed",
                      "the log has no times, so there is no MMU, paused share or allocation rate; "
                      "add the uptime decorator");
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
        gc_measure_utilisation(&draft, collector);
        if (warnings) {
            warn_of_gaps(collector, warnings);
        }
    }
    gc_index_delays(&draft);
    VECTOR_FREE(&draft.mutator_work);
    memory_free(draft.texts);
    return model;
}

void gc_model_drop_details(struct gc_model *model) {
    VECTOR_FREE(&model->phases);
    VECTOR_FREE(&model->delays);
    VECTOR_FREE(&model->process_delays);
    VECTOR_FREE(&model->track_delays);
}

void gc_model_free(struct gc_model *model) {
    if (!model) {
        return;
    }
    for (size_t i = 0; i < model->collectors.count; i++) {
        struct gc_collector *collector = &model->collectors.items[i];
        VECTOR_FREE(&collector->mmu);
        VECTOR_FREE(&collector->phase_totals);
        VECTOR_FREE(&collector->cycle_groups);
    }
    VECTOR_FREE(&model->collectors);
    VECTOR_FREE(&model->cycles);
    VECTOR_FREE(&model->pauses);
    VECTOR_FREE(&model->cycle_pauses);
    gc_model_drop_details(model);
    string_pool_free(&model->texts);
    memory_free(model);
}
