/* What dialects share: new items with nothing known, and reading a span's values. */
#include "gc/draft.h"

#include "model/types/args.h"

#include <math.h>

static void fill_unknown(int64_t *figures, size_t count) {
    for (size_t i = 0; i < count; i++) {
        figures[i] = UNKNOWN;
    }
}

uint32_t gc_draft_add_collector(struct gc_draft *draft, const char *name, process_id process) {
    struct gc_collector collector = {
        .name = name,
        .process = process,
        .pid = UNKNOWN,
        .thread = NONE,
        .freed_bytes = UNKNOWN,
        .allocation_bytes_per_s = UNKNOWN,
        .heap_before = {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN},
        .heap_after = {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN},
        .paused_share = NAN,
        .cost_ns = UNKNOWN,
        .cost_share = NAN,
        .safepoint_ns = UNKNOWN,
        .cpu_ns = UNKNOWN,
    };
    fill_unknown(collector.time_ns, GC_TIME_COUNT);
    fill_unknown(collector.work_ns, GC_WORK_REPORTED);
    VECTOR_PUSH(&draft->model->collectors, collector);
    return (uint32_t)draft->model->collectors.count - 1;
}

uint32_t gc_draft_add_cycle(struct gc_draft *draft, uint32_t collector, int64_t id,
                            int64_t seen_ns) {
    struct gc_cycle cycle = {
        .collector = collector,
        .track = NONE,
        .id = id,
        .start_ns = UNKNOWN,
        .seen_ns = seen_ns,
        .duration_ns = UNKNOWN,
        .heap_before_bytes = UNKNOWN,
        .heap_after_bytes = UNKNOWN,
        .throughput_bytes_per_s = UNKNOWN,
    };
    fill_unknown(cycle.amounts, GC_AMOUNT_COUNT);
    VECTOR_PUSH(&draft->model->cycles, cycle);
    return (uint32_t)draft->model->cycles.count - 1;
}

struct gc_pause gc_draft_pause(const struct gc_draft *draft, uint32_t span, uint32_t collector) {
    const struct span_columns *spans = &draft->trace->spans;
    return (struct gc_pause){
        .collector = collector,
        .cycle = NONE,
        .track = spans->track[span],
        .start_ns = spans->start_ns[span],
        .duration_ns = spans->duration_ns[span],
        .cpu_ns = spans->cpu_ns[span],
    };
}

struct gc_phase gc_draft_phase(const struct gc_draft *draft, uint32_t span, uint32_t collector) {
    const struct span_columns *spans = &draft->trace->spans;
    return (struct gc_phase){
        .collector = collector,
        .cycle = NONE,
        .track = spans->track[span],
        .work = GC_WORK_OTHER,
        .start_ns = spans->start_ns[span],
        .duration_ns = spans->duration_ns[span],
        .cpu_ns = spans->cpu_ns[span],
    };
}

void gc_collector_tell_work(struct gc_collector *collector) {
    for (size_t work = 0; work < GC_WORK_REPORTED; work++) {
        collector->work_ns[work] = 0;
    }
}

const char *gc_draft_text(struct gc_draft *draft, string_id id) {
    if (id && !draft->texts[id]) {
        struct string_pool *pool = &draft->model->texts;
        const char *text = catalog_text(&draft->trace->catalog, id);
        draft->texts[id] = string_text(pool, string_intern_text(pool, text));
    }
    return draft->texts[id];
}

const char *gc_draft_thread_name(struct gc_draft *draft, track_id track) {
    if (track == NONE) {
        return NULL;
    }
    struct string_pool *pool = &draft->model->texts;
    struct text name = {0};
    catalog_describe_track(&draft->trace->catalog, track, &name);
    string_id id = string_intern_text(pool, text_string(&name));
    text_free(&name);
    return string_text(pool, id);
}

static const struct arg *span_value(const struct trace *trace, uint32_t span, string_id key) {
    return key == STRING_ABSENT ? NULL : args_find(trace_span_args(trace, span), key);
}

int64_t gc_span_integer(const struct trace *trace, uint32_t span, string_id key) {
    const struct arg *value = span_value(trace, span, key);
    return value ? gc_arg_integer(value) : UNKNOWN;
}

int64_t gc_arg_integer(const struct arg *value) {
    switch (value->type) {
    case ARG_BOOL:
    case ARG_INT:
        return value->integer;
    case ARG_UINT:
        return value->natural <= INT64_MAX ? (int64_t)value->natural : UNKNOWN;
    case ARG_DOUBLE:
        return fabs(value->real) < 0x1p63 ? (int64_t)value->real : UNKNOWN;
    default:
        return UNKNOWN;
    }
}

string_id gc_span_string(const struct trace *trace, uint32_t span, string_id key) {
    const struct arg *value = span_value(trace, span, key);
    return value && value->type == ARG_STRING ? value->text : 0;
}
