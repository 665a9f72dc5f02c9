#include "analyze/sql/tables/relatives.h"

#include "base/bisect.h"
#include "base/sort.h"

void sql_find_ancestors(struct sql_source *source, uint32_t span, sql_item_vector *found) {
    const struct span_columns *spans = &source->trace->spans;
    size_t first = found->count;
    for (uint32_t at = spans->parent[span]; at != NONE; at = spans->parent[at]) {
        VECTOR_PUSH(found, at);
    }
    for (size_t low = first, high = found->count; low + 1 < high; low++, high--) {
        uint32_t swapped = found->items[low];
        found->items[low] = found->items[high - 1];
        found->items[high - 1] = swapped;
    }
}

/* A track's spans are in order of start, and then of row. */
static bool span_before(const struct span_columns *spans, uint32_t a, uint32_t b) {
    int64_t a_ns = spans->start_ns[a];
    int64_t b_ns = spans->start_ns[b];
    return a_ns != b_ns ? a_ns < b_ns : a < b;
}

static size_t place_on_track(const struct span_columns *spans, struct span_rows rows,
                             uint32_t span) {
    return PARTITION_POINT(i, 0, rows.count, span_before(spans, rows.items[i], span));
}

void sql_find_descendants(struct sql_source *source, uint32_t span, sql_item_vector *found) {
    const struct span_columns *spans = &source->trace->spans;
    struct span_rows rows = trace_track_spans(source->trace, spans->track[span]);
    for (size_t i = place_on_track(spans, rows, span) + 1;
         i < rows.count && spans->depth[rows.items[i]] > spans->depth[span]; i++) {
        VECTOR_PUSH(found, rows.items[i]);
    }
}

/* One way to walk the flows. */
struct direction {
    const struct link *links;
    bool is_forward;
};

static uint32_t near_end(const struct direction *direction, uint32_t link) {
    return direction->is_forward ? direction->links[link].from : direction->links[link].to;
}

static bool leaves_earlier_row(const void *a, const void *b, const void *direction) {
    return near_end(direction, *(const uint32_t *)a) < near_end(direction, *(const uint32_t *)b);
}

static const uint32_t *links_by_near_end(struct sql_source *source,
                                         const struct direction *direction) {
    uint32_t **index = direction->is_forward ? &source->links_by_cause : &source->links_by_effect;
    size_t count = source->trace->links.count;
    if (!*index) {
        *index = arena_allocate(&source->lists, (count + 1) * sizeof **index);
        for (size_t i = 0; i < count; i++) {
            (*index)[i] = (uint32_t)i;
        }
        sort_stable(*index, count, sizeof **index, leaves_earlier_row, direction);
    }
    return *index;
}

static void find_links_at(struct sql_source *source, const struct direction *direction,
                          uint32_t span, sql_item_vector *found) {
    const uint32_t *index = links_by_near_end(source, direction);
    size_t count = source->trace->links.count;
    size_t first = PARTITION_POINT(i, 0, count, near_end(direction, index[i]) < span);
    for (size_t i = first; i < count && near_end(direction, index[i]) == span; i++) {
        VECTOR_PUSH(found, index[i]);
    }
}

static bool is_new(struct map *seen, uint32_t span, uint64_t purpose) {
    uint32_t *mark = map_place(seen, span, purpose);
    bool was_absent = *mark == MAP_ABSENT;
    *mark = 1;
    return was_absent;
}

/* Breadth first, with the flows found so far as the queue. `widen` may be NULL. */
static void walk_flows(struct sql_source *source, uint32_t span, bool is_forward,
                       sql_relatives *widen, sql_item_vector *found) {
    enum {
        REACHED,
        SEARCHED
    };
    struct direction direction = {source->trace->links.items, is_forward};
    struct direction opposite = {source->trace->links.items, !is_forward};
    struct map seen = {0};
    sql_item_vector family = {0};
    for (size_t next = found->count; source->trace->links.count > 0; next++) {
        family.count = 0;
        if (is_new(&seen, span, REACHED)) {
            VECTOR_PUSH(&family, span);
            if (widen) {
                widen(source, span, &family);
            }
        }
        for (size_t i = 0; i < family.count; i++) {
            if (is_new(&seen, family.items[i], SEARCHED)) {
                find_links_at(source, &direction, family.items[i], found);
            }
        }
        if (next == found->count) {
            break;
        }
        span = near_end(&opposite, found->items[next]);
    }
    VECTOR_FREE(&family);
    map_free(&seen);
}

void sql_find_following_flows(struct sql_source *source, uint32_t span, sql_item_vector *found) {
    walk_flows(source, span, true, sql_find_descendants, found);
}

void sql_find_preceding_flows(struct sql_source *source, uint32_t span, sql_item_vector *found) {
    walk_flows(source, span, false, sql_find_ancestors, found);
}

void sql_find_connected_flows(struct sql_source *source, uint32_t span, sql_item_vector *found) {
    walk_flows(source, span, true, NULL, found);
    walk_flows(source, span, false, NULL, found);
}
