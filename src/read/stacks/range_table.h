/* Finds which of many ranges of addresses holds an address. A zeroed table is empty. */
#ifndef ETCH_READ_STACKS_RANGE_TABLE_H
#define ETCH_READ_STACKS_RANGE_TABLE_H

#include "base/vector.h"

#include <stdint.h>

struct address_range {
    uint64_t start;
    uint64_t end;
    uint64_t value;
    int64_t rank;          /* where ranges overlap, the highest wins */
    uint64_t furthest_end; /* of this range and those before it; set by the sort */
};

struct range_table {
    VECTOR(struct address_range) ranges;
};

void range_table_add(struct range_table *table, uint64_t start, uint64_t end, uint64_t value,
                     int64_t rank);
/* After the last addition, and before any search. */
void range_table_sort(struct range_table *table);
/* NULL if no range holds the address. */
const struct address_range *range_table_find(const struct range_table *table, uint64_t address);
void range_table_free(struct range_table *table);

#endif
