#include "read/stacks/function_name.h"

#include "base/memory.h"

#include <libiberty/demangle.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static void add_plain_name(struct text *text, const char *name) {
    static const char *const copy_endings[] = {".part.",     ".cold",  ".isra.",      ".constprop.",
                                               ".lto_priv.", ".llvm.", ".localalias", ".__uniq."};
    const char *ending = name + strcspn(name, ".");
    bool is_copy = false;
    for (size_t i = 0; i < COUNT_OF(copy_endings); i++) {
        is_copy |= ending > name && starts_with(ending, copy_endings[i]);
    }
    text_append(text, name, is_copy ? (size_t)(ending - name) : strlen(name));
}

/* The length of an operator's name that starts here and whose brackets are no brackets; or 0. The
 * demangler puts a space between such a name and its template arguments. */
static size_t operator_length(const char *next) {
    size_t length = strlen("operator");
    return starts_with(next, "operator") ? length + strspn(next + length, "<=>-") : 0;
}

static void add_without_templates(struct text *text, const char *name) {
    size_t start = text->count;
    int depth = 0;
    for (const char *next = name; *next;) {
        size_t length = depth == 0 ? operator_length(next) : 0;
        if (length > 0) {
            text_append(text, next, length);
            next += length + starts_with(next + length, " <");
            continue;
        }
        depth += *next == '<';
        if (depth == 0) {
            text_append(text, next, 1);
        }
        depth -= *next++ == '>';
    }
    if (depth != 0) { /* an argument held a comparison */
        text->count = start;
        text_add(text, name);
    }
}

void function_name_add(struct text *text, const char *symbol) {
    char *plain = memory_copy_text(symbol);
    plain[strcspn(plain, "@")] = '\0';
    /* Rust comes first, as its older names are also valid in C++. */
    char *rust_name = rust_demangle(plain, DMGL_NO_OPTS);
    char *cxx_name = rust_name ? NULL : cplus_demangle_v3(plain, DMGL_NO_OPTS);
    if (rust_name) {
        text_add(text, rust_name);
    } else if (cxx_name) {
        add_without_templates(text, cxx_name);
    } else {
        add_plain_name(text, plain);
    }
    free(rust_name);
    free(cxx_name);
    memory_free(plain);
}
