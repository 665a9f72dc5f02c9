/* Categories, and which sessions listen to each. A trace point's inline test reads one word here.
 */
#ifndef ETCH_RECORD_STATE_CATEGORY_H
#define ETCH_RECORD_STATE_CATEGORY_H

#include "record/os/pages.h"

#include <etch/etch.h>

/* It never moves or goes away. Its first user resolves it; after that only control calls write. */
struct category {
    int32_t sessions;     /* a bit for each slot; first, because sites and names point at it */
    int32_t cpu_sessions; /* those that also want CPU time */
    uint64_t changed_epoch[SESSION_SLOTS]; /* when each bit last flipped */
    const char *name;                      /* perhaps a group */
    const char *tags;
    struct category *older;
    int32_t starting_sessions; /* between the two steps of a switch */
};

/* What a session listens to. */
struct filters {
    struct deferred_free deferred;
    const char *cpu_time; /* or NULL */
    char categories[];
};

/* Finds or adds, without a lock. If memory has run out, gives one that is always off. */
INTERNAL struct category *category_get(const char *name);
INTERNAL bool category_is_stand_in(const struct category *category);

/* NULL if memory ran out. */
INTERNAL struct filters *filters_create(const char *categories, const char *cpu_time);

/* The rest is under the control lock. */

/* Sets a slot's filters, or NULL for none. Returns the old ones, whose freeing must be deferred. */
INTERNAL struct filters *categories_exchange_filters(unsigned slot, struct filters *filters);
/* These apply the filters to every category, and a new epoch starts between them. So a thread that
 * missed a begin or an end always sees a new epoch, and a span begun under a new bit is never taken
 * for an old one. */
INTERNAL void categories_switch_off(void);
INTERNAL void categories_switch_on(void);

static inline unsigned category_sessions(const struct category *category) {
    return (uint8_t)LOAD_ACQUIRE(&category->sessions);
}

/* For the head of a name, or of a site that is registered. */
static inline const struct category *category_of(const struct etch_name_head *head) {
    return (const struct category *)LOAD_ACQUIRE(&head->sessions);
}

#endif
