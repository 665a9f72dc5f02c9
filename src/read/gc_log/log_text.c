/* Numbers, units and dates in GC logs. Nothing here depends on the locale. */
#include "read/gc_log/log_text.h"

#include "base/decimal.h"
#include "base/memory.h"

#include <time.h>

#define DIGITS "0123456789"
#define YEAR_NS (366 * INT64_C(86400) * SECOND_NS)

bool take_text(const char **at, const char *text) {
    if (!starts_with(*at, text)) {
        return false;
    }
    *at += strlen(text);
    return true;
}

bool take_count(const char **at, int64_t *count) {
    size_t length = strspn(*at, DIGITS);
    if (length == 0 || !decimal_to_integer(*at, length, count)) {
        return false;
    }
    *at += length;
    return true;
}

static size_t number_length(const char *text) {
    size_t whole = strspn(text, DIGITS);
    bool has_fraction =
        whole && (text[whole] == '.' || text[whole] == ',') && is_digit(text[whole + 1]);
    return has_fraction ? whole + 1 + strspn(text + whole + 1, DIGITS) : whole;
}

bool take_scaled(const char **at, int scale, int64_t *value) {
    char number[40];
    size_t length = number_length(*at);
    if (length == 0 || length > sizeof number) {
        return false;
    }
    memcpy(number, *at, length);
    char *comma = memchr(number, ',', length);
    if (comma) {
        *comma = '.';
    }
    if (!decimal_to_scaled(number, length, scale, value) || *value == INT64_MAX) {
        return false;
    }
    *at += length;
    return true;
}

bool take_duration(const char **at, int64_t *ns) {
    static const struct {
        const char *name;
        int scale;
    } units[] = {{"ns", 0}, {"us", 3}, {"\xc2\xb5s", 3}, {"ms", 6}, {"s", 9}};

    const char *after = *at + number_length(*at);
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        const char *number = *at;
        if (take_text(&after, units[i].name)) {
            if (!take_scaled(&number, units[i].scale, ns) || *ns > YEAR_NS) {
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

bool take_size(const char **at, int64_t *bytes) {
    static const char units[] = "BKMGT";
    const char *next = *at;
    int64_t count;
    if (!take_count(&next, &count) || !*next || !strchr(units, *next)) {
        return false;
    }
    int shift = 10 * (int)(strchr(units, *next) - units);
    if (count > (INT64_MAX / 2) >> shift) {
        return false;
    }
    next += shift && next[1] == 'B' ? 2 : 1;
    *bytes = count << shift;
    *at = next;
    return true;
}

static bool take_field(const char **at, size_t digits, const char *after, int *field) {
    const char *next = *at;
    int64_t value;
    if (strspn(next, DIGITS) != digits || !take_count(&next, &value) || !take_text(&next, after)) {
        return false;
    }
    *field = (int)value;
    *at = next;
    return true;
}

/* The seconds by which a zone such as "+0100" is ahead; 0 if there is none. */
static int64_t take_zone(const char **at) {
    const char *next = *at + (**at != '\0');
    int zone;
    if ((**at != '+' && **at != '-') || !take_field(&next, 4, "", &zone)) {
        return 0;
    }
    int64_t seconds = zone / 100 * 3600 + zone % 100 * 60;
    bool is_behind = **at == '-';
    *at = next;
    return is_behind ? -seconds : seconds;
}

bool take_date_and_time(const char **at, int64_t *ns) {
    const char *next = *at;
    struct tm date = {.tm_year = 2000};
    int64_t seconds_ns;
    take_field(&next, 4, "-", &date.tm_year);
    if (!take_field(&next, 2, "-", &date.tm_mon) || !take_field(&next, 2, "", &date.tm_mday) ||
        !(take_text(&next, "T") || take_text(&next, " ")) ||
        !take_field(&next, 2, ":", &date.tm_hour) || !take_field(&next, 2, ":", &date.tm_min) ||
        !take_scaled(&next, 9, &seconds_ns) || seconds_ns > 61 * SECOND_NS || date.tm_year < 1970 ||
        date.tm_year > 2100) {
        return false;
    }
    date.tm_year -= 1900;
    date.tm_mon -= 1;
    *ns = ((int64_t)timegm(&date) - take_zone(&next)) * SECOND_NS + seconds_ns;
    *at = next;
    return true;
}
