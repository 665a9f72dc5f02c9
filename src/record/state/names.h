/* The process's table of names: of trace points, of what was interned, and of categories.
 *
 * It only grows, takes no lock, and holds copies, so unloading a plugin leaves nothing dangling.
 * Equal descriptions share one entry. A file gets a name only at its first event there. */
#ifndef ETCH_RECORD_STATE_NAMES_H
#define ETCH_RECORD_STATE_NAMES_H

#include "format/encoding.h"
#include "record/os/internal.h"

#include <etch/etch.h>

/* Besides enum entry_kind. These are only keys, and go in no file. */
enum {
    ENTRY_KEY_OF_CATEGORY = 0x100,
    ENTRY_KEY_OF_TAGS,
    ENTRY_KEY_OF_DEFINITION,
};

enum {
    NAME_VARIANTS = 4,
    NAME_CHILD_BITS = 2
};

/* The handle that etch_intern() returns is one of these. */
struct etch_name {
    struct etch_name_head head;
    uint64_t async_bit; /* async_name_bit() */
    uint32_t hash;
    uint32_t name_hash;      /* of the name alone, which an async span's two ends share */
    uint16_t category_bytes; /* of the first text, with its NUL */
    bool is_of_trace_point;
    /* The same name with keys: see api/runtime_names.c. A key of a definition has the latest. */
    const struct etch_name *variants[NAME_VARIANTS];
    struct etch_name *children[1 << NAME_CHILD_BITS]; /* in the table, which is a hash trie */
    struct name_entry entry;                          /* its texts follow */
};

/* Zeroed memory that is never freed, or NULL. */
INTERNAL void *names_allocate(size_t bytes);
/* NULL only if memory ran out. `sessions`, its category's word, is kept if the entry is new. */
INTERNAL struct etch_name *names_intern(unsigned kind, const struct naming *naming,
                                        const int32_t *sessions);
/* NULL if there is none. */
INTERNAL struct etch_name *names_find(unsigned kind, const struct naming *naming);

/* Gives it an index if it has none and any is left. Returns the index, or 0. */
INTERNAL uint32_t name_take_index(const struct etch_name *name);
INTERNAL struct naming name_naming(const struct etch_name *name);

/* For a head that is not a site's own. */
static inline const struct etch_name *name_of_head(const struct etch_name_head *head) {
    return (const struct etch_name *)head;
}

static inline uint32_t name_index(const struct etch_name_head *head) {
    return LOAD_RELAXED(&head->index);
}

#endif
