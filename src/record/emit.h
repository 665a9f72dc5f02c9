/* The general path: any event, for any number of sessions. It defines what each event means, and
 * fast_path.h and steady_path.h are shortcuts through it. No function here changes errno. */
#ifndef ETCH_RECORD_EMIT_H
#define ETCH_RECORD_EMIT_H

#include "record/category.h"
#include "record/names.h"
#include "record/values.h"
#include "record/writer.h"

struct emission {
    enum record_kind kind;
    bool is_scope;
    struct category *category;
    const struct etch_name *name; /* NULL for an event that needs none */
    const char *sub;              /* extends the name, or is NULL */
    const char *const *keys;      /* NULL if the name's entry describes the values */
    uint64_t id;
    struct values values;
};

/* Leaves the values' scratch space as it is, which an initialiser would clear for every event. */
static inline void emission_init(struct emission *emission, enum record_kind kind,
                                 struct category *category) {
    memset(emission, 0, offsetof(struct emission, values.string_headers));
    emission->kind = kind;
    emission->category = category;
}

/* Returns a scope's token, or a new link; else 0. */
INTERNAL uint64_t emit(struct emission *emission);
/* Counts an event that could not even be looked at. */
INTERNAL void emit_drop(const struct category *category, enum record_kind kind);
INTERNAL void emit_scope_end(uint64_t token);

/* For a busy writer. */

/* Closes, as incomplete, the spans of its tracks that a change to the sessions has broken. */
INTERNAL void emit_catch_up(struct writer *writer);
/* Closes, as incomplete, the running track's spans beyond this depth. */
INTERNAL void emit_unwind(struct writer *writer, size_t depth);

#endif
