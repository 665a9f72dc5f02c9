/* Writes the one or two events of a span or an instant. */
#ifndef ETCH_WRITE_CHROME_JSON_SPAN_EVENTS_H
#define ETCH_WRITE_CHROME_JSON_SPAN_EVENTS_H

#include "write/chrome_json/document.h"

/* A span is either whole or a pair of a begin and an end. etch and viewers may need it otherwise.
 */
struct span_form {
    uint32_t span;
    bool is_read_as_pair;
    bool is_shown_as_pair; /* on a thread; async events are always pairs to a viewer */
    bool has_own_scope;    /* its async id is also that of another span that is open */
};

/* `limit_ns` is how far an incomplete span holds others, or INT64_MAX. */
void span_events_write_start(struct document *document, struct span_form form, int64_t limit_ns);
/* Writes nothing if the span needs no end. */
void span_events_write_end(struct document *document, struct span_form form);

#endif
