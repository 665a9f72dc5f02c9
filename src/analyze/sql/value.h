/* One cell of an SQL table or result. Text is borrowed. */
#ifndef ETCH_ANALYZE_SQL_VALUE_H
#define ETCH_ANALYZE_SQL_VALUE_H

#include "model/types/event.h"

#include <math.h>
#include <string.h>

enum sql_type {
    SQL_NULL,
    SQL_INTEGER,
    SQL_REAL, /* never NaN */
    SQL_TEXT,
    SQL_BLOB,
};

struct sql_value {
    enum sql_type type;
    uint32_t length; /* of a text or blob */
    union {
        int64_t integer;
        double real;
        const char *bytes;
    };
};

static inline struct sql_value sql_null(void) {
    return (struct sql_value){.type = SQL_NULL};
}

static inline struct sql_value sql_integer(int64_t integer) {
    return (struct sql_value){.type = SQL_INTEGER, .integer = integer};
}

/* NULL for UNKNOWN. */
static inline struct sql_value sql_known(int64_t integer) {
    return integer == UNKNOWN ? sql_null() : sql_integer(integer);
}

/* NULL for NONE. */
static inline struct sql_value sql_id(uint32_t id) {
    return id == NONE ? sql_null() : sql_integer(id);
}

static inline struct sql_value sql_real(double real) {
    return isnan(real) ? sql_null() : (struct sql_value){.type = SQL_REAL, .real = real};
}

static inline struct sql_value sql_bytes(const char *bytes, size_t length) {
    return (struct sql_value){.type = SQL_TEXT, .length = (uint32_t)length, .bytes = bytes};
}

static inline struct sql_value sql_text(const char *text) {
    return text ? sql_bytes(text, strlen(text)) : sql_null();
}

static inline struct sql_value sql_string(const struct string_pool *strings, string_id id) {
    return sql_bytes(string_text(strings, id), string_length(strings, id));
}

/* NULL for an empty name. */
static inline struct sql_value sql_name(const struct string_pool *strings, string_id id) {
    return id ? sql_string(strings, id) : sql_null();
}

/* SQLite's own order: NULL, then numbers, texts and blobs. Negative if `a` comes first. */
int sql_compare(struct sql_value a, struct sql_value b);
/* A number whose unsigned order is that of the doubles. */
uint64_t sql_real_to_key(double real);
double sql_real_from_key(uint64_t key);

static inline uint64_t sql_integer_to_key(int64_t integer) {
    return (uint64_t)integer ^ (uint64_t)1 << 63;
}

static inline int64_t sql_integer_from_key(uint64_t key) {
    return (int64_t)(key ^ (uint64_t)1 << 63);
}

struct sqlite3_context;
struct sqlite3_value;

struct sql_value sql_from_sqlite(struct sqlite3_value *value);
/* The text must outlive the query. */
void sql_set_result(struct sqlite3_context *context, struct sql_value value);

#endif
