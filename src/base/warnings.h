/* What went wrong without stopping the work. A zeroed list is empty. */
#ifndef ETCH_BASE_WARNINGS_H
#define ETCH_BASE_WARNINGS_H

#include "base/vector.h"

#include <stdbool.h>
#include <stdint.h>

struct warning {
    const char *kind; /* a snake_case literal; part of the JSON output, so it never changes */
    uint64_t count;
    char *message;
    bool message_has_count;
    int64_t time_ns;    /* on the source's clock */
    size_t time_offset; /* where the message is still to get that time, or 0 */
};

struct warnings {
    VECTOR(struct warning) list;
};

/* One more occurrence of a kind. Only the first one's message is kept, and only it is formatted. */
__attribute__((format(printf, 3, 4))) void warnings_note(struct warnings *warnings,
                                                         const char *kind, const char *format, ...);
/* Counts one more if the kind has been noted, for a caller whose message is costly to make. */
bool warnings_repeat(struct warnings *warnings, const char *kind);
/* A warning of its own, whose message already tells the count. */
__attribute__((format(printf, 4, 5))) void warnings_add(struct warnings *warnings, const char *kind,
                                                        uint64_t count, const char *format, ...);
/* As warnings_note(), for something that happened at a time. The message is `place`, the time once
 * warnings_insert_times() has been called, and `what`. */
void warnings_note_at(struct warnings *warnings, const char *kind, const char *place,
                      int64_t time_ns, const char *what);
/* Times are shown as --from takes them, counted from the trace's start. */
void warnings_insert_times(struct warnings *warnings, int64_t start_ns);
void warnings_free(struct warnings *warnings);

#endif
