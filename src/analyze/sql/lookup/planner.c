/* SQLite tests every condition again, so a look-up need only be sure to miss no row. */
#include "analyze/sql/lookup/planner.h"

#include "analyze/sql/lookup/ordering.h"
#include "analyze/sql/text/overlap_hints.h"

enum {
    SAMPLE_SIZE = 512,
    NO_CONSTRAINT = -1,
};

/* The bounds that a request puts on one column, as indexes of its constraints. */
struct bounds {
    int low;
    int high;
};

/* The constraint's relation, or NO_CONSTRAINT if it cannot be looked up. */
static int relation_of(sqlite3_index_info *request, int constraint) {
    const struct sqlite3_index_constraint *given = &request->aConstraint[constraint];
    int relation = NO_CONSTRAINT;
    static const unsigned char operators[] = {
        [SQL_IS] = SQLITE_INDEX_CONSTRAINT_IS,    [SQL_EQUAL] = SQLITE_INDEX_CONSTRAINT_EQ,
        [SQL_ABOVE] = SQLITE_INDEX_CONSTRAINT_GT, [SQL_AT_LEAST] = SQLITE_INDEX_CONSTRAINT_GE,
        [SQL_BELOW] = SQLITE_INDEX_CONSTRAINT_LT, [SQL_AT_MOST] = SQLITE_INDEX_CONSTRAINT_LE,
    };
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        relation = given->op == operators[i] ? (int)i : relation;
    }
    bool is_usable = relation != NO_CONSTRAINT && given->usable && given->iColumn >= 0 &&
                     sqlite3_stricmp(sqlite3_vtab_collation(request, constraint), "BINARY") == 0;
    return is_usable ? relation : NO_CONSTRAINT;
}

static int find_constraint(sqlite3_index_info *request, int column, int relation, int other) {
    for (int i = 0; i < request->nConstraint; i++) {
        if (request->aConstraint[i].iColumn == column &&
            (relation_of(request, i) == relation || relation_of(request, i) == other)) {
            return i;
        }
    }
    return NO_CONSTRAINT;
}

static void use_constraint(struct sql_plan *plan, sqlite3_index_info *request, int constraint) {
    if (constraint != NO_CONSTRAINT) {
        plan->conditions[plan->condition_count++] =
            (struct sql_condition){(uint8_t)request->aConstraint[constraint].iColumn,
                                   (uint8_t)relation_of(request, constraint)};
        request->aConstraintUsage[constraint].argvIndex = plan->condition_count;
    }
}

/* The chance that two rows agree in a column, from a sample of the rows. */
static double share_of_equals(const struct sql_finder *finder, int column) {
    size_t total = finder->rows.count;
    size_t count = total < SAMPLE_SIZE ? total : SAMPLE_SIZE;
    uint32_t sample[SAMPLE_SIZE];
    for (size_t i = 0; i < count; i++) {
        /* Not at even steps, which could keep time with a loop in the traced program. */
        size_t stride = total / count;
        size_t offset = (size_t)(i * 0x9e3779b97f4a7c15U >> 32) % stride;
        sample[i] = sql_rows_item(finder->rows, i * stride + offset);
    }
    sql_sort_items(finder->source, finder->table, finder->table->columns[column].field, sample,
                   count);
    size_t pairs = 0;
    size_t earlier_equals = 0;
    for (size_t i = 1; i < count; i++) {
        struct sql_value cell = sql_finder_cell(finder, sample[i], (size_t)column);
        struct sql_value before = sql_finder_cell(finder, sample[i - 1], (size_t)column);
        bool is_equal = cell.type != SQL_NULL && sql_compare(cell, before) == 0;
        earlier_equals = is_equal ? earlier_equals + 1 : 0;
        pairs += earlier_equals;
    }
    double sampled = pairs ? 2.0 * (double)pairs / (double)(count * (count - 1)) : 0;
    return fmin(1, sampled + 2.0 / (double)(total + 1));
}

/* Returns the share of the rows that is likely to be left. */
static double plan_equalities(const struct sql_finder *finder, sqlite3_index_info *request,
                              struct sql_plan *plan) {
    double share = 1;
    for (int column = 0;
         finder->table->columns[column].name && plan->equality_count < SQL_MAX_EQUALITIES;
         column++) {
        int constraint = find_constraint(request, column, SQL_EQUAL, SQL_IS);
        if (constraint != NO_CONSTRAINT) {
            use_constraint(plan, request, constraint);
            plan->equality_count++;
            share *= share_of_equals(finder, column);
        }
    }
    return share;
}

static bool has_start_hint(const sqlite3_index_info *request, int column) {
    for (int i = 0; i < request->nConstraint; i++) {
        int hint = request->aConstraint[i].op - SQLITE_INDEX_CONSTRAINT_FUNCTION;
        if (request->aConstraint[i].iColumn == column && hint >= 0 && hint % 2 == 0) {
            return true;
        }
    }
    return false;
}

/* Takes the column with the most bounds; among equals, the ts of a test for overlap, or else the
 * one that the rows are wanted by. */
static double plan_bounds(const struct sql_finder *finder, sqlite3_index_info *request,
                          struct sql_plan *plan) {
    struct bounds best = {NO_CONSTRAINT, NO_CONSTRAINT};
    int best_score = 3;
    for (int column = 0; finder->table->columns[column].name; column++) {
        struct bounds bounds = {find_constraint(request, column, SQL_ABOVE, SQL_AT_LEAST),
                                find_constraint(request, column, SQL_BELOW, SQL_AT_MOST)};
        int score = 4 * (bounds.low != NO_CONSTRAINT) + 4 * (bounds.high != NO_CONSTRAINT) +
                    2 * has_start_hint(request, column) +
                    (request->nOrderBy > 0 && request->aOrderBy[0].iColumn == column);
        if (score > best_score) {
            best = bounds;
            best_score = score;
        }
    }
    use_constraint(plan, request, best.low);
    use_constraint(plan, request, best.high);
    /* Two bounds are most often the two ends of a span, which holds few others. */
    static const double shares[] = {1, 0.5, 0.0001};
    return shares[plan->condition_count - plan->equality_count];
}

static int find_hint(const sqlite3_index_info *request, int column, int hint) {
    for (int i = 0; column >= 0 && i < request->nConstraint; i++) {
        const struct sqlite3_index_constraint *given = &request->aConstraint[i];
        if (given->usable && given->iColumn == column &&
            given->op == SQLITE_INDEX_CONSTRAINT_FUNCTION + hint) {
            return i;
        }
    }
    return NO_CONSTRAINT;
}

/* Returns the further share of the rows that is likely to be left. */
static double plan_least_end(const struct sql_finder *finder, sqlite3_index_info *request,
                             struct sql_plan *plan) {
    int ts = sql_column_named(finder->table, "ts");
    int dur = sql_column_named(finder->table, "dur");
    for (int hint = 0; hint < SQL_HINT_COUNT; hint += 2) {
        int constraint = find_hint(request, ts, hint);
        if (constraint != NO_CONSTRAINT && find_hint(request, dur, hint + 1) != NO_CONSTRAINT) {
            plan->has_least_end = true;
            request->aConstraintUsage[constraint].argvIndex = plan->condition_count + 1;
            /* With one bound on the start, it is a test for overlap. */
            return plan->condition_count == plan->equality_count + 1 ? 0.0002 : 0.5;
        }
    }
    return 1;
}

static void plan_order(sqlite3_index_info *request, struct sql_plan *plan) {
    if (request->nOrderBy == 0 || request->nOrderBy > SQL_MAX_ORDER_COLUMNS) {
        return;
    }
    const struct sqlite3_index_orderby *order = request->aOrderBy;
    if (plan->condition_count > plan->equality_count &&
        plan->conditions[plan->equality_count].column != order[0].iColumn) {
        return;
    }
    for (int i = 0; i < request->nOrderBy; i++) {
        if (order[i].iColumn < 0 || order[i].desc != order[0].desc) {
            return;
        }
    }
    for (int i = 0; i < request->nOrderBy; i++) {
        plan->order[plan->order_count++] = (uint8_t)order[i].iColumn;
    }
    plan->is_descending = order[0].desc;
    request->orderByConsumed = true;
}

void sql_plan_lookup(struct sql_finder *finder, sqlite3_index_info *request) {
    double total = (double)sql_finder_rows(finder).count;
    struct sql_plan plan = {0};
    int by_number = finder->table->numbers_rows ? find_constraint(request, 0, SQL_EQUAL, SQL_IS)
                                                : NO_CONSTRAINT;
    if (by_number != NO_CONSTRAINT) {
        use_constraint(&plan, request, by_number);
        plan.equality_count = 1;
        request->estimatedRows = 1;
        request->estimatedCost = 1;
    } else {
        double share = plan_equalities(finder, request, &plan);
        share *= plan_bounds(finder, request, &plan);
        share *= plan_least_end(finder, request, &plan);
        plan_order(request, &plan);
        double rows = fmax(1, total * share);
        request->estimatedRows = (sqlite3_int64)rows;
        request->estimatedCost = rows + (plan.condition_count ? log2(total + 2) : 1);
    }
    request->idxNum = (int)sql_finder_add_plan(finder, &plan);
}
