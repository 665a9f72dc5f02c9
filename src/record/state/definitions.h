/* What every file must have, though no record points at it: the descriptions of categories, the
 * units of counters, and what extensions define. The list only grows, and takes no lock. */
#ifndef ETCH_RECORD_STATE_DEFINITIONS_H
#define ETCH_RECORD_STATE_DEFINITIONS_H

#include "record/state/names.h"

struct definition {
    const struct definition *older;
    uint64_t id; /* of two that define the same thing, the higher holds */
    const struct name_entry *entry;
};

INTERNAL const struct definition *definitions_newest(void);

/* These two set `*added`, which is NULL if nothing has changed. False if memory ran out. */

/* `key` has the part of `naming` that says what is defined. */
INTERNAL bool definitions_add_named(enum entry_kind kind, const struct naming *key,
                                    const struct naming *naming, const struct definition **added);
INTERNAL bool definitions_add_extension(unsigned kind, const void *bytes, size_t length,
                                        const struct definition **added);

#endif
