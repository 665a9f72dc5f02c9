/* Fuzzes what the library parses: filters, globs, triggers and sizes.
 *
 * The input's first three lines are a filter, a category's name and its tags. Besides memory
 * errors, it looks for answers that break a law of the language. */
#include "driver.h"

#include "format/settings.h"
/* It is no part of what the command links, and needs nothing else of the library. */
#include "record/state/filter.c" /* NOLINT(bugprone-suspicious-include) */

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

/* A copy in memory of its own, so that a read past either end is caught. */
static char *take_line(struct slice *input) {
    const char *end = memchr(input->start, '\n', input->length);
    size_t length = end ? (size_t)(end - input->start) : input->length;
    char *line = strndup(input->start, length);
    REQUIRE(line);
    input->start += length + (end != NULL);
    input->length -= length + (end != NULL);
    return line;
}

static bool allows_joined(const char *first, const char *between, const char *second,
                          const char *name, const char *tags) {
    char *filter;
    REQUIRE(asprintf(&filter, "%s%s%s", first, between, second) >= 0);
    bool allows = filter_allows(filter, slice_of(name), tags);
    free(filter);
    return allows;
}

static bool is_one_term(const char *name) {
    struct slice term;
    const char *list = name;
    return list_take(&list, &term) && term.length == strlen(name) && name[0] != '-';
}

static void check_filter(const char *filter, const char *name, const char *tags) {
    bool allows = filter_allows(filter, slice_of(name), tags);
    REQUIRE(allows_joined(filter, " , ,\t", filter, name, tags) == allows);
    if (is_one_term(name)) {
        REQUIRE(allows_joined(filter, ",", name, name, tags));
        REQUIRE(!allows_joined(filter, ",-", name, name, tags));
    }
    if (is_hidden(slice_of(name)) && !strstr(filter, HIDDEN_PREFIX)) {
        REQUIRE(!allows);
    }
    if (!strstr(filter, "tag:") && !strchr(filter, '-')) {
        REQUIRE(filter_is_valid(filter));
    }
}

/* Where fnmatch() gives no byte a meaning that globs lack. */
static bool is_plain(const char *text) {
    while (*text >= ' ' && *text <= '~' && *text != '[') {
        text++;
    }
    return *text == '\0';
}

static void check_glob(const char *glob, const char *name) {
    bool matches = glob_matches(slice_of(glob), slice_of(name));
    if (is_plain(glob) && is_plain(name)) {
        REQUIRE(matches == (fnmatch(glob, name, FNM_NOESCAPE) == 0));
    }
}

static void check_triggers(const char *text) {
    struct trigger list[MOST_TRIGGERS];
    size_t count;
    if (!triggers_parse(text, list, &count)) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        char printed[TRIGGER_NAME_BYTES + 32];
        snprintf(printed, sizeof printed, "%.*s:%lluns", TRIGGER_NAME_BYTES, list[i].name,
                 (unsigned long long)list[i].ns);
        struct trigger again[MOST_TRIGGERS];
        size_t again_count;
        REQUIRE(triggers_parse(printed, again, &again_count) && again_count == 1);
        REQUIRE(strcmp(again[0].name, list[i].name) == 0 && again[0].ns == list[i].ns);
    }
}

static void check_size(const char *text) {
    uint64_t bytes;
    if (quantity_parse_bytes(text, strlen(text), &bytes)) {
        REQUIRE(bytes <= INT64_MAX);
        REQUIRE(text[strspn(text, "0123456789")] || bytes == strtoull(text, NULL, 10));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    struct slice input = {length > 0 ? (const char *)bytes : "", length};
    char *filter = take_line(&input);
    char *name = take_line(&input);
    char *tags = take_line(&input);
    check_filter(filter, name, tags);
    check_glob(filter, name);
    check_triggers(filter);
    check_size(filter);
    free(filter);
    free(name);
    free(tags);
    return 0;
}
