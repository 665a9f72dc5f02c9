/* A file's copy of the names. A site goes there at its first event, so a new session or a forked
 * child pays only for the names that it uses. Any thread may call in, without a lock. */
#ifndef ETCH_RECORD_STORE_NAME_PAGES_H
#define ETCH_RECORD_STORE_NAME_PAGES_H

#include "record/store/store.h"

/* Copies the entry under this id. False if the file has no room for it. */
INTERNAL bool name_pages_add(struct store *store, const struct name_entry *entry, uint64_t id);
/* The same for a site, which gets a number and its place in the site table. Names that are made at
 * run time leave a quarter of the short numbers, and of the pages, to those of trace points. */
INTERNAL bool name_pages_add_site(struct store *store, const struct name_entry *entry,
                                  uint32_t index, bool is_of_trace_point);

/* The number that the file has for the name of this index, or 0. */
static inline uint32_t store_site(const struct store *store, uint32_t index) {
    return second_half_site(LOAD_ACQUIRE(&store->sites->heads[index].second_half));
}

#endif
