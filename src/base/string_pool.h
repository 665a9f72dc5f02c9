/* Interned strings: equal texts get equal ids, and ids are dense, so they index arrays.
 *
 * Id 0 is the empty string. A text never moves, ends in a NUL, and is valid UTF-8: bad bytes become
 * U+FFFD on the way in. It may hold NULs of its own. A zeroed pool is ready. */
#ifndef ETCH_BASE_STRING_POOL_H
#define ETCH_BASE_STRING_POOL_H

#include "base/arena.h"
#include "base/vector.h"

#include <stdint.h>

typedef uint32_t string_id;

#define STRING_ABSENT UINT32_MAX

struct pooled_string {
    const char *text;
    uint32_t length;
    uint32_t hash;
};

struct string_pool {
    struct arena texts;
    VECTOR(struct pooled_string) strings; /* id 1 is the first item */
    string_id *slots;
    size_t slot_count;
    uint64_t repaired; /* how many texts had bad UTF-8; a reader warns when this grows */
};

string_id string_intern(struct string_pool *pool, const char *text, size_t length);
string_id string_intern_text(struct string_pool *pool, const char *text);
/* STRING_ABSENT if the pool does not hold it. */
string_id string_find(const struct string_pool *pool, const char *text);
void string_pool_free(struct string_pool *pool);

static inline const char *string_text(const struct string_pool *pool, string_id id) {
    return id ? pool->strings.items[id - 1].text : "";
}

static inline size_t string_length(const struct string_pool *pool, string_id id) {
    return id ? pool->strings.items[id - 1].length : 0;
}

/* One more than the largest id. */
static inline size_t string_count(const struct string_pool *pool) {
    return pool->strings.count + 1;
}

#endif
