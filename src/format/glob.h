/* The globs and comma lists of category filters, which the library and the command share. */
#ifndef ETCH_FORMAT_GLOB_H
#define ETCH_FORMAT_GLOB_H

#include <stdbool.h>
#include <string.h>

/* Part of a text, with no NUL after it. */
struct slice {
    const char *start;
    size_t length;
};

static inline struct slice slice_of(const char *text) {
    return (struct slice){text, strlen(text)};
}

static inline bool slice_equals(struct slice a, struct slice b) {
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

/* Drops `prefix` from the front, if it is there. */
static inline bool slice_take_prefix(struct slice *slice, const char *prefix) {
    size_t length = strlen(prefix);
    if (slice->length < length || memcmp(slice->start, prefix, length) != 0) {
        return false;
    }
    slice->start += length;
    slice->length -= length;
    return true;
}

/* Takes the next item of a comma list that is not empty, less the spaces around it. */
static inline bool list_take(const char **list, struct slice *item) {
    const char *start = *list + strspn(*list, ", \t\r\n");
    size_t length = strcspn(start, ",");
    *list = start + length;
    while (length > 0 && strchr(" \t\r\n", start[length - 1])) {
        length--;
    }
    *item = (struct slice){start, length};
    return length > 0;
}

static inline bool glob_has_wildcard(struct slice glob) {
    return memchr(glob.start, '*', glob.length) || memchr(glob.start, '?', glob.length);
}

/* A * stands for any text, and a ? for one character. */
static inline bool glob_matches(struct slice glob, struct slice text) {
    size_t in_glob = 0;
    size_t in_text = 0;
    size_t after_star = 0; /* where to try again, with the last star taking one more byte */
    size_t star_end = 0;
    while (in_text < text.length) {
        char wanted = in_glob < glob.length ? glob.start[in_glob] : '\0';
        if (wanted == '*') {
            after_star = ++in_glob;
            star_end = in_text;
        } else if (wanted == '?') {
            in_glob++;
            do {
                in_text++;
            } while (in_text < text.length && (text.start[in_text] & 0xc0) == 0x80);
        } else if (in_glob < glob.length && wanted == text.start[in_text]) {
            in_glob++;
            in_text++;
        } else if (after_star) {
            in_glob = after_star;
            in_text = ++star_end;
        } else {
            return false;
        }
    }
    while (in_glob < glob.length && glob.start[in_glob] == '*') {
        in_glob++;
    }
    return in_glob == glob.length;
}

#endif
