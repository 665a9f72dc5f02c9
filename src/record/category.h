/* Categories, and which sessions listen to each. A trace point's inline test reads one word here.
 */
#ifndef ETCH_RECORD_CATEGORY_H
#define ETCH_RECORD_CATEGORY_H

#include "record/internal.h"

enum {
    CATEGORY_UNRESOLVED = -1
};

/* It never moves or goes away. Its first user resolves it; after that only control calls write. */
struct category {
    int32_t sessions;     /* a bit for each slot; first, because sites point at it */
    int32_t cpu_sessions; /* those that also want CPU time */
    const char *name;     /* perhaps a group */
    const char *tags;
    uint64_t changed_epoch[SESSION_SLOTS]; /* when each bit last flipped */
};

/* Finds or adds, without a lock. If there is no room, gives one that is always off. */
INTERNAL struct category *category_get(const char *name);
INTERNAL uint16_t category_number(const struct category *category);
INTERNAL struct category *category_of_number(uint16_t number);

/* Applies the sessions' filters to every category, and starts a new epoch. Under the control lock.
 */
INTERNAL void categories_update(void);

static inline unsigned category_sessions(const struct category *category) {
    return (unsigned)LOAD_ACQUIRE(&category->sessions);
}

#endif
