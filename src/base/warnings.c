#include "base/warnings.h"

#include "base/text.h"
#include "base/units.h"

#include <string.h>

__attribute__((format(printf, 3, 0))) static void
add(struct warnings *warnings, struct warning warning, const char *format, va_list arguments) {
    struct text message = {0};
    text_vformat(&message, format, arguments);
    warning.message = (char *)text_string(&message);
    VECTOR_PUSH(&warnings->list, warning);
}

bool warnings_repeat(struct warnings *warnings, const char *kind) {
    for (size_t i = 0; i < warnings->list.count; i++) {
        struct warning *warning = &warnings->list.items[i];
        if (!warning->message_has_count && strcmp(warning->kind, kind) == 0) {
            warning->count++;
            return true;
        }
    }
    return false;
}

void warnings_note(struct warnings *warnings, const char *kind, const char *format, ...) {
    if (warnings_repeat(warnings, kind)) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    add(warnings, (struct warning){.kind = kind, .count = 1}, format, arguments);
    va_end(arguments);
}

void warnings_add(struct warnings *warnings, const char *kind, uint64_t count, const char *format,
                  ...) {
    struct warning warning = {.kind = kind, .count = count, .message_has_count = true};
    va_list arguments;
    va_start(arguments, format);
    add(warnings, warning, format, arguments);
    va_end(arguments);
}

void warnings_note_at(struct warnings *warnings, const char *kind, const char *place,
                      int64_t time_ns, const char *what) {
    if (!warnings_repeat(warnings, kind)) {
        warnings_note(warnings, kind, "%s: %s", place, what);
        VECTOR_LAST(&warnings->list)->time_ns = time_ns;
        VECTOR_LAST(&warnings->list)->time_offset = strlen(place);
    }
}

void warnings_insert_times(struct warnings *warnings, int64_t start_ns) {
    for (size_t i = 0; i < warnings->list.count; i++) {
        struct warning *warning = &warnings->list.items[i];
        if (warning->time_offset > 0) {
            struct text message = {0};
            text_append(&message, warning->message, warning->time_offset);
            text_format(&message, ", at %s%s", format_exact_time(warning->time_ns - start_ns).text,
                        warning->message + warning->time_offset);
            memory_free(warning->message);
            warning->message = (char *)text_string(&message);
            warning->time_offset = 0;
        }
    }
}

void warnings_free(struct warnings *warnings) {
    for (size_t i = 0; i < warnings->list.count; i++) {
        memory_free(warnings->list.items[i].message);
    }
    VECTOR_FREE(&warnings->list);
}
