/* The tables gc_cycle, gc_pause and gc_phase. The GC model is built when a query names one. */
#include "analyze/sql/schema.h"
#include "gc/gc_model.h"

enum field {
    FIELD_ID,
    FIELD_TS,
    FIELD_DUR,
    FIELD_SELF_DUR,
    FIELD_THREAD_DUR,
    FIELD_NAME,
    FIELD_TRACK,
    FIELD_CYCLE,
    FIELD_COLLECTOR,
    FIELD_COLLECTOR_ID,
    FIELD_PROCESS,
    FIELD_NUMBER,
    FIELD_KIND,
    FIELD_CAUSE,
    FIELD_FORCED,
    FIELD_THREAD_LOCAL,
    FIELD_PAUSE_COUNT,
    FIELD_PAUSE_DUR,
    FIELD_HEAP_BEFORE,
    FIELD_HEAP_AFTER,
    FIELD_THROUGHPUT,
    FIELD_WORK,
    FIELD_COUNTED_AS,
    FIELD_AMOUNT, /* plus an enum gc_amount */
};

static const struct gc_model *model_of(struct sql_source *source) {
    if (!source->gc) {
        struct gc_options options = {.selection = source->selection};
        source->gc = gc_model_build(source->trace, &options, source->warnings);
    }
    return source->gc;
}

/* The fields that the three tables share. */
static struct sql_value shared_cell(const struct gc_model *model, uint32_t item, uint32_t collector,
                                    int field) {
    if (field == FIELD_ID) {
        return sql_integer(item);
    }
    if (collector == NONE) {
        return sql_null();
    }
    switch (field) {
    case FIELD_COLLECTOR:
        return sql_text(model->collectors.items[collector].name);
    case FIELD_PROCESS:
        return sql_id(model->collectors.items[collector].process);
    default:
        return sql_integer(collector);
    }
}

/* clang-format off */
#define COLLECTOR_COLUMNS                                     \
    {"collector", SQL_TEXT, FIELD_COLLECTOR, false},          \
    {"collector_id", SQL_INTEGER, FIELD_COLLECTOR_ID, false}, \
    {"upid", SQL_INTEGER, FIELD_PROCESS, false},              \
    {"track_id", SQL_INTEGER, FIELD_TRACK, false}
/* clang-format on */

static struct sql_rows list_cycles(struct sql_source *source) {
    return (struct sql_rows){NULL, model_of(source)->cycles.count};
}

static struct sql_value pauses_cell(const struct gc_model *model, const struct gc_cycle *cycle,
                                    int field) {
    if (model->collectors.items[cycle->collector].flags & GC_NO_PAUSES) {
        return sql_null();
    }
    if (field == FIELD_PAUSE_COUNT) {
        return sql_integer(cycle->pauses.count);
    }
    int64_t total_ns = 0;
    for (size_t i = 0; i < cycle->pauses.count; i++) {
        total_ns = add_saturating(total_ns, gc_cycle_pause(model, cycle, i)->duration_ns);
    }
    return sql_integer(total_ns);
}

static struct sql_value cycle_cell(struct sql_source *source, uint32_t item, int field) {
    const struct gc_cycle *cycle = &source->gc->cycles.items[item];
    switch (field) {
    case FIELD_TS:
        return sql_known(cycle->start_ns);
    case FIELD_DUR:
        return sql_known(cycle->duration_ns);
    case FIELD_TRACK:
        return sql_id(cycle->track);
    case FIELD_NUMBER:
        return sql_known(cycle->id);
    case FIELD_KIND:
        return sql_text(cycle->kind);
    case FIELD_CAUSE:
        return sql_text(cycle->cause);
    case FIELD_FORCED:
        return sql_integer((cycle->flags & GC_FORCED) != 0);
    case FIELD_PAUSE_COUNT:
    case FIELD_PAUSE_DUR:
        return pauses_cell(source->gc, cycle, field);
    case FIELD_HEAP_BEFORE:
        return sql_known(cycle->heap_before_bytes);
    case FIELD_HEAP_AFTER:
        return sql_known(cycle->heap_after_bytes);
    case FIELD_THROUGHPUT:
        return sql_known(cycle->throughput_bytes_per_s);
    default:
        return field >= FIELD_AMOUNT ? sql_known(cycle->amounts[field - FIELD_AMOUNT])
                                     : shared_cell(source->gc, item, cycle->collector, field);
    }
}

static const struct sql_column cycle_columns[] = {
    {"id", SQL_INTEGER, FIELD_ID, false},
    {"ts", SQL_INTEGER, FIELD_TS, false},
    {"dur", SQL_INTEGER, FIELD_DUR, false},
    COLLECTOR_COLUMNS,
    {"number", SQL_INTEGER, FIELD_NUMBER, false},
    {"kind", SQL_TEXT, FIELD_KIND, false},
    {"cause", SQL_TEXT, FIELD_CAUSE, false},
    {"forced", SQL_INTEGER, FIELD_FORCED, false},
    {"pause_count", SQL_INTEGER, FIELD_PAUSE_COUNT, false},
    {"pause_dur", SQL_INTEGER, FIELD_PAUSE_DUR, false},
    {"freed_bytes", SQL_INTEGER, FIELD_AMOUNT + GC_FREED_BYTES, false},
    {"freed_objects", SQL_INTEGER, FIELD_AMOUNT + GC_FREED_OBJECTS, false},
    {"freed_large_bytes", SQL_INTEGER, FIELD_AMOUNT + GC_FREED_LARGE_BYTES, false},
    {"freed_large_objects", SQL_INTEGER, FIELD_AMOUNT + GC_FREED_LARGE_OBJECTS, false},
    {"revoked_bytes", SQL_INTEGER, FIELD_AMOUNT + GC_REVOKED_BYTES, false},
    {"scanned_bytes", SQL_INTEGER, FIELD_AMOUNT + GC_SCANNED_BYTES, false},
    {"promoted_bytes", SQL_INTEGER, FIELD_AMOUNT + GC_PROMOTED_BYTES, false},
    {"heap_before_bytes", SQL_INTEGER, FIELD_HEAP_BEFORE, false},
    {"heap_after_bytes", SQL_INTEGER, FIELD_HEAP_AFTER, false},
    {"throughput_bytes_per_s", SQL_INTEGER, FIELD_THROUGHPUT, false},
    {0},
};

const struct sql_table sql_gc_cycle_table = {"gc_cycle", cycle_columns,        list_cycles,
                                             cycle_cell, .numbers_rows = true, .needs_args = true};

static struct sql_rows list_pauses(struct sql_source *source) {
    return (struct sql_rows){NULL, model_of(source)->pauses.count};
}

static struct sql_value pause_cell(struct sql_source *source, uint32_t item, int field) {
    const struct gc_pause *pause = &source->gc->pauses.items[item];
    switch (field) {
    case FIELD_TS:
        return sql_known(pause->start_ns);
    case FIELD_DUR:
        return sql_known(pause->duration_ns);
    case FIELD_THREAD_DUR:
        return sql_known(pause->cpu_ns);
    case FIELD_NAME:
        return sql_text(pause->name);
    case FIELD_TRACK:
        return sql_id(pause->track);
    case FIELD_CYCLE:
        return sql_id(pause->cycle);
    case FIELD_THREAD_LOCAL:
        return sql_integer((pause->flags & GC_THREAD_LOCAL) != 0);
    default:
        return shared_cell(source->gc, item, pause->collector, field);
    }
}

static const struct sql_column pause_columns[] = {
    {"id", SQL_INTEGER, FIELD_ID, false},
    {"ts", SQL_INTEGER, FIELD_TS, false},
    {"dur", SQL_INTEGER, FIELD_DUR, false},
    COLLECTOR_COLUMNS,
    {"cycle_id", SQL_INTEGER, FIELD_CYCLE, false},
    {"name", SQL_TEXT, FIELD_NAME, false},
    {"thread_local", SQL_INTEGER, FIELD_THREAD_LOCAL, false},
    {"thread_dur", SQL_INTEGER, FIELD_THREAD_DUR, false},
    {0},
};

const struct sql_table sql_gc_pause_table = {"gc_pause", pause_columns,        list_pauses,
                                             pause_cell, .numbers_rows = true, .needs_args = true};

static struct sql_rows list_phases(struct sql_source *source) {
    return (struct sql_rows){NULL, model_of(source)->phases.count};
}

static struct sql_value phase_cell(struct sql_source *source, uint32_t item, int field) {
    const struct gc_phase *phase = &source->gc->phases.items[item];
    switch (field) {
    case FIELD_TS:
        return sql_known(phase->start_ns);
    case FIELD_DUR:
        return sql_known(phase->duration_ns);
    case FIELD_SELF_DUR:
        return sql_known(phase->self_ns);
    case FIELD_THREAD_DUR:
        return sql_known(phase->cpu_ns);
    case FIELD_NAME:
        return sql_text(phase->name);
    case FIELD_TRACK:
        return sql_id(phase->track);
    case FIELD_CYCLE:
        return sql_id(phase->cycle);
    case FIELD_WORK:
        return sql_text(gc_work_name(phase->work));
    case FIELD_COUNTED_AS:
        return sql_text(gc_time_name(phase->time));
    default:
        return shared_cell(source->gc, item, phase->collector, field);
    }
}

static const struct sql_column phase_columns[] = {
    {"id", SQL_INTEGER, FIELD_ID, false},
    {"ts", SQL_INTEGER, FIELD_TS, false},
    {"dur", SQL_INTEGER, FIELD_DUR, false},
    COLLECTOR_COLUMNS,
    {"cycle_id", SQL_INTEGER, FIELD_CYCLE, false},
    {"name", SQL_TEXT, FIELD_NAME, false},
    {"work", SQL_TEXT, FIELD_WORK, false},
    {"counted_as", SQL_TEXT, FIELD_COUNTED_AS, false},
    {"self_dur", SQL_INTEGER, FIELD_SELF_DUR, false},
    {"thread_dur", SQL_INTEGER, FIELD_THREAD_DUR, false},
    {0},
};

const struct sql_table sql_gc_phase_table = {"gc_phase", phase_columns,        list_phases,
                                             phase_cell, .numbers_rows = true, .needs_args = true};
