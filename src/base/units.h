/* Durations, sizes and counts as people write and read them. */
#ifndef ETCH_BASE_UNITS_H
#define ETCH_BASE_UNITS_H

#include <stdbool.h>
#include <stdint.h>

/* A time, duration or amount that the source does not tell. Printed as "-", and as null in JSON. */
#define UNKNOWN INT64_MIN

#define NS_PER_US 1000
/* A time from this on, the year 2001, counts from 1970 and not from some start. */
#define LEAST_UNIX_TIME_NS (INT64_C(1000000000) * 1000000000)

/* Returned by value, so `format_duration(ns).text` can be an argument of printf. */
struct label {
    char text[40];
};

struct label format_duration(int64_t ns);   /* 1.92 ms */
struct label format_bytes(int64_t bytes);   /* 31.5 MiB */
struct label format_count(int64_t count);   /* 12,408 */
struct label format_share(double share);    /* 88%, 2.4%; NaN is unknown */
struct label format_exact_time(int64_t ns); /* 1.500000250s, which parse_duration reads back */
struct label format_double(double value);   /* the shortest that reads back the same, any locale */

/* "1.5s", with ns, us, µs, ms, s, m or h. Only 0 needs no unit. */
bool parse_duration(const char *text, int64_t *ns);
/* "64M", with K, M, G or T in powers of 1,024. */
bool parse_bytes(const char *text, uint64_t *bytes);

static inline int64_t add_saturating(int64_t a, int64_t b) {
    int64_t sum;
    if (__builtin_add_overflow(a, b, &sum) || sum == UNKNOWN) {
        return a < 0 ? INT64_MIN + 1 : INT64_MAX;
    }
    return sum;
}

#endif
