/* Looks into a finished model, and frees it. build/build.c makes one. */
#include "gc/gc_model.h"

const char *gc_time_name(enum gc_time time) {
    static const char *const names[GC_TIME_COUNT] = {
        "pause", "parallel", "stall", "incremental", "concurrent", "safepoint",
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

const char *gc_impact_name(enum gc_impact impact) {
    static const char *const names[] = {NULL, "negligible", "moderate", "high"};
    return names[impact];
}

const char *gc_pause_kind(const struct gc_model *model, const struct gc_pause *pause) {
    if (pause->cycle == NONE) {
        return pause->name;
    }
    const struct gc_cycle *cycle = &model->cycles.items[pause->cycle];
    return pause->name && cycle->pauses.count > 1 ? pause->name : cycle->kind;
}

const char *gc_pause_cause(const struct gc_model *model, const struct gc_pause *pause) {
    return pause->cycle == NONE ? NULL : model->cycles.items[pause->cycle].cause;
}

static struct gc_delay_list list_of(const struct gc_model *model, const struct gc_range *ranges,
                                    size_t count, uint32_t owner) {
    if (owner >= count || ranges[owner].count == 0) {
        return (struct gc_delay_list){0};
    }
    return (struct gc_delay_list){model->delays.items + ranges[owner].first, ranges[owner].count};
}

struct gc_delay_list gc_model_process_delays(const struct gc_model *model, process_id process) {
    return list_of(model, model->process_delays.items, model->process_delays.count, process);
}

struct gc_delay_list gc_model_track_delays(const struct gc_model *model, track_id track) {
    return list_of(model, model->track_delays.items, model->track_delays.count, track);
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
        VECTOR_FREE(&collector->verdict);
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
