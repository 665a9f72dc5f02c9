#include "base/map.h"

#include "base/hash.h"
#include "base/memory.h"

#include <stdbool.h>

struct map_slot {
    uint64_t a;
    uint64_t b;
    uint32_t value;
    bool is_used;
};

/* The key's slot, or the free one where it belongs. */
static struct map_slot *find_slot(const struct map *map, uint64_t a, uint64_t b) {
    size_t mask = map->capacity - 1;
    for (size_t i = hash_words(a, b) & mask;; i = (i + 1) & mask) {
        struct map_slot *slot = &map->slots[i];
        if (!slot->is_used || (slot->a == a && slot->b == b)) {
            return slot;
        }
    }
}

static void grow(struct map *map) {
    struct map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->slots = memory_allocate(map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].is_used) {
            *find_slot(map, old.slots[i].a, old.slots[i].b) = old.slots[i];
        }
    }
    memory_free(old.slots);
}

uint32_t map_get(const struct map *map, uint64_t a, uint64_t b) {
    if (map->count == 0) {
        return MAP_ABSENT;
    }
    const struct map_slot *slot = find_slot(map, a, b);
    return slot->is_used ? slot->value : MAP_ABSENT;
}

uint32_t *map_place(struct map *map, uint64_t a, uint64_t b) {
    if (map->capacity == 0) {
        grow(map);
    }
    struct map_slot *slot = find_slot(map, a, b);
    if (slot->is_used) {
        return &slot->value;
    }
    if (++map->count > map->capacity / 8 * 5) {
        grow(map);
        slot = find_slot(map, a, b);
    }
    *slot = (struct map_slot){a, b, MAP_ABSENT, true};
    return &slot->value;
}

bool map_add(struct map *map, uint64_t a, uint64_t b) {
    uint32_t *place = map_place(map, a, b);
    bool is_new = *place == MAP_ABSENT;
    *place = 0;
    return is_new;
}

/* Later slots of the same run move back, so that no search stops at the hole. */
void map_remove(struct map *map, uint64_t a, uint64_t b) {
    struct map_slot *slot = map->count > 0 ? find_slot(map, a, b) : NULL;
    if (!slot || !slot->is_used) {
        return;
    }
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(slot - map->slots);
    for (size_t i = (hole + 1) & mask; map->slots[i].is_used; i = (i + 1) & mask) {
        size_t home = hash_words(map->slots[i].a, map->slots[i].b) & mask;
        if (((i - home) & mask) >= ((i - hole) & mask)) {
            map->slots[hole] = map->slots[i];
            hole = i;
        }
    }
    map->slots[hole].is_used = false;
    map->count--;
}

void map_free(struct map *map) {
    memory_free(map->slots);
    *map = (struct map){0};
}
