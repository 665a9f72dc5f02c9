/* Integers never pass through a double, which has too few digits for nanoseconds since 1970. */
#include "base/decimal.h"

#include "base/text.h"

#include <stdlib.h>

/* Larger than any text is long, so capping an exponent here changes no result. */
#define EXPONENT_LIMIT ((int64_t)1 << 40)

enum {
    SAFE_DIGITS = 18 /* this many always fit */
};

struct digits {
    const char *text;
    size_t count;
};

struct decimal {
    bool is_negative;
    struct digits whole;
    struct digits fraction;
    int64_t exponent;
};

static struct digits take_digits(const char **text, const char *end) {
    const char *start = *text;
    while (*text < end && **text >= '0' && **text <= '9') {
        (*text)++;
    }
    return (struct digits){start, (size_t)(*text - start)};
}

static bool take_byte(const char **text, const char *end, char byte) {
    bool is_there = *text < end && **text == byte;
    *text += is_there;
    return is_there;
}

/* True for a minus. */
static bool take_sign(const char **text, const char *end) {
    return !take_byte(text, end, '+') && take_byte(text, end, '-');
}

static bool decimal_split(const char *text, size_t length, struct decimal *decimal) {
    const char *end = text + length;
    *decimal = (struct decimal){.is_negative = take_sign(&text, end), .fraction = {end, 0}};
    decimal->whole = take_digits(&text, end);
    if (take_byte(&text, end, '.')) {
        decimal->fraction = take_digits(&text, end);
    }
    if (take_byte(&text, end, 'e') || take_byte(&text, end, 'E')) {
        bool is_negative = take_sign(&text, end);
        struct digits digits = take_digits(&text, end);
        if (digits.count == 0) {
            return false;
        }
        uint64_t magnitude;
        if (!decimal_to_natural(digits.text, digits.count, &magnitude) ||
            magnitude > EXPONENT_LIMIT) {
            magnitude = EXPONENT_LIMIT;
        }
        decimal->exponent = is_negative ? -(int64_t)magnitude : (int64_t)magnitude;
    }
    return text == end && decimal->whole.count + decimal->fraction.count > 0;
}

/* The digits go on as zeroes. */
static int decimal_digit(const struct decimal *decimal, size_t index) {
    if (index < decimal->whole.count) {
        return decimal->whole.text[index] - '0';
    }
    index -= decimal->whole.count;
    return index < decimal->fraction.count ? decimal->fraction.text[index] - '0' : 0;
}

bool decimal_to_natural(const char *text, size_t length, uint64_t *value) {
    uint64_t total = 0;
    for (size_t i = 0; i < length; i++) {
        unsigned digit = (unsigned)(uint8_t)text[i] - '0';
        if (digit > 9 || (i >= SAFE_DIGITS && total > (UINT64_MAX - digit) / 10)) {
            return false;
        }
        total = total * 10 + digit;
    }
    *value = total;
    return length > 0;
}

bool decimal_to_integer(const char *text, size_t length, int64_t *value) {
    size_t sign_bytes = length > 0 && text[0] == '-';
    uint64_t magnitude;
    if (!decimal_to_natural(text + sign_bytes, length - sign_bytes, &magnitude) ||
        magnitude > (uint64_t)INT64_MAX + sign_bytes) {
        return false;
    }
    *value = (int64_t)(sign_bytes ? -magnitude : magnitude);
    return true;
}

static int64_t decimal_round(const struct decimal *decimal, int scale) {
    int64_t kept_digits = (int64_t)decimal->whole.count + decimal->exponent + scale;
    size_t given_digits = decimal->whole.count + decimal->fraction.count;
    if (kept_digits < 0) {
        return 0;
    }
    int64_t total = 0;
    for (size_t i = 0; i < (size_t)kept_digits && (total > 0 || i < given_digits); i++) {
        if (__builtin_mul_overflow(total, 10, &total) ||
            __builtin_add_overflow(total, decimal_digit(decimal, i), &total)) {
            return INT64_MAX;
        }
    }
    return total + (total < INT64_MAX && decimal_digit(decimal, (size_t)kept_digits) >= 5);
}

bool decimal_to_scaled(const char *text, size_t length, int scale, int64_t *value) {
    struct decimal decimal;
    if (!decimal_split(text, length, &decimal)) {
        return false;
    }
    int64_t magnitude = decimal_round(&decimal, scale);
    *value = decimal.is_negative ? -magnitude : magnitude;
    return true;
}

bool decimal_to_double(const char *text, size_t length, double *value) {
    struct decimal decimal;
    if (!decimal_split(text, length, &decimal)) {
        return false;
    }
    struct text terminated = {0};
    text_append(&terminated, text, length);
    *value = strtod(text_string(&terminated), NULL);
    text_free(&terminated);
    return true;
}

char *decimal_put_natural(char *to, uint64_t value) {
    char *end = to + 1;
    for (uint64_t power = 10; end < to + DECIMAL_MAX_BYTES && power <= value; power *= 10) {
        end++;
    }
    for (char *digit = end; digit > to; value /= 10) {
        *--digit = (char)('0' + value % 10);
    }
    return end;
}

char *decimal_put_integer(char *to, int64_t value) {
    if (value < 0) {
        *to++ = '-';
    }
    return decimal_put_natural(to, value < 0 ? -(uint64_t)value : (uint64_t)value);
}
