/* Any event that needs no declaration and no qualifier, for any sessions and either clock.
 *
 * It lies between the fast path and the general one. Like the first, it does the whole event and
 * returns true, or changes nothing; and it makes no call that could change errno. */
#ifndef ETCH_RECORD_STEADY_PATH_H
#define ETCH_RECORD_STEADY_PATH_H

#include "record/internal.h"

struct steady_event {
    uint64_t site_word; /* of a site that has its number; the size in it is not used */
    const uint64_t *words;
    uint32_t types;
    bool is_scope;
    uint64_t id; /* becomes a scope's token, or a new link */
};

INTERNAL bool steady_record(struct steady_event *event);
INTERNAL bool steady_scope_end(uint64_t token);

#endif
