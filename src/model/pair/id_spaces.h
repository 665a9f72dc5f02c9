/* Numbers the sets of ids: two ids are the same only if their values and their spaces are. */
#ifndef ETCH_MODEL_PAIR_ID_SPACES_H
#define ETCH_MODEL_PAIR_ID_SPACES_H

#include "model/types/catalog.h"

/* `spaces` starts empty, and is the caller's to free. */
static inline uint32_t id_space_of(struct map *spaces, const struct event_id *id,
                                   const struct track *track, string_id category, string_id name) {
    process_id process = id->is_global ? NONE : track->process;
    uint32_t *number = map_place(spaces, map_pair(category, name),
                                 map_pair(process, id->scope << 1 | id->is_text));
    if (*number == MAP_ABSENT) {
        *number = (uint32_t)spaces->count;
    }
    return *number;
}

#endif
