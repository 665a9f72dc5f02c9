#include "read/gc_log/saved/origin.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/units.h"
#include "read/gc_log/log_text.h"

#include <strings.h>

enum {
    MOST_KEYS_REMEMBERED = 4096
};

enum key_role {
    KEY_OTHER,
    KEY_TIME,
    KEY_SOURCE,
};

/* Words that change from line to line of one source. */
static const char *const passing_words[] = {
    "stdout", "stderr", "out",    "err", "f",   "p",   "info", "warn", "warning", "error",
    "debug",  "trace",  "notice", "i",   "w",   "e",   "d",    "utc",  "gmt",     "am",
    "pm",     "jan",    "feb",    "mar", "apr", "may", "jun",  "jul",  "aug",     "sep",
    "oct",    "nov",    "dec",    "mon", "tue", "wed", "thu",  "fri",  "sat",     "sun",
};

/* Parts of the keys under which log stores keep the source of a line. */
static const char *const source_keys[] = {
    "pod",  "container", "host",    "instance", "logstream", "log_stream", "source",
    "task", "replica",   "service", "dyno",     "unit",      "pid",        "alloc",
};

void origin_clear(struct origin *origin) {
    origin->source.count = 0;
    origin->saved_ns = UNKNOWN;
}

void origin_free(struct origin *origin) {
    text_free(&origin->source);
    map_free(&origin->role_of_key);
}

static bool is_separator(char character) {
    return character == ' ' || character == ',' || character == ';' || character == '\t' ||
           character == '"' || character == '|';
}

static bool is_passing_word(const char *word, size_t length) {
    for (size_t i = 0; length <= strlen("warning") && i < COUNT_OF(passing_words); i++) {
        const char *passing = passing_words[i];
        if ((word[0] | 0x20) == passing[0] && strncasecmp(word, passing, length) == 0 &&
            !passing[length]) {
            return true;
        }
    }
    return false;
}

static bool contains(const char *text, size_t length, const char *part) {
    size_t part_length = strlen(part);
    for (size_t at = 0; at + part_length <= length; at++) {
        if ((text[at] | 0x20) == part[0] && strncasecmp(text + at, part, part_length) == 0) {
            return true;
        }
    }
    return false;
}

/* Has letters or is an IP address, and is no time of day, nor the thread that a logger names. */
static bool may_be_name(const char *word, size_t length) {
    bool has_letter = false;
    size_t points = 0;
    for (size_t i = 0; i < length; i++) {
        if (word[i] == ':' && i && i + 3 < length && is_digit(word[i - 1]) &&
            is_digit(word[i + 1]) && word[i + 3] == ':') {
            return false;
        }
        has_letter |= is_letter(word[i]);
        points += word[i] == '.';
    }
    return (has_letter || points == 3) && !is_passing_word(word, length) &&
           !contains(word, length, "thread");
}

static void add_to_source(struct origin *origin, const char *word, size_t length) {
    if (origin->source.count) {
        text_append(&origin->source, " ", 1);
    }
    text_append(&origin->source, word, length);
}

/* A date and time; or milli-, micro- or nanoseconds since 1970. */
static void read_time(struct origin *origin, const char *word, size_t length) {
    int64_t ns;
    if (origin->saved_ns != UNKNOWN || !is_digit(word[0])) {
        return;
    }
    bool is_count = (length == 13 || length == 16 || length == 19) && word[0] == '1' &&
                    skip_digits(word) == word + length;
    if (is_count ? take_scaled(&word, 19 - (int)length, &ns) : take_date_and_time(&word, &ns)) {
        origin->saved_ns = ns;
    }
}

/* logfmt's pod=web-1. Returns whether the word is such a pair. */
static bool read_pair(struct origin *origin, const char *word, const char *end) {
    const char *equals = memchr(word, '=', (size_t)(end - word));
    if (equals && equals[1] != '"') {
        origin_read_field(origin, word, (size_t)(equals - word), equals + 1,
                          (size_t)(end - equals - 1));
    }
    return equals != NULL;
}

static void read_word(struct origin *origin, const char *word, const char *end) {
    if (read_pair(origin, word, end)) {
        return;
    }
    while (word < end && !is_letter(*word) && !is_digit(*word)) {
        word++;
    }
    while (end > word && !is_letter(end[-1]) && !is_digit(end[-1])) {
        end--;
    }
    /* grep -n puts the line's number after the file's name. */
    const char *number = end;
    while (number > word && is_digit(number[-1])) {
        number--;
    }
    size_t length = (size_t)(end - word);
    if (length == 0) {
        return;
    }
    read_time(origin, word, length);
    if (may_be_name(word, length)) {
        bool is_numbered = number > word && number[-1] == ':' && *end == ':';
        bool has_pid = *end == ']' && memchr(word, '[', length);
        add_to_source(origin, word, is_numbered ? (size_t)(number - 1 - word) : length + has_pid);
    }
}

void origin_read_prefix(struct origin *origin, const char *text, size_t length) {
    const char *end = text + length;
    bool is_past_source = false;
    for (const char *at = text; at < end && !is_past_source; at++) {
        const char *word = at;
        while (at < end && !is_separator(*at)) {
            at++;
        }
        read_word(origin, word, at);
        /* After "web-1 |" or "java[41]:" comes what the program wrote, with a line unfinished. */
        bool ends_syslog_tag = at - word > 2 && at[-1] == ':' && at[-2] == ']';
        is_past_source = origin->source.count && (ends_syslog_tag || (at < end && *at == '|'));
        if (is_past_source && at + 2 < end) {
            read_time(origin, at + 2, 0);
        }
    }
}

void origin_read_suffix(struct origin *origin, const char *text, size_t length) {
    for (const char *space; (space = memrchr(text, ' ', length)); length = (size_t)(space - text)) {
        if (!read_pair(origin, space + 1, text + length)) {
            return;
        }
    }
}

static enum key_role classify_key(const char *key, size_t length) {
    if (contains(key, length, "time") || contains(key, length, "date") ||
        (length == 2 && starts_with(key, "ts"))) {
        return KEY_TIME;
    }
    for (size_t i = 0; i < COUNT_OF(source_keys); i++) {
        if (contains(key, length, source_keys[i])) {
            return KEY_SOURCE;
        }
    }
    return KEY_OTHER;
}

/* The same few keys come on line after line. */
static enum key_role role_of_key(struct origin *origin, const char *key, size_t length) {
    if (origin->role_of_key.count > MOST_KEYS_REMEMBERED) {
        map_free(&origin->role_of_key);
    }
    uint32_t *role = map_place(&origin->role_of_key, hash_bytes(key, length), length);
    if (*role == MAP_ABSENT) {
        *role = classify_key(key, length);
    }
    return *role;
}

void origin_read_field(struct origin *origin, const char *key, size_t key_length, const char *value,
                       size_t value_length) {
    enum key_role role = value_length ? role_of_key(origin, key, key_length) : KEY_OTHER;
    if (role == KEY_TIME) {
        read_time(origin, value, value_length);
    } else if (role == KEY_SOURCE && !is_passing_word(value, value_length)) {
        add_to_source(origin, value, value_length);
    }
}

size_t origin_count_words(const char *text, size_t length) {
    size_t count = 0;
    for (size_t i = 0; i < length; i++) {
        count += !is_separator(text[i]) && (i == 0 || is_separator(text[i - 1]));
    }
    return count;
}

const char *origin_skip_words(const char *line, size_t count) {
    for (; count; count--) {
        while (is_separator(*line)) {
            line++;
        }
        while (*line && !is_separator(*line)) {
            line++;
        }
    }
    return line;
}
