#include "report/totals/span_table.h"

#include "analyze/summary_listing.h"

enum {
    MAX_TABLE_ROWS = 2500,
};

static uint64_t kind_key(string_id category, bool is_async) {
    return map_pair(category, is_async);
}

/* Nearly always, a name's row is the one that it had last time. NULL if it was left out. */
static struct span_table_row *row_of(struct span_table *table, const struct catalog *catalog,
                                     const struct span *span) {
    bool is_async = catalog_track(catalog, span->track)->kind == TRACK_ASYNC;
    VECTOR_EXTEND(&table->latest_rows, (size_t)span->name + 1);
    uint32_t *latest = &table->latest_rows.items[span->name];
    const struct summary_row *figures =
        *latest < table->rows.count ? table->rows.items[*latest].figures : NULL;
    if (!figures || figures->name != span->name || figures->category != span->category ||
        figures->is_async != is_async) {
        *latest = map_get(&table->row_index, span->name, kind_key(span->category, is_async));
    }
    return *latest == MAP_ABSENT ? NULL : &table->rows.items[*latest];
}

static struct example *example_of(struct span_table *table, const struct catalog *catalog,
                                  const struct span *span) {
    const struct span_table_row *row = row_of(table, catalog, span);
    if (!row || !row->histogram.count) {
        return NULL;
    }
    size_t bucket = 0;
    while (bucket + 1 < row->histogram.count &&
           span->duration_ns >= row->histogram.buckets[bucket].high_ns) {
        bucket++;
    }
    return &row->longest[bucket];
}

bool span_table_add(struct span_table *table, const struct catalog *catalog,
                    const struct span *span) {
    struct example *example = example_of(table, catalog, span);
    return example && example_raise(example, span->duration_ns);
}

void span_table_offer_example(struct span_table *table, const struct catalog *catalog,
                              const struct span *span, uint32_t row) {
    struct example *example = example_of(table, catalog, span);
    if (example) {
        example_offer(example, span->duration_ns, row);
    }
}

struct span_table span_table_create(const struct summary *summary) {
    summary_listing listed = {0};
    summary_list(summary, MAX_TABLE_ROWS, &listed);
    struct span_table table = {.omitted_count = summary->rows.count - listed.count};
    VECTOR_RESERVE(&table.rows, listed.count);
    for (size_t i = 0; i < listed.count; i++) {
        struct span_table_row row = {.figures = &summary->rows.items[listed.items[i].row]};
        durations_histogram(&row.figures->durations, &row.histogram);
        row.longest = memory_allocate(row.histogram.count, sizeof *row.longest);
        for (size_t bucket = 0; bucket < row.histogram.count; bucket++) {
            row.longest[bucket] = NO_EXAMPLE;
        }
        uint64_t kind = kind_key(row.figures->category, row.figures->is_async);
        *map_place(&table.row_index, row.figures->name, kind) = (uint32_t)i;
        VECTOR_PUSH(&table.rows, row);
    }
    VECTOR_FREE(&listed);
    return table;
}

void span_table_free(struct span_table *table) {
    for (size_t i = 0; i < table->rows.count; i++) {
        memory_free(table->rows.items[i].longest);
    }
    VECTOR_FREE(&table->rows);
    VECTOR_FREE(&table->latest_rows);
    map_free(&table->row_index);
}
