/* Numbers, units and dates in GC logs. Nothing here depends on the locale. */
#include "read/gc_log/log_text.h"

#include "base/memory.h"

#include <time.h>

#define YEAR_NS (366 * DAY_NS)

enum {
    MOST_DIGITS = 19
};

bool take_count(const char **at, int64_t *count) {
    const char *next = *at;
    uint64_t value = 0;
    for (; is_digit(*next); next++) {
        value = value * 10 + (uint64_t)(*next - '0');
    }
    if (next == *at || next - *at > MOST_DIGITS || value > INT64_MAX) {
        return false;
    }
    *count = (int64_t)value;
    *at = next;
    return true;
}

bool take_scaled(const char **at, int scale, int64_t *value) {
    static const int64_t powers[] = {1,      10,      100,      1000,      10000,
                                     100000, 1000000, 10000000, 100000000, 1000000000};
    const char *next = *at;
    int64_t whole;
    if (!take_count(&next, &whole) || __builtin_mul_overflow(whole, powers[scale], &whole)) {
        return false;
    }
    next += (*next == '.' || *next == ',') && is_digit(next[1]);
    int64_t fraction = 0;
    for (; scale > 0 && is_digit(*next); scale--) {
        fraction = fraction * 10 + (*next++ - '0');
    }
    fraction = fraction * powers[scale] + (*next >= '5' && *next <= '9');
    if (whole > INT64_MAX - fraction) {
        return false;
    }
    *value = whole + fraction;
    *at = skip_digits(next);
    return true;
}

static bool take_time_span(const char **at, int scale, int64_t *ns) {
    const char *next = *at;
    int64_t value;
    if (!take_scaled(&next, scale, &value) || value > YEAR_NS) {
        return false;
    }
    *ns = value;
    *at = next;
    return true;
}

bool take_seconds(const char **at, int64_t *ns) {
    return take_time_span(at, 9, ns);
}

bool take_milliseconds(const char **at, int64_t *ns) {
    return take_time_span(at, 6, ns);
}

bool take_duration(const char **at, int64_t *ns) {
    static const struct {
        const char *name;
        int scale;
    } units[] = {{"ms", 6}, {"s", 9}, {"ns", 0}, {"us", 3}, {"\xc2\xb5s", 3}};

    const char *after = skip_number(*at);
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        const char *number = *at;
        if (take_text(&after, units[i].name)) {
            if (!take_time_span(&number, units[i].scale, ns)) {
                return false;
            }
            *at = after;
            return true;
        }
    }
    if (**at == '0' && (after == *at + 1) && (*after == ' ' || *after == ',')) {
        *ns = 0;
        *at = after;
        return true;
    }
    return false;
}

/* A number with up to three places, times two to the `shift`. */
static bool take_shifted(const char **at, int shift, int64_t *bytes) {
    const char *next = *at;
    int64_t thousandths;
    if (!take_scaled(&next, 3, &thousandths) || thousandths / 1000 > (INT64_MAX / 2) >> shift) {
        return false;
    }
    *bytes = (thousandths / 1000 << shift) + (thousandths % 1000 << shift) / 1000;
    *at = next;
    return true;
}

bool take_size(const char **at, int64_t *bytes) {
    static const char units[] = "BKMGT";
    const char *unit = skip_number(*at);
    int power = 0;
    while (units[power] && units[power] != *unit) {
        power++;
    }
    if (!units[power] || !take_shifted(at, 10 * power, bytes)) {
        return false;
    }
    *at += power && unit[1] == 'B' ? 2 : 1;
    return true;
}

bool take_mebibytes(const char **at, int64_t *bytes) {
    return take_shifted(at, 20, bytes);
}

static bool take_field(const char **at, size_t digits, const char *after, int *field) {
    const char *next = *at;
    int64_t value;
    if (!take_count(&next, &value) || next != *at + digits || !take_text(&next, after)) {
        return false;
    }
    *field = (int)value;
    *at = next;
    return true;
}

/* The seconds by which a zone such as "+0100" or "+01:00" is ahead; 0 if there is none. */
static int64_t take_zone(const char **at) {
    if (**at != '+' && **at != '-') {
        return 0;
    }
    const char *next = *at + 1;
    int hours;
    int minutes;
    if (take_field(&next, 4, "", &hours)) {
        minutes = hours % 100;
        hours /= 100;
    } else if (!take_field(&next, 2, ":", &hours) || !take_field(&next, 2, "", &minutes)) {
        return 0;
    }
    int64_t seconds = hours * 3600 + minutes * 60;
    bool is_behind = **at == '-';
    *at = next;
    return is_behind ? -seconds : seconds;
}

/* timegm() takes a lock and most of a line's time, and line after line has the same date. */
static int64_t midnight_seconds(int year, int month, int day) {
    static _Thread_local int latest_date;
    static _Thread_local int64_t latest_seconds;
    int date = (year * 100 + month) * 100 + day;
    if (date != latest_date) {
        struct tm midnight = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
        latest_date = date;
        latest_seconds = timegm(&midnight);
    }
    return latest_seconds;
}

bool take_date_and_time(const char **at, int64_t *ns) {
    const char *next = *at;
    int year = 2000;
    int month;
    int day;
    int hour;
    int minute;
    int64_t seconds_ns;
    take_field(&next, 4, "-", &year);
    if (!take_field(&next, 2, "-", &month) || !take_field(&next, 2, "", &day) ||
        !(take_text(&next, "T") || take_text(&next, " ")) || !take_field(&next, 2, ":", &hour) ||
        !take_field(&next, 2, ":", &minute) || !take_scaled(&next, 9, &seconds_ns) ||
        seconds_ns > 61 * SECOND_NS || year < 1970 || year > 2100) {
        return false;
    }
    int64_t seconds = midnight_seconds(year, month, day) + (hour * 60 + minute) * INT64_C(60);
    *ns = (seconds - take_zone(&next)) * SECOND_NS + seconds_ns;
    *at = next;
    return true;
}
