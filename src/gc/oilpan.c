/* Works out the Oilpan metrics from four generations of span names.
 *
 * They follow Chromium's definition, not the GC model's: a span counts whole, at any depth, and by
 * its CPU time where it has some. */
#include "gc/oilpan.h"

#include "format/glob.h"
#include "gc/draft.h"
#include "gc/v8_names.h"

#include <string.h>

/* The first three are in the order of a precision's series. */
enum part {
    PART_MARK,
    PART_LAZY_SWEEP,
    PART_COMPLETE_SWEEP,
    PART_COUNT,
    PART_WHOLE_MARK = PART_COUNT, /* opens a cycle, where PART_MARK does so only in a new epoch */
    PART_STACK_SCAN,
    PART_COALESCE,
    PART_NONE,
};

static const struct {
    const char *pattern;
    enum part part;
} parts[] = {
    {"Heap::collectGarbage", PART_WHOLE_MARK},
    {"ThreadHeap::lazySweepPages", PART_LAZY_SWEEP},
    {"ThreadState::completeSweep", PART_COMPLETE_SWEEP},
    {"ThreadHeap::coalesce", PART_COALESCE},

    {"BlinkGCMarking", PART_WHOLE_MARK},
    {"ThreadState::performIdleLazySweep", PART_LAZY_SWEEP},

    {"BlinkGC.AtomicPauseMark*", PART_MARK},
    {"BlinkGC.LazySweepOnAllocation", PART_LAZY_SWEEP},
    {"BlinkGC.LazySweepInIdle", PART_LAZY_SWEEP},
    {"BlinkGC.CompleteSweep", PART_COMPLETE_SWEEP},

    {"CppGC.AtomicMark", PART_MARK},
    {"CppGC.AtomicWeak", PART_MARK},
    {"CppGC.IncrementalSweep", PART_LAZY_SWEEP},
    {"CppGC.SweepFinish", PART_COMPLETE_SWEEP},
    {"CppGC.MarkVisitStack", PART_STACK_SCAN},
};

static const char *const series_names[OILPAN_SERIES_COUNT] = {
    "oilpan_precise_mark",
    "oilpan_precise_lazy_sweep",
    "oilpan_precise_complete_sweep",
    "oilpan_conservative_mark",
    "oilpan_conservative_lazy_sweep",
    "oilpan_conservative_complete_sweep",
    "oilpan_coalesce",
};

enum {
    MARKS = 1 << OILPAN_PRECISE_MARK | 1 << OILPAN_CONSERVATIVE_MARK,
    LAZY_SWEEPS = 1 << OILPAN_PRECISE_LAZY_SWEEP | 1 << OILPAN_CONSERVATIVE_LAZY_SWEEP,
    COMPLETE_SWEEPS = 1 << OILPAN_PRECISE_COMPLETE_SWEEP | 1 << OILPAN_CONSERVATIVE_COMPLETE_SWEEP,
};

static const struct {
    const char *name;
    unsigned series; /* one bit each */
} sums[OILPAN_SUM_COUNT] = {
    {"oilpan_mark", MARKS},
    {"oilpan_lazy_sweep", LAZY_SWEEPS},
    {"oilpan_complete_sweep", COMPLETE_SWEEPS},
    {"oilpan_sweep", LAZY_SWEEPS | COMPLETE_SWEEPS},
    {"oilpan_gc", MARKS | LAZY_SWEEPS | COMPLETE_SWEEPS | 1 << OILPAN_COALESCE},
};

struct cycle {
    int64_t epoch;
    unsigned flags;
    int64_t ns[PART_COUNT];
};

/* The reading of one thread. */
struct reading {
    const struct trace *trace;
    struct oilpan_thread *thread;
    VECTOR(struct cycle) cycles;
    struct map cycle_of_epoch;
    struct map epochs_with_stack_scan;
    int64_t incremental_sweep_end_ns;
};

static enum part part_of(const char *name) {
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (glob_matches(slice_of(parts[i].pattern), slice_of(name))) {
            return parts[i].part;
        }
    }
    return PART_NONE;
}

static void series_add(struct oilpan_thread *thread, enum oilpan_series_name name, int64_t ns) {
    struct oilpan_series *series = &thread->series[name];
    VECTOR_PUSH(&series->samples_ns, ns);
    series->max_ns = time_max(series->max_ns, ns);
    gc_add_known(&series->total_ns, ns);
    thread->has_samples = true;
}

static void read_mark(struct reading *reading, uint32_t span, int64_t epoch, bool is_whole,
                      int64_t ns) {
    uint32_t *index = map_place(&reading->cycle_of_epoch, (uint64_t)epoch, 0);
    if (is_whole || *index == MAP_ABSENT) {
        *index = (uint32_t)reading->cycles.count;
        VECTOR_PUSH(&reading->cycles, (struct cycle){.epoch = epoch});
    }
    struct cycle *cycle = &reading->cycles.items[*index];
    cycle->flags |= oilpan_cycle_flags(reading->trace, span);
    gc_add_known(&cycle->ns[PART_MARK], ns);
}

static void read_sweep(struct reading *reading, uint32_t span, enum part part, int64_t ns) {
    const struct span_columns *spans = &reading->trace->spans;
    const char *name = catalog_text(&reading->trace->catalog, spans->name[span]);
    if (reading->cycles.count == 0) {
        return;
    }
    struct cycle *cycle = VECTOR_LAST(&reading->cycles);
    gc_add_known(&cycle->ns[part], ns);
    if (strcmp(name, "CppGC.IncrementalSweep") == 0) {
        reading->incremental_sweep_end_ns = spans->start_ns[span] + spans->duration_ns[span];
    } else if (strcmp(name, "CppGC.SweepFinish") == 0 &&
               spans->start_ns[span] < reading->incremental_sweep_end_ns) {
        cycle->ns[PART_LAZY_SWEEP] = time_max(0, cycle->ns[PART_LAZY_SWEEP] - ns);
    }
}

static void read_span(struct reading *reading, uint32_t span, enum part part) {
    const struct trace *trace = reading->trace;
    int64_t cpu_ns = trace->spans.cpu_ns[span];
    int64_t ns = cpu_ns > 0 ? cpu_ns : trace->spans.duration_ns[span];
    int64_t epoch = gc_span_integer(trace, span, string_find(&trace->catalog.strings, "epoch"));
    if (part == PART_MARK || part == PART_WHOLE_MARK) {
        read_mark(reading, span, epoch, part == PART_WHOLE_MARK, ns);
    } else if (part == PART_STACK_SCAN) {
        if (epoch == UNKNOWN && reading->cycles.count) {
            epoch = VECTOR_LAST(&reading->cycles)->epoch;
        }
        *map_place(&reading->epochs_with_stack_scan, (uint64_t)epoch, 0) = true;
    } else if (part == PART_COALESCE) {
        series_add(reading->thread, OILPAN_COALESCE, ns);
    } else {
        read_sweep(reading, span, part, ns);
    }
}

static void sum_thread(const struct reading *reading) {
    struct oilpan_thread *thread = reading->thread;
    for (size_t i = 0; i < reading->cycles.count; i++) {
        const struct cycle *cycle = &reading->cycles.items[i];
        bool is_conservative =
            cycle->flags & GC_CONSERVATIVE ||
            map_get(&reading->epochs_with_stack_scan, (uint64_t)cycle->epoch, 0) != MAP_ABSENT;
        size_t first = is_conservative ? OILPAN_CONSERVATIVE_MARK : OILPAN_PRECISE_MARK;
        for (size_t part = 0; part < PART_COUNT && !(cycle->flags & GC_FORCED); part++) {
            series_add(thread, first + part, cycle->ns[part]);
        }
    }
    for (size_t i = 0; i < OILPAN_SUM_COUNT; i++) {
        thread->sums[i].name = sums[i].name;
        for (size_t series = 0; series < OILPAN_SERIES_COUNT; series++) {
            if (sums[i].series & 1U << series) {
                gc_add_known(&thread->sums[i].ns, thread->series[series].total_ns);
            }
        }
    }
}

/* Returns how many cycles the thread had, not counting forced ones. */
static size_t measure_thread(const struct trace *trace, struct oilpan_thread *thread) {
    for (size_t i = 0; i < OILPAN_SERIES_COUNT; i++) {
        thread->series[i] = (struct oilpan_series){.name = series_names[i], .max_ns = UNKNOWN};
    }
    struct reading reading = {trace, thread, .incremental_sweep_end_ns = INT64_MIN};
    struct span_rows rows = trace_track_spans(trace, thread->track);
    for (size_t i = 0; i < rows.count; i++) {
        uint32_t span = rows.items[i];
        enum part part = part_of(catalog_text(&trace->catalog, trace->spans.name[span]));
        if (part != PART_NONE && trace_span_is_finished(trace, span)) {
            read_span(&reading, span, part);
        }
    }
    sum_thread(&reading);
    VECTOR_FREE(&reading.cycles);
    map_free(&reading.cycle_of_epoch);
    map_free(&reading.epochs_with_stack_scan);
    return thread->series[OILPAN_PRECISE_MARK].samples_ns.count +
           thread->series[OILPAN_CONSERVATIVE_MARK].samples_ns.count;
}

static uint64_t count_events(const struct trace *trace) {
    size_t name_count = string_count(&trace->catalog.strings);
    uint64_t *spans_of_name = memory_allocate(name_count, sizeof *spans_of_name);
    for (size_t span = 0; span < trace->spans.count; span++) {
        spans_of_name[trace->spans.name[span]]++;
    }
    uint64_t count = 0;
    for (string_id name = 0; name < name_count; name++) {
        if (spans_of_name[name] &&
            v8_name_find(catalog_text(&trace->catalog, name))->traits & V8_OILPAN) {
            count += spans_of_name[name];
        }
    }
    memory_free(spans_of_name);
    return count;
}

static bool is_measured(const struct catalog *catalog, const struct selection *selection,
                        track_id id) {
    const struct track *track = catalog_track(catalog, id);
    if (track->kind != TRACK_THREAD) {
        return false;
    }
    if (selection && selection->threads.count) {
        return selection_has_track(selection, catalog, id);
    }
    return strcmp(catalog_text(catalog, track->name), "CrRendererMain") == 0;
}

void oilpan_measure(const struct trace *trace, const struct selection *selection,
                    struct oilpan_metrics *metrics, struct warnings *warnings) {
    *metrics = (struct oilpan_metrics){.event_count = count_events(trace)};
    size_t cycle_count = 0;
    for (track_id track = 0; track < trace->catalog.tracks.count; track++) {
        if (is_measured(&trace->catalog, selection, track)) {
            VECTOR_PUSH(&metrics->threads, (struct oilpan_thread){.track = track});
            cycle_count += measure_thread(trace, VECTOR_LAST(&metrics->threads));
        }
    }
    if (metrics->event_count && cycle_count == 0) {
        warnings_add(warnings, "oilpan_no_cycles", metrics->event_count,
                     "%s Oilpan spans yield no cycle: %s",
                     format_count((int64_t)metrics->event_count).text,
                     metrics->threads.count
                         ? "no marking pause that was not forced is on the threads measured"
                         : "no thread is named CrRendererMain; choose one with --thread");
    }
}

void oilpan_free(struct oilpan_metrics *metrics) {
    for (size_t i = 0; i < metrics->threads.count; i++) {
        for (size_t series = 0; series < OILPAN_SERIES_COUNT; series++) {
            VECTOR_FREE(&metrics->threads.items[i].series[series].samples_ns);
        }
    }
    VECTOR_FREE(&metrics->threads);
}
