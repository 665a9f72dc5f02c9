/* What an SQL table is: a list of items of the trace, and a function that gives an item's cells.
 *
 * Nothing is copied. An item is an index into one of the trace's own arrays. What a table needs
 * beyond the trace is worked out when a query first names it, and kept in the source. */
#ifndef ETCH_ANALYZE_SQL_SCHEMA_H
#define ETCH_ANALYZE_SQL_SCHEMA_H

#include "analyze/sql/value.h"
#include "base/warnings.h"
#include "model/select/selection.h"
#include "model/table/trace.h"

struct sql_rows {
    const uint32_t *items; /* NULL stands for 0, 1, 2 and so on */
    size_t count;
};

typedef VECTOR(uint32_t) sql_item_vector;

struct sql_numbering {
    bool is_made;
    struct sql_rows items; /* by id */
    uint32_t *id_of_item;  /* NULL until it is needed */
};

/* A value that is no object or array, with its whole key. */
struct sql_leaf {
    const struct arg *arg;
    uint32_t arg_set;
    uint32_t path; /* in sql_source.paths */
};

struct sql_path {
    string_id key;      /* args.users[2].id */
    string_id flat_key; /* args.users.id */
};

struct sql_source {
    const struct trace *trace;
    const struct selection *selection;
    struct warnings *warnings;
    bool has_shown_rows; /* progress would now get in their way */

    struct arena lists;       /* numberings, and other arrays that never grow */
    struct string_pool texts; /* those that the trace does not hold as they are shown */
    struct sql_numbering slices;
    struct sql_numbering samples;
    struct sql_numbering thread_states;
    struct sql_numbering stack_samples;
    uint32_t *links_by_cause;
    uint32_t *links_by_effect;
    struct map locations; /* by category and name */
    track_id *thread_of_track;
    VECTOR(struct sql_leaf) leaves;
    VECTOR(struct sql_path) paths;
    struct gc_model *gc;
};

/* Appends the items that are related to a slice. */
typedef void sql_relatives(struct sql_source *source, uint32_t span, sql_item_vector *found);

struct sql_column {
    const char *name; /* NULL ends a list */
    enum sql_type type;
    int field;      /* what the table's `cell` is asked for */
    bool is_hidden; /* from SELECT * */
};

struct sql_table {
    const char *name;
    const struct sql_column *columns;
    /* Called once, before any cell is asked for. */
    struct sql_rows (*list_rows)(struct sql_source *source);
    /* Text must last as long as the source. */
    struct sql_value (*cell)(struct sql_source *source, uint32_t item, int field);
    bool numbers_rows;        /* the first column holds 0, 1, 2 and so on */
    bool needs_args;          /* it is made from the events' values */
    bool ignores_names;       /* it is the same whichever names are selected */
    sql_relatives *relatives; /* makes it a table function, which takes a slice's id */
};

extern const struct sql_table sql_slice_table;
extern const struct sql_table sql_flow_table;
extern const struct sql_table sql_counter_table;
extern const struct sql_table sql_object_table;
extern const struct sql_table sql_object_snapshot_table;
extern const struct sql_table sql_args_table;
extern const struct sql_table sql_track_table;
extern const struct sql_table sql_thread_track_table;
extern const struct sql_table sql_process_track_table;
extern const struct sql_table sql_counter_track_table;
extern const struct sql_table sql_process_counter_track_table;
extern const struct sql_table sql_thread_counter_track_table;
extern const struct sql_table sql_thread_table;
extern const struct sql_table sql_process_table;
extern const struct sql_table sql_trace_bounds_table;
extern const struct sql_table sql_gc_cycle_table;
extern const struct sql_table sql_gc_pause_table;
extern const struct sql_table sql_gc_phase_table;
extern const struct sql_table sql_thread_state_table;
extern const struct sql_table sql_sample_table;
extern const struct sql_table sql_stack_frame_table;
extern const struct sql_table sql_span_location_table;
extern const struct sql_table sql_category_table;
extern const struct sql_table sql_ancestor_slice_table;
extern const struct sql_table sql_descendant_slice_table;
extern const struct sql_table sql_following_flow_table;
extern const struct sql_table sql_preceding_flow_table;
extern const struct sql_table sql_directly_connected_flow_table;

/* Ends with NULL. */
const struct sql_table *const *sql_tables(void);

/* The column's place in the table, or -1. */
int sql_column_named(const struct sql_table *table, const char *name);
/* A copy that lasts as long as the source. */
struct sql_value sql_keep_text(struct sql_source *source, const struct text *text);
void sql_source_free(struct sql_source *source);

/* An arg set's id is its slice's id. The sets of snapshots follow those of the slices. */
struct sql_arg_set {
    struct arg_list args;
    const char *prefix; /* of every key: "args" or "debug" */
};

/* Empty if there is no such set. */
struct sql_arg_set sql_find_arg_set(struct sql_source *source, int64_t id);
/* As EXTRACT_ARG gives it. */
struct sql_value sql_arg_value(const struct arg *arg, const struct string_pool *strings);

static inline uint32_t sql_rows_item(struct sql_rows rows, size_t position) {
    return rows.items ? rows.items[position] : (uint32_t)position;
}

#endif
