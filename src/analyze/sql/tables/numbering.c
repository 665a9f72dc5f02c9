#include "analyze/sql/tables/numbering.h"

#include "analyze/sql/lookup/ordering.h"

struct sql_rows sql_number_by_time(struct sql_source *source, const struct sql_table *table,
                                   int field, size_t count, struct sql_numbering *numbering) {
    if (!numbering->is_made) {
        uint32_t *items = arena_allocate(&source->lists, (count + 1) * sizeof *items);
        for (size_t i = 0; i < count; i++) {
            items[i] = (uint32_t)i;
        }
        sql_sort_items(source, table, field, items, count);
        *numbering = (struct sql_numbering){.is_made = true, .items = {items, count}};
    }
    return numbering->items;
}

/* What is left of one track's spans. */
struct track_head {
    int64_t start_ns; /* of the next */
    const uint32_t *next;
    const uint32_t *end;
};

static bool goes_before(const struct track_head *a, const struct track_head *b) {
    return a->start_ns != b->start_ns ? a->start_ns < b->start_ns : *a->next < *b->next;
}

static void sift_down(struct track_head *heap, size_t count, size_t parent) {
    for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
        child += child + 1 < count && goes_before(&heap[child + 1], &heap[child]);
        if (!goes_before(&heap[child], &heap[parent])) {
            return;
        }
        struct track_head swapped = heap[parent];
        heap[parent] = heap[child];
        heap[child] = swapped;
    }
}

/* Each track is in order already, so a merge reads every column in sequence. */
static void merge_tracks(const struct trace *trace, uint32_t *merged) {
    const int64_t *start_ns = trace->spans.start_ns;
    VECTOR(struct track_head) heap = {0};
    for (track_id track = 0; track < trace->catalog.tracks.count; track++) {
        struct span_rows rows = trace_track_spans(trace, track);
        if (rows.count > 0) {
            VECTOR_PUSH(&heap, (struct track_head){start_ns[rows.items[0]], rows.items,
                                                   rows.items + rows.count});
        }
    }
    for (size_t i = heap.count / 2; i-- > 0;) {
        sift_down(heap.items, heap.count, i);
    }
    while (heap.count > 0) {
        struct track_head *first = heap.items;
        *merged++ = *first->next++;
        if (first->next == first->end) {
            *first = heap.items[--heap.count];
        } else {
            first->start_ns = start_ns[*first->next];
        }
        sift_down(heap.items, heap.count, 0);
    }
    VECTOR_FREE(&heap);
}

struct sql_rows sql_number_slices(struct sql_source *source) {
    if (source->slices.is_made) {
        return source->slices.items;
    }
    const struct span_columns *spans = &source->trace->spans;
    size_t in_order = 1;
    while (in_order < spans->count && spans->start_ns[in_order - 1] <= spans->start_ns[in_order]) {
        in_order++;
    }
    uint32_t *items = NULL;
    if (in_order < spans->count) {
        items = arena_allocate(&source->lists, spans->count * sizeof *items);
        merge_tracks(source->trace, items);
    }
    source->slices = (struct sql_numbering){.is_made = true, .items = {items, spans->count}};
    return source->slices.items;
}

struct sql_value sql_id_of(struct sql_source *source, struct sql_numbering *numbering,
                           uint32_t item) {
    struct sql_rows rows = numbering->items;
    if (item == NONE || !rows.items) {
        return sql_id(item);
    }
    if (!numbering->id_of_item) {
        numbering->id_of_item = arena_allocate(&source->lists, rows.count * sizeof(uint32_t));
        for (size_t id = 0; id < rows.count; id++) {
            numbering->id_of_item[rows.items[id]] = (uint32_t)id;
        }
    }
    return sql_integer(numbering->id_of_item[item]);
}
