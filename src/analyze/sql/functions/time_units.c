/* time_from_ms(x), time_to_ms(ns) and their like, in whole numbers as Perfetto has them. */
#include "analyze/sql/functions/functions.h"

struct time_unit {
    const char *from_name;
    const char *to_name;
    int64_t ns;
};

static const struct time_unit units[] = {
    {"time_from_ns", "time_to_ns", 1},
    {"time_from_us", "time_to_us", 1000},
    {"time_from_ms", "time_to_ms", 1000000},
    {"time_from_s", "time_to_s", 1000000000},
    {"time_from_min", "time_to_min", 60000000000},
    {"time_from_hours", "time_to_hours", 3600000000000},
    {"time_from_days", "time_to_days", 86400000000000},
};

static void from_unit(sqlite3_context *context, int count, sqlite3_value **given) {
    (void)count;
    const struct time_unit *unit = sqlite3_user_data(context);
    int type = sqlite3_value_numeric_type(given[0]);
    int64_t ns;
    if (type == SQLITE_INTEGER &&
        !__builtin_mul_overflow(sqlite3_value_int64(given[0]), unit->ns, &ns)) {
        sqlite3_result_int64(context, ns);
    } else if (type != SQLITE_NULL) {
        sqlite3_result_double(context, sqlite3_value_double(given[0]) * (double)unit->ns);
    }
}

static void to_unit(sqlite3_context *context, int count, sqlite3_value **given) {
    (void)count;
    const struct time_unit *unit = sqlite3_user_data(context);
    int type = sqlite3_value_numeric_type(given[0]);
    if (type == SQLITE_INTEGER) {
        sqlite3_result_int64(context, sqlite3_value_int64(given[0]) / unit->ns);
    } else if (type != SQLITE_NULL) {
        sqlite3_result_double(context, sqlite3_value_double(given[0]) / (double)unit->ns);
    }
}

int sql_add_time_units(sqlite3 *database) {
    int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
    int code = SQLITE_OK;
    for (size_t i = 0; i < 2 * COUNT_OF(units) && code == SQLITE_OK; i++) {
        const struct time_unit *unit = &units[i / 2];
        code = sqlite3_create_function(database, i % 2 ? unit->to_name : unit->from_name, 1, flags,
                                       (void *)unit, i % 2 ? to_unit : from_unit, NULL, NULL);
    }
    return code;
}
