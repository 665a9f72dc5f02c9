/* The open spans that a trigger watches, by a key: async ones, whose ends must find their begins,
 * and any that the housekeeper must find if they hang. Any thread may call in, without a lock.
 *
 * It grows by adding a level, four times the size of the last, so entries never move. */
#ifndef ETCH_RECORD_STATE_WATCH_TABLE_H
#define ETCH_RECORD_STATE_WATCH_TABLE_H

#include "record/state/names.h"

struct watched_span {
    const struct etch_name *name;
    uint64_t start_ticks; /* as files have them */
    uint64_t fiber;
    uint32_t tid;     /* 0 for an async span */
    uint32_t trigger; /* its number, from 1 */
};

enum {
    WATCH_LEVELS = 9
};

struct watch_table {
    void *levels[WATCH_LEVELS];
};

/* False if memory ran out. */
INTERNAL bool watch_table_add(struct watch_table *table, uint64_t key,
                              const struct watched_span *span);
/* Removes the latest span of that key, and gives its start. False if there is none. */
INTERNAL bool watch_table_take(struct watch_table *table, uint64_t key, uint64_t *start_ticks);
/* Offers each span to `report`, until that has once returned true for it. */
INTERNAL void watch_table_scan(struct watch_table *table,
                               bool (*report)(const struct watched_span *span, void *context),
                               void *context);
/* For a table that nobody else is using. It is then empty. */
INTERNAL void watch_table_free(struct watch_table *table);

#endif
