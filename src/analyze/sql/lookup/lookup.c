#include "analyze/sql/lookup/lookup.h"

#include "analyze/sql/lookup/ordering.h"
#include "base/bisect.h"

enum {
    SCANS_BEFORE_INDEX = 3 /* an index costs about this many scans */
};

static const uint32_t no_items[1];

struct sql_rows sql_finder_rows(struct sql_finder *finder) {
    if (!finder->is_listed) {
        finder->rows = finder->table->list_rows(finder->source);
        finder->is_listed = true;
    }
    return finder->rows;
}

size_t sql_finder_add_plan(struct sql_finder *finder, const struct sql_plan *plan) {
    for (size_t i = 0; i < finder->lookups.count; i++) {
        if (memcmp(&finder->lookups.items[i].plan, plan, sizeof *plan) == 0) {
            return i;
        }
    }
    VECTOR_PUSH(&finder->lookups, (struct sql_lookup){.plan = *plan});
    return finder->lookups.count - 1;
}

/* Negative if the cell is too small for the condition, positive if too large, else 0. */
static int judge_cell(struct sql_value cell, enum sql_relation relation, struct sql_value value) {
    if (cell.type == SQL_NULL && relation != SQL_IS) {
        return -1;
    }
    int order = sql_compare(cell, value);
    switch (relation) {
    case SQL_ABOVE:
        return order > 0 ? 0 : -1;
    case SQL_AT_LEAST:
        return order >= 0 ? 0 : -1;
    case SQL_BELOW:
        return order < 0 ? 0 : 1;
    case SQL_AT_MOST:
        return order <= 0 ? 0 : 1;
    default:
        return order;
    }
}

/* The same for an item and the whole plan. Along the plan's index, the sign never falls. */
static int judge_item(const struct sql_finder *finder, const struct sql_plan *plan,
                      const struct sql_value *values, uint32_t item) {
    int verdict = 0;
    for (size_t i = 0; i < plan->condition_count && verdict == 0; i++) {
        const struct sql_condition *condition = &plan->conditions[i];
        if (values[i].type != SQL_BLOB) {
            verdict = judge_cell(sql_finder_cell(finder, item, condition->column),
                                 condition->relation, values[i]);
        }
    }
    return verdict;
}

static void sort_by_column(const struct sql_finder *finder, size_t column, uint32_t *items,
                           size_t count) {
    sql_sort_items(finder->source, finder->table, finder->table->columns[column].field, items,
                   count);
}

static void sort_by_order(const struct sql_finder *finder, const struct sql_plan *plan,
                          uint32_t *items, size_t count) {
    for (size_t i = plan->order_count; i-- > 0;) {
        sort_by_column(finder, plan->order[i], items, count);
    }
}

/* The columns that tell when a row ends. */
struct end_columns {
    size_t ts;
    size_t dur;
};

static struct end_columns end_columns_of(const struct sql_finder *finder) {
    return (struct end_columns){(size_t)sql_column_named(finder->table, "ts"),
                                (size_t)sql_column_named(finder->table, "dur")};
}

static int64_t end_of(const struct sql_finder *finder, struct end_columns columns, uint32_t item) {
    struct sql_value ts = sql_finder_cell(finder, item, columns.ts);
    struct sql_value dur = sql_finder_cell(finder, item, columns.dur);
    bool is_known = ts.type == SQL_INTEGER && dur.type == SQL_INTEGER;
    return is_known ? add_saturating(ts.integer, dur.integer) : INT64_MIN;
}

/* INT64_MIN where any end may do. */
static int64_t least_end_of(const struct sql_plan *plan, const struct sql_value *values) {
    struct sql_value value = plan->has_least_end ? values[plan->condition_count] : sql_null();
    if (value.type == SQL_REAL && fabs(value.real) < (double)TIME_LIMIT_NS) {
        return (int64_t)floor(value.real);
    }
    return value.type == SQL_INTEGER ? value.integer : INT64_MIN;
}

static struct sql_rows scan(const struct sql_finder *finder, const struct sql_plan *plan,
                            const struct sql_value *values, sql_item_vector *room) {
    room->count = 0;
    VECTOR_RESERVE(room, 1);
    int64_t least_end_ns = least_end_of(plan, values);
    struct end_columns columns = end_columns_of(finder);
    for (size_t i = 0; i < finder->rows.count; i++) {
        uint32_t item = sql_rows_item(finder->rows, i);
        if (judge_item(finder, plan, values, item) == 0 &&
            (least_end_ns == INT64_MIN || end_of(finder, columns, item) >= least_end_ns)) {
            VECTOR_PUSH(room, item);
        }
    }
    sort_by_order(finder, plan, room->items, room->count);
    return (struct sql_rows){room->items, room->count};
}

static uint32_t *build_index(const struct sql_finder *finder, const struct sql_plan *plan) {
    size_t count = finder->rows.count;
    uint32_t *index = memory_resize(NULL, count, sizeof *index);
    for (size_t i = 0; i < count; i++) {
        index[i] = sql_rows_item(finder->rows, i);
    }
    sort_by_order(finder, plan, index, count);
    if (plan->order_count == 0 && plan->condition_count > plan->equality_count) {
        sort_by_column(finder, plan->conditions[plan->equality_count].column, index, count);
    }
    for (size_t i = plan->equality_count; i-- > 0;) {
        sort_by_column(finder, plan->conditions[i].column, index, count);
    }
    return index;
}

static void build_end_tree(const struct sql_finder *finder, struct sql_lookup *lookup) {
    struct end_columns columns = end_columns_of(finder);
    int64_t *ends_ns = memory_resize(NULL, finder->rows.count, sizeof *ends_ns);
    for (size_t i = 0; i < finder->rows.count; i++) {
        ends_ns[i] = end_of(finder, columns, lookup->index[i]);
    }
    end_tree_build(&lookup->ends, ends_ns, finder->rows.count);
}

/* The first place in [low, high) whose verdict is at least `least`, or else `high`. */
static size_t bisect(const struct sql_finder *finder, const struct sql_lookup *lookup,
                     const struct sql_value *values, size_t low, size_t high, int least) {
    return PARTITION_POINT(i, low, high,
                           judge_item(finder, &lookup->plan, values, lookup->index[i]) < least);
}

static struct sql_rows search(const struct sql_finder *finder, const struct sql_lookup *lookup,
                              const struct sql_value *values, sql_item_vector *room) {
    size_t count = finder->rows.count;
    size_t first = bisect(finder, lookup, values, 0, count, 0);
    /* Most look-ups find a few rows, so the end is sought nearby first. */
    size_t low = first;
    size_t high = first;
    for (size_t step = 1;
         high < count && judge_item(finder, &lookup->plan, values, lookup->index[high]) == 0;
         step *= 2) {
        low = high + 1;
        high = step < count - high ? high + step : count;
    }
    size_t end = bisect(finder, lookup, values, low, high, 1);
    if (!lookup->plan.has_least_end) {
        return (struct sql_rows){lookup->index + first, end - first};
    }
    room->count = 0;
    VECTOR_RESERVE(room, 1);
    end_tree_find(&lookup->ends, lookup->index, first, end, least_end_of(&lookup->plan, values),
                  room);
    return (struct sql_rows){room->items, room->count};
}

static struct sql_rows find_by_number(const struct sql_finder *finder, int64_t number,
                                      sql_item_vector *room) {
    room->count = 0;
    VECTOR_RESERVE(room, 1);
    if ((uint64_t)number < finder->rows.count) {
        VECTOR_PUSH(room, sql_rows_item(finder->rows, (size_t)number));
    }
    return (struct sql_rows){room->items, room->count};
}

struct sql_rows sql_finder_find(struct sql_finder *finder, size_t lookup_number,
                                const struct sql_value *values, sql_item_vector *room) {
    struct sql_lookup *lookup = &finder->lookups.items[lookup_number];
    const struct sql_plan *plan = &lookup->plan;
    if (plan->condition_count == 0 && plan->order_count == 0 && !plan->has_least_end) {
        return finder->rows;
    }
    bool can_search = true;
    for (size_t i = 0; i < plan->condition_count; i++) {
        if (values[i].type == SQL_NULL && plan->conditions[i].relation != SQL_IS) {
            return (struct sql_rows){no_items, 0};
        }
        can_search &= values[i].type != SQL_BLOB;
    }
    if (finder->table->numbers_rows && plan->condition_count == 1 && plan->equality_count == 1 &&
        plan->conditions[0].column == 0 && values[0].type == SQL_INTEGER) {
        return find_by_number(finder, values[0].integer, room);
    }
    if (!can_search || (!lookup->index && lookup->scan_count++ < SCANS_BEFORE_INDEX)) {
        return scan(finder, plan, values, room);
    }
    if (!lookup->index) {
        lookup->index = build_index(finder, plan);
        if (plan->has_least_end) {
            build_end_tree(finder, lookup);
        }
    }
    return search(finder, lookup, values, room);
}

void sql_finder_free(struct sql_finder *finder) {
    for (size_t i = 0; i < finder->lookups.count; i++) {
        memory_free(finder->lookups.items[i].index);
        end_tree_free(&finder->lookups.items[i].ends);
    }
    VECTOR_FREE(&finder->lookups);
}
