#include "analyze/sql/demand.h"

#include "analyze/sql/text/tokens.h"

#include <sqlite3.h>

/* The constraint's constant, or NULL. */
static struct sql_value constant_of(sqlite3_index_info *request, int constraint) {
    sqlite3_value *value = NULL;
#if SQLITE_VERSION_NUMBER >= 3038000
    sqlite3_vtab_rhs_value(request, constraint, &value);
#endif
    bool is_plain = value && request->aConstraint[constraint].usable &&
                    sqlite3_stricmp(sqlite3_vtab_collation(request, constraint), "BINARY") == 0;
    return is_plain ? sql_from_sqlite(value) : sql_null();
}

static void note_name(struct sql_demand *demand, sqlite3_index_info *request) {
    for (int i = 0; i < request->nConstraint; i++) {
        struct sql_value name = constant_of(request, i);
        if (request->aConstraint[i].iColumn == sql_column_named(&sql_slice_table, "name") &&
            request->aConstraint[i].op == SQLITE_INDEX_CONSTRAINT_EQ && name.type == SQL_TEXT) {
            VECTOR_PUSH(&demand->names, arena_copy_text(&demand->texts, name.bytes, name.length));
            return;
        }
    }
    demand->needs_all_names = true;
}

/* Every bound is taken to include its value, which reads no less than is needed. */
static void narrow(struct time_range *range, unsigned char relation, struct sql_value value) {
    if (value.type == SQL_REAL && fabs(value.real) < (double)TIME_LIMIT_NS) {
        value = sql_integer((int64_t)floor(value.real));
    }
    if (value.type != SQL_INTEGER) {
        return;
    }
    bool is_equal = relation == SQLITE_INDEX_CONSTRAINT_EQ;
    bool is_low = relation == SQLITE_INDEX_CONSTRAINT_GT || relation == SQLITE_INDEX_CONSTRAINT_GE;
    bool is_high = relation == SQLITE_INDEX_CONSTRAINT_LT || relation == SQLITE_INDEX_CONSTRAINT_LE;
    if ((is_equal || is_low) && value.integer > range->from_ns) {
        range->from_ns = value.integer;
    }
    if ((is_equal || is_high) && value.integer < range->to_ns) {
        range->to_ns = value.integer + 1;
    }
}

static void note_range(struct sql_demand *demand, sqlite3_index_info *request) {
    struct time_range range = {INT64_MIN, INT64_MAX};
    for (int i = 0; i < request->nConstraint; i++) {
        if (request->aConstraint[i].iColumn == sql_column_named(&sql_slice_table, "ts")) {
            narrow(&range, request->aConstraint[i].op, constant_of(request, i));
        }
    }
    if (!demand->has_range || range.from_ns < demand->range.from_ns) {
        demand->range.from_ns = range.from_ns;
    }
    if (!demand->has_range || range.to_ns > demand->range.to_ns) {
        demand->range.to_ns = range.to_ns;
    }
    demand->has_range = true;
}

static bool uses_column(const sqlite3_index_info *request, const char *name) {
    return request->colUsed >> sql_column_named(&sql_slice_table, name) & 1;
}

void sql_demand_note(struct sql_demand *demand, const struct sql_table *table,
                     sqlite3_index_info *request) {
    if (table != &sql_slice_table) {
        demand->needs_all_names |= !table->ignores_names;
        demand->needs_all_columns |= !table->ignores_names;
        demand->needs_all_times = true;
        return;
    }
    demand->used_columns |= request->colUsed;
    bool sees_others = uses_column(request, "id") || uses_column(request, "slice_id") ||
                       uses_column(request, "parent_id") || uses_column(request, "depth");
    demand->needs_all_names |= sees_others;
    demand->needs_all_times |= sees_others || uses_column(request, "track_id");
    demand->uses_arg_sets |= uses_column(request, "arg_set_id");
    note_name(demand, request);
    note_range(demand, request);
}

/* Is there a star that stands for columns, or a join on whichever are shared? */
static bool has_unnamed_columns(const char *query) {
    static const char *const before_star[] = {"SELECT", "DISTINCT", "ALL", ",", ".", NULL};
    for (struct sql_token at = sql_token_at(query); at.kind != SQL_TOKEN_END;
         at = sql_token_next(at)) {
        if (sql_token_is(at, "NATURAL") ||
            (sql_token_is_one_of(at, before_star) && sql_token_is(sql_token_next(at), "*"))) {
            return true;
        }
    }
    return false;
}

/* An id that only goes into EXTRACT_ARG may have any value. */
static bool shows_arg_set_ids(const char *query) {
    size_t extracted = 0;
    for (struct sql_token at = sql_token_at(query); at.kind != SQL_TOKEN_END;
         at = sql_token_next(at)) {
        if (sql_token_is(at, "EXTRACT_ARG")) {
            struct sql_token id = sql_token_next(sql_token_next(at));
            id = sql_token_is(sql_token_next(id), ".") ? sql_token_next(sql_token_next(id)) : id;
            extracted += sql_token_is(id, "arg_set_id") && sql_token_is(sql_token_next(id), ",");
        }
    }
    return has_unnamed_columns(query) || extracted != sql_count_name(query, "arg_set_id");
}

static bool sees_numbering(const struct sql_demand *demand, const char *query) {
    return sql_count_name(query, "rowid") || sql_count_name(query, "oid") ||
           sql_count_name(query, "_rowid_") || sql_count_name(query, "slice_is_ancestor") ||
           (demand->uses_arg_sets && shows_arg_set_ids(query)) ||
           (!demand->uses_arg_sets && sql_count_name(query, "EXTRACT_ARG"));
}

/* Judged from the text, since later statements cannot be prepared before earlier ones have run.
 * It errs towards yes, which costs only time. */
static bool may_use_args(const char *query) {
    bool may_use =
        strcasestr(query, "arg") || sql_count_name(query, "ATTACH") || has_unnamed_columns(query);
    for (const struct sql_table *const *table = sql_tables(); *table; table++) {
        may_use |= (*table)->needs_args && sql_count_name(query, (*table)->name);
    }
    return may_use;
}

static unsigned unused_columns(const struct sql_demand *demand) {
    static const struct {
        const char *name;
        enum span_column column;
    } sources[] = {
        {"self_dur", COLUMN_SELF},    {"thread_dur", COLUMN_CPU}, {"category", COLUMN_CATEGORY},
        {"cat", COLUMN_CATEGORY},     {"file", COLUMN_CATEGORY},  {"line", COLUMN_CATEGORY},
        {"parent_id", COLUMN_PARENT}, {"depth", COLUMN_DEPTH},    {"arg_set_id", COLUMN_ARGS},
    };
    unsigned used = 0;
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        if (demand->used_columns >> sql_column_named(&sql_slice_table, sources[i].name) & 1) {
            used |= sources[i].column;
        }
    }
    return ~used;
}

void sql_demand_apply(const struct sql_demand *demand, const char *query,
                      struct selection *selection, struct trace *trace) {
    struct sink *sink = &trace->sink;
    sink->wants_args = may_use_args(query);
    if (!sql_count_name(query, sql_thread_state_table.name)) {
        sink->thread_state = NULL;
    }
    if (!sql_count_name(query, sql_sample_table.name) &&
        !sql_count_name(query, sql_stack_frame_table.name)) {
        sink->stack_sample = NULL;
    }
    if (sees_numbering(demand, query)) {
        return;
    }
    if (!demand->needs_all_columns) {
        trace->spans.omitted = unused_columns(demand);
    }
    /* As a pattern, a name matches at least itself. */
    if (!demand->needs_all_names && selection->names.count == 0) {
        selection->names = (struct patterns){demand->names.items, demand->names.count};
    }
    if (!demand->needs_all_times && !selection_has_window(selection) &&
        demand->range.from_ns < demand->range.to_ns) {
        selection->ranges = (struct time_ranges){&demand->range, 1};
    }
}

void sql_demand_free(struct sql_demand *demand) {
    VECTOR_FREE(&demand->names);
    arena_free(&demand->texts);
}
