#include "analyze/sql/value.h"

#include <sqlite3.h>

#define SIGN_BIT ((uint64_t)1 << 63)
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* A double cannot hold every integer, so where the two look equal the integers decide. */
static int compare_integer_to_real(int64_t integer, double real) {
    if ((double)integer != real) {
        return COMPARE((double)integer, real);
    }
    return real >= 0x1p63 ? -1 : COMPARE(integer, (int64_t)real);
}

static int compare_bytes(struct sql_value a, struct sql_value b) {
    size_t shared = a.length < b.length ? a.length : b.length;
    int order = a.bytes == b.bytes || shared == 0 ? 0 : memcmp(a.bytes, b.bytes, shared);
    return order ? order : COMPARE(a.length, b.length);
}

int sql_compare(struct sql_value a, struct sql_value b) {
    if (a.type == SQL_INTEGER && b.type == SQL_INTEGER) {
        return COMPARE(a.integer, b.integer);
    }
    if (a.type == SQL_INTEGER && b.type == SQL_REAL) {
        return compare_integer_to_real(a.integer, b.real);
    }
    if (a.type == SQL_REAL && b.type == SQL_INTEGER) {
        return -compare_integer_to_real(b.integer, a.real);
    }
    if (a.type != b.type || a.type == SQL_NULL) {
        return COMPARE(a.type, b.type);
    }
    return a.type == SQL_REAL ? COMPARE(a.real, b.real) : compare_bytes(a, b);
}

uint64_t sql_real_to_key(double real) {
    real += 0.0; /* -0 becomes 0, which it equals */
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
}

double sql_real_from_key(uint64_t key) {
    uint64_t bits = key & SIGN_BIT ? key ^ SIGN_BIT : ~key;
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

struct sql_value sql_from_sqlite(sqlite3_value *value) {
    int type = sqlite3_value_type(value);
    switch (type) {
    case SQLITE_INTEGER:
        return sql_integer(sqlite3_value_int64(value));
    case SQLITE_FLOAT:
        return sql_real(sqlite3_value_double(value));
    case SQLITE_NULL:
        return sql_null();
    default: {
        const char *bytes = sqlite3_value_blob(value);
        struct sql_value result = sql_bytes(bytes ? bytes : "", (size_t)sqlite3_value_bytes(value));
        result.type = type == SQLITE_TEXT ? SQL_TEXT : SQL_BLOB;
        return result;
    }
    }
}

void sql_set_result(sqlite3_context *context, struct sql_value value) {
    switch (value.type) {
    case SQL_INTEGER:
        sqlite3_result_int64(context, value.integer);
        break;
    case SQL_REAL:
        sqlite3_result_double(context, value.real);
        break;
    case SQL_TEXT:
        sqlite3_result_text(context, value.bytes, (int)value.length, SQLITE_STATIC);
        break;
    default:
        sqlite3_result_null(context);
    }
}
