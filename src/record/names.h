/* The process's table of names: sites, categories and counter units.
 *
 * It only grows, takes no lock, and holds copies, so unloading a plugin leaves nothing dangling.
 * Equal descriptions share one entry. Each session's file has a copy of the published entries. */
#ifndef ETCH_RECORD_NAMES_H
#define ETCH_RECORD_NAMES_H

#include "format/encoding.h"
#include "record/internal.h"

struct store;

/* Besides enum entry_kind. These have no id, and are never published. */
enum {
    ENTRY_PRIVATE_CATEGORY = 0x100,
    ENTRY_PRIVATE_TAGS
};

enum {
    NAME_VARIANTS = 4
};

/* The handle that etch_intern() returns is one of these. */
struct etch_name {
    struct etch_name *next; /* in its bucket */
    struct category *category;
    const struct etch_name
        *variants[NAME_VARIANTS]; /* the same name with keys: see runtime_names.c */
    uint32_t hash;
    uint16_t category_number;
    uint16_t category_bytes; /* of the first text, with its NUL */
    bool is_published;       /* every session that has started has it, or knows that it lacks it */
    struct name_entry entry; /* its texts follow */
};

/* NULL only if memory ran out. `category` is kept if the entry is new. */
INTERNAL struct etch_name *names_intern(unsigned kind, const struct naming *naming,
                                        struct category *category);
/* NULL if there is none. */
INTERNAL struct etch_name *names_find(unsigned kind, const struct naming *naming);
/* Interns the entry, and sees to it that every session's file has it. */
INTERNAL const struct etch_name *names_publish(enum entry_kind kind, const struct naming *naming,
                                               struct category *category);
/* Copies every entry to a new store, and returns how many there were. None is missed if the store
 * can be found through its session already. */
INTERNAL uint64_t names_copy_all(struct store *store);
INTERNAL uint64_t names_count(void);

/* What records call the site; 0 if it came too late to get a number. */
static inline uint32_t name_site(const struct etch_name *name) {
    return name->entry.id < RECORD_SITE_LIMIT ? (uint32_t)name->entry.id : 0;
}

/* NULL for site 0. */
INTERNAL const struct etch_name *names_of_site(uint32_t site);
INTERNAL struct naming name_naming(const struct etch_name *name);

#endif
