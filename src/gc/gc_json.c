/* Writes collectors, cycles and Oilpan metrics as JSON. The keys never change once released. */
#include "gc/gc_json.h"

#include <math.h>
#include <stdio.h>

static void write_ns(struct json_writer *json, const char *name, int64_t ns) {
    char key[32];
    snprintf(key, sizeof key, "%s_ns", name);
    json_int(json, key, ns);
}

static void write_pid(const struct gc_collector *collector, struct json_writer *json) {
    if (collector->pid_text) {
        json_string(json, "pid", collector->pid_text);
    } else {
        json_int(json, "pid", collector->pid);
    }
}

static void write_pauses(const struct gc_collector *collector, struct json_writer *json) {
    json_begin_object(json, "pauses");
    json_int(json, "count", collector->pause_count);
    json_int(json, "unfinished", collector->unfinished_pause_count);
    json_int(json, "total_ns", collector->time_ns[GC_TIME_PAUSE]);
    distribution_write_percentiles(&collector->pause_distribution, json);
    json_end_object(json);
}

static void write_work(const struct gc_collector *collector, struct json_writer *json) {
    if (!gc_collector_has_work(collector)) {
        json_null(json, "work");
        return;
    }
    json_begin_object(json, "work");
    for (enum gc_work work = 0; work < GC_WORK_REPORTED; work++) {
        write_ns(json, gc_work_name(work), collector->work_ns[work]);
    }
    json_end_object(json);
}

static void write_phases(const struct gc_collector *collector, struct json_writer *json) {
    json_begin_array(json, "phases");
    for (size_t i = 0; i < collector->phase_totals.count; i++) {
        const struct gc_phase_total *total = &collector->phase_totals.items[i];
        json_begin_object(json, NULL);
        json_string(json, "name", total->name);
        json_string(json, "work", gc_work_name(total->work));
        json_int(json, "count", total->count);
        json_int(json, "total_ns", total->total_ns);
        json_int(json, "self_ns", total->self_ns);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_mmu(const struct gc_model *model, const struct gc_collector *collector,
                      struct json_writer *json) {
    if (isnan(collector->paused_share)) {
        json_null(json, "mmu");
        return;
    }
    json_begin_array(json, "mmu");
    for (size_t i = 0; i < collector->mmu.count; i++) {
        const struct gc_utilisation *point = &collector->mmu.items[i];
        json_begin_object(json, NULL);
        json_int(json, "window_ns", point->window_ns);
        json_double(json, "value", point->value);
        json_int(json, "worst_start_ns", gc_model_since_start(model, point->worst_start_ns));
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_longest_pauses(const struct gc_model *model, const struct gc_collector *collector,
                                 struct json_writer *json) {
    json_begin_array(json, "longest_pauses");
    for (size_t i = 0; i < collector->longest_pause_count; i++) {
        const struct gc_pause *pause = &model->pauses.items[collector->longest_pauses[i]];
        bool has_cycle = pause->cycle != NONE;
        json_begin_object(json, NULL);
        json_int(json, "duration_ns", pause->duration_ns);
        json_int(json, "start_ns", gc_model_since_start(model, pause->start_ns));
        json_int(json, "cycle", has_cycle ? model->cycles.items[pause->cycle].id : UNKNOWN);
        json_string(json, "kind", gc_pause_kind(model, pause));
        json_string(json, "cause", gc_pause_cause(model, pause));
        json_bool(json, "forced", pause->flags & GC_FORCED);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_verdict(const struct gc_collector *collector, struct json_writer *json) {
    json_string(json, "impact", gc_impact_name(collector->impact));
    json_begin_array(json, "verdict");
    for (size_t i = 0; i < collector->verdict.count; i++) {
        json_begin_object(json, NULL);
        json_string(json, "kind", collector->verdict.items[i].kind);
        json_string(json, "text", collector->verdict.items[i].text);
        json_end_object(json);
    }
    json_end_array(json);
}

void gc_collector_write_json(const struct gc_model *model, const struct gc_collector *collector,
                             struct json_writer *json) {
    json_string(json, "name", collector->name);
    write_pid(collector, json);
    json_string(json, "process", collector->process_name);
    json_string(json, "thread", collector->thread_name);
    json_int(json, "life_ns", gc_collector_life_ns(collector));
    json_int(json, "cycles", collector->cycle_count);
    json_int(json, "forced_cycles", collector->forced_cycle_count);
    json_int(json, "freed_bytes", collector->freed_bytes);
    json_int(json, "allocation_bytes_per_s", collector->allocation_bytes_per_s);
    json_double(json, "cost_share", collector->cost_share);
    json_int(json, "cost_ns", collector->cost_ns);
    json_string(json, "cost_thread", collector->cost_thread_name);
    json_double(json, "paused_share", collector->paused_share);
    write_pauses(collector, json);
    for (enum gc_time time = GC_TIME_PARALLEL; time <= GC_TIME_CONCURRENT; time++) {
        write_ns(json, gc_time_name(time), collector->time_ns[time]);
    }
    json_int(json, "safepoint_ns", collector->safepoint_ns);
    json_int(json, "cpu_ns", collector->cpu_ns);
    json_int(json, "unphased_ns", collector->unphased_ns);
    write_work(collector, json);
    write_phases(collector, json);
    write_mmu(model, collector, json);
    write_longest_pauses(model, collector, json);
    write_verdict(collector, json);
}

void gc_cycle_write_json(const struct gc_model *model, const struct gc_cycle *cycle,
                         struct json_writer *json) {
    const struct gc_collector *collector = &model->collectors.items[cycle->collector];
    json_string(json, "collector", collector->name);
    json_int(json, "id", cycle->id);
    json_string(json, "kind", cycle->kind);
    json_string(json, "cause", cycle->cause);
    json_bool(json, "forced", cycle->flags & GC_FORCED);
    json_begin_array(json, "flags");
    for (unsigned bit = 0; 1U << bit <= GC_THREAD_LOCAL; bit++) {
        if (cycle->flags & 1U << bit) {
            json_string(json, NULL, gc_flag_name(bit));
        }
    }
    json_end_array(json);
    json_int(json, "start_ns", gc_model_since_start(model, cycle->start_ns));
    json_int(json, "duration_ns", cycle->duration_ns);
    if (collector->flags & GC_NO_PAUSES) {
        json_null(json, "pauses_ns");
    } else {
        json_begin_array(json, "pauses_ns");
        for (size_t i = 0; i < cycle->pauses.count; i++) {
            json_int(json, NULL, gc_cycle_pause(model, cycle, i)->duration_ns);
        }
        json_end_array(json);
    }
    for (enum gc_amount amount = 0; amount < GC_AMOUNT_COUNT; amount++) {
        json_int(json, gc_amount_name(amount), cycle->amounts[amount]);
    }
    json_int(json, "heap_before_bytes", cycle->heap_before_bytes);
    json_int(json, "heap_after_bytes", cycle->heap_after_bytes);
    json_int(json, "throughput_bytes_per_s", cycle->throughput_bytes_per_s);
}

static void write_identity(const struct catalog *catalog, const char *key, struct identity identity,
                           struct json_writer *json) {
    if (identity.text) {
        json_string(json, key, catalog_text(catalog, identity.text));
    } else {
        json_int(json, key, identity.number);
    }
}

static void write_ms(struct json_writer *json, const char *name, const char *suffix, int64_t ns) {
    char key[64];
    snprintf(key, sizeof key, "%s%s", name, suffix);
    json_double(json, key, (double)ns / 1e6);
}

static void write_series(const struct oilpan_series *series, struct json_writer *json) {
    if (series->samples_ns.count) {
        json_begin_array(json, series->name);
        for (size_t i = 0; i < series->samples_ns.count; i++) {
            json_double(json, NULL, (double)series->samples_ns.items[i] / 1e6);
        }
        json_end_array(json);
        write_ms(json, series->name, "_max", series->max_ns);
    }
    write_ms(json, series->name, "_total", series->total_ns);
}

void oilpan_thread_write_json(const struct catalog *catalog, const struct oilpan_thread *thread,
                              struct json_writer *json) {
    const struct track *track = catalog_track(catalog, thread->track);
    write_identity(catalog, "pid", catalog->processes.items[track->process].pid, json);
    write_identity(catalog, "tid", track->tid, json);
    json_begin_object(json, "metrics");
    for (size_t i = 0; i < OILPAN_SERIES_COUNT; i++) {
        write_series(&thread->series[i], json);
    }
    for (size_t i = 0; i < OILPAN_SUM_COUNT; i++) {
        write_ms(json, thread->sums[i].name, "", thread->sums[i].ns);
    }
    json_end_object(json);
}
