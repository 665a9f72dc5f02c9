/* Durations and sizes as they are typed in variables and options. The library and the command must
 * agree on them. Nothing here allocates or depends on the locale. */
#ifndef ETCH_FORMAT_QUANTITY_H
#define ETCH_FORMAT_QUANTITY_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct quantity_unit {
    char suffix[8];
    uint64_t scale; /* 0 ends a list */
};

/* A decimal number and a unit, such as "1.5s", rounded down. At most INT64_MAX. */
static inline bool quantity_parse(const char *text, size_t length,
                                  const struct quantity_unit *units, uint64_t *result) {
    const char *end = text + length;
    uint64_t digits = 0;
    uint64_t divisor = 0; /* 0 until the point */
    int digit_count = 0;
    for (; text < end && ((*text >= '0' && *text <= '9') || (*text == '.' && !divisor)); text++) {
        if (*text == '.') {
            divisor = 1;
        } else {
            digits = 10 * digits + (uint64_t)(*text - '0');
            divisor *= 10;
            digit_count++;
        }
    }
    if (digit_count == 0 || digit_count > 19) {
        return false;
    }
    text += text < end && *text == ' ';
    size_t suffix_length = (size_t)(end - text);
    for (; units->scale; units++) {
        if (strlen(units->suffix) == suffix_length &&
            memcmp(units->suffix, text, suffix_length) == 0) {
            __uint128_t value = (__uint128_t)digits * units->scale / (divisor ? divisor : 1);
            *result = (uint64_t)value;
            return value <= INT64_MAX;
        }
    }
    *result = 0;
    return digits == 0 && suffix_length == 0;
}

static inline bool quantity_parse_duration(const char *text, size_t length, uint64_t *ns) {
    static const struct quantity_unit units[] = {
        {"ns", 1},         {"us", 1000},       {"\xc2\xb5s", 1000},  {"ms", 1000000},
        {"s", 1000000000}, {"m", 60000000000}, {"min", 60000000000}, {"h", 3600000000000},
        {"", 0},
    };
    return quantity_parse(text, length, units, ns);
}

static inline bool quantity_parse_bytes(const char *text, size_t length, uint64_t *bytes) {
    static const struct quantity_unit units[] = {
        {"K", 1ULL << 10},
        {"k", 1ULL << 10},
        {"KB", 1ULL << 10},
        {"KiB", 1ULL << 10},
        {"M", 1ULL << 20},
        {"m", 1ULL << 20},
        {"MB", 1ULL << 20},
        {"MiB", 1ULL << 20},
        {"G", 1ULL << 30},
        {"g", 1ULL << 30},
        {"GB", 1ULL << 30},
        {"GiB", 1ULL << 30},
        {"T", 1ULL << 40},
        {"t", 1ULL << 40},
        {"TB", 1ULL << 40},
        {"TiB", 1ULL << 40},
        {"B", 1},
        {"", 1},
        {"", 0},
    };
    return quantity_parse(text, length, units, bytes);
}

#endif
