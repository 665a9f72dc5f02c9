/* The tables of where events happen: tracks of every kind, threads and processes.
 *
 * They have no column that Perfetto's lack, since one more `name` or `upid` would make its users'
 * joins ambiguous. A thread's utid is the id of its own track. */
#include "analyze/sql/schema.h"

enum field {
    FIELD_ID,
    FIELD_NAME,
    FIELD_THREAD_NAME,
    FIELD_TYPE,
    FIELD_PARENT,
    FIELD_UNIT,
    FIELD_THREAD,
    FIELD_PROCESS,
    FIELD_TID,
    FIELD_PID,
    FIELD_START,
    FIELD_END,
    FIELD_IS_MAIN,
};

/* A track's thread is the nearest one above it. Each track is walked over once. */
static void find_threads(struct sql_source *source) {
    const struct catalog *catalog = &source->trace->catalog;
    size_t count = catalog->tracks.count;
    track_id *threads = arena_allocate(&source->lists, (count + 1) * sizeof *threads);
    bool *is_known = memory_allocate(count, sizeof *is_known);
    for (track_id track = 0; track < count; track++) {
        is_known[track] = catalog_track(catalog, track)->kind == TRACK_THREAD;
        threads[track] = is_known[track] ? track : NONE;
    }
    for (track_id track = 0; track < count; track++) {
        track_id top = track;
        for (; top != NONE && !is_known[top]; top = catalog_track(catalog, top)->parent) {
            is_known[top] = true;
        }
        for (track_id at = track; at != top; at = catalog_track(catalog, at)->parent) {
            threads[at] = top == NONE ? NONE : threads[top];
        }
    }
    memory_free(is_known);
    source->thread_of_track = threads;
}

enum owner {
    OWNER_ANY,
    OWNER_THREAD,
    OWNER_PROCESS, /* and no thread */
};

enum {
    THREAD_KINDS = 1 << TRACK_THREAD,
    SLICE_KINDS = 1 << TRACK_THREAD | 1 << TRACK_FIBER | 1 << TRACK_ASYNC,
    COUNTER_KINDS = 1 << TRACK_COUNTER,
};

static struct sql_rows list_some_tracks(struct sql_source *source, unsigned kinds,
                                        enum owner owner) {
    const struct catalog *catalog = &source->trace->catalog;
    if (!source->thread_of_track) {
        find_threads(source);
    }
    uint32_t *items = arena_allocate(&source->lists, (catalog->tracks.count + 1) * sizeof *items);
    size_t count = 0;
    for (track_id id = 0; id < catalog->tracks.count; id++) {
        const struct track *track = catalog_track(catalog, id);
        enum owner nearest = source->thread_of_track[id] != NONE ? OWNER_THREAD
                             : track->process != NONE            ? OWNER_PROCESS
                                                                 : OWNER_ANY;
        if (kinds & 1U << track->kind && (owner == OWNER_ANY || owner == nearest)) {
            items[count++] = id;
        }
    }
    return (struct sql_rows){items, count};
}

static struct sql_rows list_tracks(struct sql_source *source) {
    return (struct sql_rows){NULL, source->trace->catalog.tracks.count};
}

static struct sql_rows list_threads(struct sql_source *source) {
    return list_some_tracks(source, THREAD_KINDS, OWNER_ANY);
}

static struct sql_rows list_thread_tracks(struct sql_source *source) {
    return list_some_tracks(source, SLICE_KINDS, OWNER_THREAD);
}

static struct sql_rows list_process_tracks(struct sql_source *source) {
    return list_some_tracks(source, SLICE_KINDS, OWNER_PROCESS);
}

static struct sql_rows list_counters(struct sql_source *source) {
    return list_some_tracks(source, COUNTER_KINDS, OWNER_ANY);
}

static struct sql_rows list_thread_counters(struct sql_source *source) {
    return list_some_tracks(source, COUNTER_KINDS, OWNER_THREAD);
}

static struct sql_rows list_process_counters(struct sql_source *source) {
    return list_some_tracks(source, COUNTER_KINDS, OWNER_PROCESS);
}

static struct sql_value identity_value(const struct catalog *catalog, struct identity identity) {
    return identity.text ? sql_string(&catalog->strings, identity.text)
                         : sql_integer(identity.number);
}

static struct sql_value extent_cell(const struct extent *extent, int field) {
    if (!extent->known) {
        return sql_null();
    }
    return sql_integer(field == FIELD_START ? extent->first_ns : extent->last_ns);
}

/* As in Perfetto, a thread has a name and its track has none. */
static struct sql_value track_name(struct sql_source *source, track_id id) {
    const struct catalog *catalog = &source->trace->catalog;
    const struct track *track = catalog_track(catalog, id);
    if (!track->series) {
        return sql_name(&catalog->strings, track->kind == TRACK_THREAD ? 0 : track->name);
    }
    struct text text = {0};
    catalog_describe_track(catalog, id, &text);
    struct sql_value name = sql_keep_text(source, &text);
    text_free(&text);
    return name;
}

static struct sql_value is_main_thread(const struct catalog *catalog, const struct track *thread) {
    if (thread->process == NONE) {
        return sql_null();
    }
    struct identity pid = catalog->processes.items[thread->process].pid;
    return sql_integer(pid.number == thread->tid.number && pid.text == thread->tid.text);
}

static struct sql_value track_cell(struct sql_source *source, uint32_t id, int field) {
    static const char *const kind_names[] = {
        [TRACK_THREAD] = "thread",
        [TRACK_FIBER] = "fiber",
        [TRACK_ASYNC] = "async",
        [TRACK_COUNTER] = "counter",
    };
    const struct catalog *catalog = &source->trace->catalog;
    const struct track *track = catalog_track(catalog, id);
    switch (field) {
    case FIELD_NAME:
        return track_name(source, id);
    case FIELD_THREAD_NAME:
        return sql_name(&catalog->strings, track->name);
    case FIELD_TYPE:
        return sql_text(kind_names[track->kind]);
    case FIELD_PARENT:
        return sql_id(track->parent);
    case FIELD_UNIT:
        return sql_name(&catalog->strings, track->unit);
    case FIELD_THREAD:
        return sql_id(source->thread_of_track[id]);
    case FIELD_PROCESS:
        return sql_id(track->process);
    case FIELD_TID:
        return identity_value(catalog, track->tid);
    case FIELD_START:
    case FIELD_END:
        return extent_cell(&track->life, field);
    case FIELD_IS_MAIN:
        return is_main_thread(catalog, track);
    default:
        return sql_integer(id);
    }
}

/* clang-format off */
#define TRACK_COLUMNS                          \
    {"id", SQL_INTEGER, FIELD_ID, false},      \
    {"name", SQL_TEXT, FIELD_NAME, false},     \
    {"type", SQL_TEXT, FIELD_TYPE, false},     \
    {"parent_id", SQL_INTEGER, FIELD_PARENT, false}
#define UNIT_COLUMN {"unit", SQL_TEXT, FIELD_UNIT, false}
#define UTID_COLUMN {"utid", SQL_INTEGER, FIELD_THREAD, false}
#define UPID_COLUMN {"upid", SQL_INTEGER, FIELD_PROCESS, false}
/* clang-format on */

static const struct sql_column track_columns[] = {TRACK_COLUMNS, {0}};
static const struct sql_column thread_track_columns[] = {TRACK_COLUMNS, UTID_COLUMN, {0}};
static const struct sql_column process_track_columns[] = {TRACK_COLUMNS, UPID_COLUMN, {0}};
static const struct sql_column counter_columns[] = {TRACK_COLUMNS, UNIT_COLUMN, {0}};
static const struct sql_column thread_counter_columns[] = {
    TRACK_COLUMNS, UNIT_COLUMN, UTID_COLUMN, {0}};
static const struct sql_column process_counter_columns[] = {
    TRACK_COLUMNS, UNIT_COLUMN, UPID_COLUMN, {0}};

const struct sql_table sql_track_table = {"track",    track_columns,        list_tracks,
                                          track_cell, .numbers_rows = true, .ignores_names = true};
const struct sql_table sql_thread_track_table = {"thread_track", thread_track_columns,
                                                 list_thread_tracks, .cell = track_cell,
                                                 .ignores_names = true};
const struct sql_table sql_process_track_table = {"process_track", process_track_columns,
                                                  list_process_tracks, .cell = track_cell,
                                                  .ignores_names = true};
const struct sql_table sql_counter_track_table = {"counter_track", counter_columns, list_counters,
                                                  .cell = track_cell, .ignores_names = true};
const struct sql_table sql_thread_counter_track_table = {
    "thread_counter_track", thread_counter_columns, list_thread_counters, .cell = track_cell,
    .ignores_names = true};
const struct sql_table sql_process_counter_track_table = {
    "process_counter_track", process_counter_columns, list_process_counters, .cell = track_cell,
    .ignores_names = true};

static const struct sql_column thread_columns[] = {
    {"utid", SQL_INTEGER, FIELD_ID, false},
    {"id", SQL_INTEGER, FIELD_ID, false},
    {"tid", SQL_INTEGER, FIELD_TID, false},
    {"name", SQL_TEXT, FIELD_THREAD_NAME, false},
    {"start_ts", SQL_INTEGER, FIELD_START, false},
    {"end_ts", SQL_INTEGER, FIELD_END, false},
    UPID_COLUMN,
    {"is_main_thread", SQL_INTEGER, FIELD_IS_MAIN, false},
    {0},
};

const struct sql_table sql_thread_table = {"thread", thread_columns, list_threads,
                                           .cell = track_cell, .ignores_names = true};

static struct sql_rows list_processes(struct sql_source *source) {
    return (struct sql_rows){NULL, source->trace->catalog.processes.count};
}

static struct sql_value process_cell(struct sql_source *source, uint32_t id, int field) {
    const struct catalog *catalog = &source->trace->catalog;
    const struct process *process = &catalog->processes.items[id];
    switch (field) {
    case FIELD_PID:
        return identity_value(catalog, process->pid);
    case FIELD_NAME:
        return sql_name(&catalog->strings, process->name);
    case FIELD_START:
    case FIELD_END:
        return extent_cell(&process->life, field);
    default:
        return sql_integer(id);
    }
}

static const struct sql_column process_columns[] = {
    {"upid", SQL_INTEGER, FIELD_ID, false},
    {"id", SQL_INTEGER, FIELD_ID, false},
    {"pid", SQL_INTEGER, FIELD_PID, false},
    {"name", SQL_TEXT, FIELD_NAME, false},
    {"start_ts", SQL_INTEGER, FIELD_START, false},
    {"end_ts", SQL_INTEGER, FIELD_END, false},
    {0},
};

const struct sql_table sql_process_table = {
    "process",    process_columns,      list_processes,
    process_cell, .numbers_rows = true, .ignores_names = true};

static struct sql_rows list_bounds(struct sql_source *source) {
    (void)source;
    return (struct sql_rows){NULL, 1};
}

static struct sql_value bounds_cell(struct sql_source *source, uint32_t item, int field) {
    (void)item;
    return extent_cell(&source->trace->catalog.life, field);
}

static const struct sql_column bounds_columns[] = {
    {"start_ts", SQL_INTEGER, FIELD_START, false},
    {"end_ts", SQL_INTEGER, FIELD_END, false},
    {0},
};

const struct sql_table sql_trace_bounds_table = {"trace_bounds", bounds_columns, list_bounds,
                                                 .cell = bounds_cell, .ignores_names = true};
