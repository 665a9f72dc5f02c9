/* Merges the values of a span's events. Of two values with one key the later wins, but two objects
 * are merged member by member. */
#ifndef ETCH_MODEL_TYPES_ARG_MERGE_H
#define ETCH_MODEL_TYPES_ARG_MERGE_H

#include "model/types/event.h"

typedef VECTOR(struct arg) arg_vector;

/* A number for each string, as working space. All are 0 between uses. */
typedef VECTOR(uint32_t) string_marks;

static inline uint32_t *string_mark(string_marks *marks, string_id string) {
    VECTOR_EXTEND(marks, (size_t)string + 1);
    return &marks->items[string];
}

/* Of values with one key, keeps the last. Returns the new count. */
size_t args_drop_repeated_keys(string_marks *marks, struct arg *args, size_t count);
/* Appends the result to `merged`, which must not hold the two lists. */
void args_merge(string_marks *marks, struct arg_list earlier, struct arg_list later,
                arg_vector *merged);

#endif
