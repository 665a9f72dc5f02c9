/* A hash map from a pair of 64-bit words to a 32-bit value, most often an index into a vector.
 * A zeroed map is empty. */
#ifndef ETCH_BASE_MAP_H
#define ETCH_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAP_ABSENT UINT32_MAX

struct map {
    struct map_slot *slots;
    size_t count;
    size_t capacity;
};

uint32_t map_get(const struct map *map, uint64_t a, uint64_t b);
/* Where the key's value is kept, until the next key is added or removed. A new key holds
 * MAP_ABSENT. */
uint32_t *map_place(struct map *map, uint64_t a, uint64_t b);
/* For a map that is only a set of keys. False if the key was there already. */
bool map_add(struct map *map, uint64_t a, uint64_t b);
void map_remove(struct map *map, uint64_t a, uint64_t b);
void map_free(struct map *map);

static inline uint64_t map_pair(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

#endif
