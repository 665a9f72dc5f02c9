/* percentile(x, p): exact, and by nearest rank, so it agrees with `etch summary`. */
#include "analyze/sql/functions/functions.h"

/* Ranks are worked out in whole numbers: in doubles, 99.9% of 1,000 is more than 999. */
#define PARTS_PER_PERCENT 1000000
#define PARTS_IN_ALL ((uint64_t)100 * PARTS_PER_PERCENT)

/* SQLite zeroes it. */
struct group {
    VECTOR(uint64_t) keys; /* of integers, until the first real comes */
    bool holds_reals;
    double percent;
};

static void add_number(struct group *group, struct sql_value value) {
    if (value.type == SQL_REAL && !group->holds_reals) {
        for (size_t i = 0; i < group->keys.count; i++) {
            uint64_t *key = &group->keys.items[i];
            *key = sql_real_to_key((double)sql_integer_from_key(*key));
        }
        group->holds_reals = true;
    }
    double real = value.type == SQL_REAL ? value.real : (double)value.integer;
    VECTOR_PUSH(&group->keys,
                group->holds_reals ? sql_real_to_key(real) : sql_integer_to_key(value.integer));
}

static bool is_number(sqlite3_value *value) {
    int type = sqlite3_value_numeric_type(value);
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

static void add_row(sqlite3_context *context, int count, sqlite3_value **given) {
    (void)count;
    struct group *group = sqlite3_aggregate_context(context, sizeof *group);
    double percent = is_number(given[1]) ? sqlite3_value_double(given[1]) : -1;
    if (!group) {
        sqlite3_result_error_nomem(context);
    } else if (percent < 0 || percent > 100 || (group->keys.count && percent != group->percent)) {
        sqlite3_result_error(context, "percentile(x, p) takes one p from 0 to 100", -1);
    } else if (is_number(given[0])) {
        group->percent = percent;
        add_number(group, sql_from_sqlite(given[0]));
    } else if (sqlite3_value_type(given[0]) != SQLITE_NULL) {
        sqlite3_result_error(context, "percentile(x, p) takes numbers, and was given text", -1);
    }
}

/* The key that sorting would put at `place`. Each round settles one more of its bits, and keeps
 * only the keys that agree, so no input makes it slow. */
static uint64_t select_key(uint64_t *keys, size_t count, size_t place) {
    for (;;) {
        uint64_t varying = 0;
        for (size_t i = 0; i < count; i++) {
            varying |= keys[i] ^ keys[0];
        }
        if (!varying) {
            return keys[0];
        }
        unsigned bit = 63 - (unsigned)__builtin_clzll(varying);
        size_t lower_count = 0;
        for (size_t i = 0; i < count; i++) {
            lower_count += ~keys[i] >> bit & 1;
        }
        bool is_upper = place >= lower_count;
        place -= is_upper ? lower_count : 0;
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            keys[kept] = keys[i];
            kept += (keys[i] >> bit & 1) == is_upper;
        }
        count = kept;
    }
}

static void give_result(sqlite3_context *context) {
    struct group *group = sqlite3_aggregate_context(context, 0);
    if (!group || group->keys.count == 0) {
        return;
    }
    uint64_t parts = (uint64_t)llround(group->percent * PARTS_PER_PERCENT);
    uint64_t rank = (group->keys.count * parts + PARTS_IN_ALL - 1) / PARTS_IN_ALL;
    uint64_t key = select_key(group->keys.items, group->keys.count, rank ? rank - 1 : 0);
    sql_set_result(context, group->holds_reals ? sql_real(sql_real_from_key(key))
                                               : sql_integer(sql_integer_from_key(key)));
    VECTOR_FREE(&group->keys);
}

int sql_add_percentile(sqlite3 *database) {
    return sqlite3_create_function(database, "percentile", 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                                   NULL, NULL, add_row, give_result);
}
