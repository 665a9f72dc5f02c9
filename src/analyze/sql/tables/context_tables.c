/* The tables of what the program did not declare as events: thread_state, sample, stack_frame,
 * span_location and category. */
#include "analyze/sql/tables/numbering.h"

enum field {
    FIELD_ID,
    FIELD_UNKNOWN, /* a column of Perfetto's that etch cannot fill */
    FIELD_TS,
    FIELD_DUR,
    FIELD_THREAD,
    FIELD_STATE,
    FIELD_IO_WAIT,
    FIELD_REASON,
    FIELD_CALL,
    FIELD_TARGET,
    FIELD_HOLDER,
    FIELD_PAGE_FAULTS,
    FIELD_THROTTLED,
    FIELD_ON_CPU,
    FIELD_FRAME,
    FIELD_PARENT,
    FIELD_NAME,
    FIELD_FILE,
    FIELD_LINE,
    FIELD_MODULE,
    FIELD_INLINED,
    FIELD_CATEGORY,
    FIELD_DESCRIPTION,
    FIELD_TAGS,
};

static struct sql_value name_of(const struct sql_source *source, string_id id) {
    return sql_name(&source->trace->catalog.strings, id);
}

static struct sql_rows list_states(struct sql_source *source) {
    return sql_number_by_time(source, &sql_thread_state_table, FIELD_TS,
                              source->trace->thread_states.count, &source->thread_states);
}

static struct sql_value state_cell(struct sql_source *source, uint32_t item, int field) {
    static const struct {
        const char *state; /* the kernel's letter, as Perfetto gives it */
        const char *reason;
    } activities[] = {
        [THREAD_RUNNING] = {"Running", NULL}, [THREAD_CPU_WAIT] = {"R", "cpu_wait"},
        [THREAD_LOCK] = {"S", "lock"},        [THREAD_IO] = {"D", "io"},
        [THREAD_SLEEP] = {"S", "sleep"},      [THREAD_BLOCKED] = {"S", "blocked"},
        [THREAD_OFF_CPU] = {NULL, NULL},
    };
    const struct thread_state *state = &source->trace->thread_states.items[item];
    switch (field) {
    case FIELD_ID:
        return sql_id_of(source, &source->thread_states, item);
    case FIELD_TS:
        return sql_integer(state->start_ns);
    case FIELD_DUR:
        return sql_integer(state->flags & STATE_ONGOING ? -1 : state->end_ns - state->start_ns);
    case FIELD_THREAD:
        return sql_id(state->thread);
    case FIELD_STATE:
        return sql_text(activities[state->activity].state);
    case FIELD_IO_WAIT:
        return state->activity == THREAD_IO ? sql_integer(1) : sql_null();
    case FIELD_REASON:
        return sql_text(activities[state->activity].reason);
    case FIELD_CALL:
        return name_of(source, state->call);
    case FIELD_TARGET:
        return name_of(source, state->target);
    case FIELD_HOLDER:
        return sql_id(state->holder);
    case FIELD_PAGE_FAULTS:
        return sql_integer(state->page_faults);
    case FIELD_THROTTLED:
        return sql_integer((state->flags & STATE_THROTTLED) != 0);
    default:
        return sql_null();
    }
}

static const struct sql_column state_columns[] = {
    {"id", SQL_INTEGER, FIELD_ID, false},
    {"ts", SQL_INTEGER, FIELD_TS, false},
    {"dur", SQL_INTEGER, FIELD_DUR, false},
    {"cpu", SQL_INTEGER, FIELD_UNKNOWN, false},
    {"utid", SQL_INTEGER, FIELD_THREAD, false},
    {"state", SQL_TEXT, FIELD_STATE, false},
    {"io_wait", SQL_INTEGER, FIELD_IO_WAIT, false},
    {"blocked_function", SQL_TEXT, FIELD_UNKNOWN, false},
    {"waker_utid", SQL_INTEGER, FIELD_UNKNOWN, false},
    {"irq_context", SQL_INTEGER, FIELD_UNKNOWN, false},
    {"reason", SQL_TEXT, FIELD_REASON, false},
    {"call", SQL_TEXT, FIELD_CALL, false},
    {"target", SQL_TEXT, FIELD_TARGET, false},
    {"holder_utid", SQL_INTEGER, FIELD_HOLDER, false},
    {"page_faults", SQL_INTEGER, FIELD_PAGE_FAULTS, false},
    {"throttled", SQL_INTEGER, FIELD_THROTTLED, false},
    {0},
};

const struct sql_table sql_thread_state_table = {"thread_state", state_columns, list_states,
                                                 state_cell, .numbers_rows = true};

static struct sql_rows list_frames(struct sql_source *source) {
    return (struct sql_rows){NULL, source->trace->catalog.frames.count};
}

static struct sql_value frame_cell(struct sql_source *source, uint32_t item, int field) {
    if (item >= source->trace->catalog.frames.count) {
        return sql_null();
    }
    const struct stack_frame *frame = &source->trace->catalog.frames.items[item];
    switch (field) {
    case FIELD_PARENT:
        return sql_id(frame->caller);
    case FIELD_NAME:
        return name_of(source, frame->function);
    case FIELD_FILE:
        return name_of(source, frame->file);
    case FIELD_LINE:
        return frame->line ? sql_integer(frame->line) : sql_null();
    case FIELD_MODULE:
        return name_of(source, frame->module);
    case FIELD_INLINED:
        return sql_integer(frame->is_inlined);
    default:
        return sql_integer(item);
    }
}

static const struct sql_column frame_columns[] = {
    {"id", SQL_INTEGER, FIELD_FRAME, false},        {"parent_id", SQL_INTEGER, FIELD_PARENT, false},
    {"function", SQL_TEXT, FIELD_NAME, false},      {"file", SQL_TEXT, FIELD_FILE, false},
    {"line", SQL_INTEGER, FIELD_LINE, false},       {"module", SQL_TEXT, FIELD_MODULE, false},
    {"inlined", SQL_INTEGER, FIELD_INLINED, false}, {0},
};

const struct sql_table sql_stack_frame_table = {"stack_frame", frame_columns, list_frames,
                                                frame_cell, .numbers_rows = true};

static struct sql_rows list_samples(struct sql_source *source) {
    return sql_number_by_time(source, &sql_sample_table, FIELD_TS,
                              source->trace->stack_samples.count, &source->stack_samples);
}

static struct sql_value sample_cell(struct sql_source *source, uint32_t item, int field) {
    const struct stack_sample *sample = &source->trace->stack_samples.items[item];
    switch (field) {
    case FIELD_ID:
        return sql_id_of(source, &source->stack_samples, item);
    case FIELD_TS:
        return sql_integer(sample->time_ns);
    case FIELD_THREAD:
        return sql_id(sample->thread);
    case FIELD_DUR:
        return sql_known(sample->weight_ns);
    case FIELD_ON_CPU:
        return sql_integer(!sample->is_off_cpu);
    default:
        return frame_cell(source, sample->frame, field);
    }
}

static const struct sql_column sample_columns[] = {
    {"id", SQL_INTEGER, FIELD_ID, false},
    {"ts", SQL_INTEGER, FIELD_TS, false},
    {"utid", SQL_INTEGER, FIELD_THREAD, false},
    {"weight", SQL_INTEGER, FIELD_DUR, false},
    {"on_cpu", SQL_INTEGER, FIELD_ON_CPU, false},
    {"frame_id", SQL_INTEGER, FIELD_FRAME, false},
    {"function", SQL_TEXT, FIELD_NAME, false},
    {"file", SQL_TEXT, FIELD_FILE, false},
    {"line", SQL_INTEGER, FIELD_LINE, false},
    {"module", SQL_TEXT, FIELD_MODULE, false},
    {0},
};

const struct sql_table sql_sample_table = {"sample", sample_columns, list_samples, sample_cell,
                                           .numbers_rows = true};

static struct sql_rows list_locations(struct sql_source *source) {
    return (struct sql_rows){NULL, source->trace->catalog.locations.count};
}

static struct sql_value location_cell(struct sql_source *source, uint32_t item, int field) {
    const struct span_location *location = &source->trace->catalog.locations.items[item];
    switch (field) {
    case FIELD_CATEGORY:
        return name_of(source, location->category);
    case FIELD_NAME:
        return name_of(source, location->name);
    case FIELD_FILE:
        return name_of(source, location->file);
    default:
        return sql_integer(location->line);
    }
}

static const struct sql_column location_columns[] = {
    {"category", SQL_TEXT, FIELD_CATEGORY, false},
    {"name", SQL_TEXT, FIELD_NAME, false},
    {"file", SQL_TEXT, FIELD_FILE, false},
    {"line", SQL_INTEGER, FIELD_LINE, false},
    {0},
};

const struct sql_table sql_span_location_table = {"span_location", location_columns, list_locations,
                                                  .cell = location_cell};

static struct sql_rows list_categories(struct sql_source *source) {
    return (struct sql_rows){NULL, source->trace->catalog.descriptions.count};
}

static struct sql_value category_cell(struct sql_source *source, uint32_t item, int field) {
    const struct category_description *row = &source->trace->catalog.descriptions.items[item];
    return name_of(source, field == FIELD_NAME   ? row->category
                           : field == FIELD_TAGS ? row->tags
                                                 : row->description);
}

static const struct sql_column category_columns[] = {
    {"name", SQL_TEXT, FIELD_NAME, false},
    {"description", SQL_TEXT, FIELD_DESCRIPTION, false},
    {"tags", SQL_TEXT, FIELD_TAGS, false},
    {0},
};

const struct sql_table sql_category_table = {"category", category_columns, list_categories,
                                             .cell = category_cell};
