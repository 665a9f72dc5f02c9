#include "read/stacks/range_table.h"

#include "base/bisect.h"
#include "base/sort.h"

void range_table_add(struct range_table *table, uint64_t start, uint64_t end, uint64_t value,
                     int64_t rank) {
    if (start < end) {
        VECTOR_PUSH(&table->ranges, (struct address_range){start, end, value, rank, 0});
    }
}

static bool starts_before(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct address_range *)a)->start < ((const struct address_range *)b)->start;
}

void range_table_sort(struct range_table *table) {
    VECTOR_SORT(&table->ranges, starts_before, NULL);
    uint64_t furthest_end = 0;
    for (size_t i = 0; i < table->ranges.count; i++) {
        struct address_range *range = &table->ranges.items[i];
        furthest_end = range->end > furthest_end ? range->end : furthest_end;
        range->furthest_end = furthest_end;
    }
}

const struct address_range *range_table_find(const struct range_table *table, uint64_t address) {
    const struct address_range *ranges = table->ranges.items;
    size_t later = PARTITION_POINT(i, 0, table->ranges.count, ranges[i].start <= address);
    const struct address_range *best = NULL;
    for (; later > 0 && ranges[later - 1].furthest_end > address; later--) {
        const struct address_range *range = &ranges[later - 1];
        if (address < range->end && (!best || range->rank > best->rank)) {
            best = range;
        }
    }
    return best;
}

void range_table_free(struct range_table *table) {
    VECTOR_FREE(&table->ranges);
}
