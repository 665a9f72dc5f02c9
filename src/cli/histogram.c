#include "cli/histogram.h"

#include "cli/table.h"

void histogram_print(const struct histogram *histogram) {
    uint64_t total = 0;
    uint64_t largest = 0;
    for (size_t i = 0; i < histogram->count; i++) {
        uint64_t count = histogram->buckets[i].count;
        total += count;
        largest = count > largest ? count : largest;
    }
    struct table *table = table_create(2);
    table_column(table, "from", ALIGN_RIGHT);
    table_column(table, "below", ALIGN_RIGHT);
    table_column(table, "count", ALIGN_RIGHT);
    table_column(table, "share", ALIGN_RIGHT);
    table_column(table, "", ALIGN_LEFT);
    for (size_t i = 0; i < histogram->count; i++) {
        const struct histogram_bucket *bucket = &histogram->buckets[i];
        table_duration(table, bucket->low_ns);
        table_duration(table, bucket->high_ns);
        table_count(table, (int64_t)bucket->count);
        table_share(table, (double)bucket->count / (double)total);
        table_bar(table, (double)bucket->count / (double)largest);
    }
    table_print(table);
}
