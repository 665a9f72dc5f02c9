#include "gc/dialects/cycle_index.h"

#include "model/types/event.h"

enum {
    LONGEST_GAP = 16
};

void cycle_index_add(struct cycle_index *index, uint32_t collector, int64_t id, uint32_t cycle) {
    VECTOR_EXTEND(&index->of_collector, (size_t)collector + 1);
    struct numbered_cycles *numbered = &index->of_collector.items[collector];
    if (numbered->cycles.count == 0) {
        numbered->first_id = (uint64_t)id;
    }
    uint64_t place = (uint64_t)id - numbered->first_id;
    if (place < numbered->cycles.count + LONGEST_GAP) {
        VECTOR_EXTEND(&numbered->cycles, place + 1);
        numbered->cycles.items[place] = cycle + 1;
    } else {
        *map_place(&index->others, collector, (uint64_t)id) = cycle;
    }
}

uint32_t cycle_index_find(const struct cycle_index *index, uint32_t collector, int64_t id) {
    if (id == UNKNOWN || collector >= index->of_collector.count) {
        return NONE;
    }
    const struct numbered_cycles *numbered = &index->of_collector.items[collector];
    uint64_t place = (uint64_t)id - numbered->first_id;
    if (place < numbered->cycles.count && numbered->cycles.items[place]) {
        return numbered->cycles.items[place] - 1;
    }
    uint32_t cycle = map_get(&index->others, collector, (uint64_t)id);
    return cycle == MAP_ABSENT ? NONE : cycle;
}

void cycle_index_free(struct cycle_index *index) {
    for (size_t i = 0; i < index->of_collector.count; i++) {
        VECTOR_FREE(&index->of_collector.items[i].cycles);
    }
    VECTOR_FREE(&index->of_collector);
    map_free(&index->others);
}
