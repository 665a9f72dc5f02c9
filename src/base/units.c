#include "base/units.h"

#include "base/decimal.h"
#include "base/memory.h"
#include "format/quantity.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct label unknown_label = {"-"};

/* Three significant digits, in the largest unit that leaves a whole part. */
static struct label format_scaled(int64_t amount, const char *const *units, size_t unit_count,
                                  double step) {
    if (amount == UNKNOWN) {
        return unknown_label;
    }
    double value = (double)amount;
    size_t unit = 0;
    for (; fabs(value) >= 999.5 && unit + 1 < unit_count; unit++) {
        value /= step;
    }
    int decimals = unit == 0 || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    /* By hand, because printf's doubles would take most of the time of a long table. */
    static const uint64_t scales[] = {1, 10, 100};
    uint64_t digits = (uint64_t)llrint(fabs(value) * (double)scales[decimals]);
    struct label label = {"-"};
    char *end = decimal_put_natural(label.text + (amount < 0), digits / scales[decimals]);
    if (decimals > 0) {
        /* The leading 1 keeps the zeroes after it, and gives way to the point. */
        char *point = end;
        end = decimal_put_natural(point, scales[decimals] + digits % scales[decimals]);
        *point = '.';
    }
    *end = ' ';
    memcpy(end + 1, units[unit], strlen(units[unit]) + 1);
    return label;
}

struct label format_duration(int64_t ns) {
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    return format_scaled(ns, units, COUNT_OF(units), 1000);
}

struct label format_bytes(int64_t bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    return format_scaled(bytes, units, COUNT_OF(units), 1024);
}

struct label format_count(int64_t count) {
    if (count == UNKNOWN) {
        return unknown_label;
    }
    char digits[DECIMAL_MAX_BYTES];
    int length = (int)(decimal_put_integer(digits, count) - digits);
    struct label label = {""};
    char *end = label.text;
    for (int i = 0; i < length; i++) {
        if (i > (count < 0) && (length - i) % 3 == 0) {
            *end++ = ',';
        }
        *end++ = digits[i];
    }
    return label;
}

struct label format_share(double share) {
    if (!isfinite(share)) {
        return unknown_label;
    }
    double percent = 100 * share;
    if (percent > 0 && percent < 0.05) {
        return (struct label){"<0.1%"};
    }
    bool is_nearly_all = percent >= 99.5 && percent < 99.95;
    int decimals = (fabs(percent) < 9.95 && percent != 0) || is_nearly_all;
    struct label label;
    snprintf(label.text, sizeof label.text, "%.*f%%", decimals, percent);
    return label;
}

struct label format_exact_time(int64_t ns) {
    if (ns == UNKNOWN) {
        return unknown_label;
    }
    struct label label;
    snprintf(label.text, sizeof label.text, "%s%lld.%09llds", ns < 0 ? "-" : "",
             llabs(ns) / 1000000000, llabs(ns) % 1000000000);
    return label;
}

/* The command never sets LC_NUMERIC, so the point is always a point. */
struct label format_double(double value) {
    struct label label;
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(label.text, sizeof label.text, "%.*g", digits, value);
        if (strtod(label.text, NULL) == value) {
            break;
        }
    }
    return label;
}

bool parse_duration(const char *text, int64_t *ns) {
    return quantity_parse_duration(text, strlen(text), (uint64_t *)ns);
}

bool parse_bytes(const char *text, uint64_t *bytes) {
    return quantity_parse_bytes(text, strlen(text), bytes);
}
