#include "analyze/summary_listing.h"

#include "base/sort.h"

static bool costs_more(const void *a, const void *b, const void *all_rows) {
    const struct summary_row *rows = all_rows;
    return rows[*(const uint32_t *)a].total_ns > rows[*(const uint32_t *)b].total_ns;
}

static void list_rows(const struct summary *summary, summary_listing *listed) {
    const struct summary_row *rows = summary->rows.items;
    size_t count = summary->rows.count;
    uint32_t *by_cost = memory_allocate(count, sizeof *by_cost);
    uint32_t *next_sibling = memory_allocate(count, sizeof *next_sibling);
    uint32_t *first_child =
        memory_allocate(count + 1, sizeof *first_child); /* the roots' is last */
    for (uint32_t i = 0; i <= count; i++) {
        first_child[i] = NONE;
    }
    for (uint32_t i = 0; i < count; i++) {
        by_cost[i] = i;
    }
    sort_stable(by_cost, count, sizeof *by_cost, costs_more, rows);
    for (size_t i = count; i-- > 0;) {
        uint32_t parent = rows[by_cost[i]].parent;
        uint32_t *first = &first_child[parent == NONE ? count : parent];
        next_sibling[by_cost[i]] = *first;
        *first = by_cost[i];
    }
    summary_listing to_visit = {0};
    VECTOR_PUSH(&to_visit, (struct listed_row){first_child[count], 0});
    while (to_visit.count > 0) {
        struct listed_row next = to_visit.items[--to_visit.count];
        if (next.row != NONE) {
            VECTOR_PUSH(listed, next);
            VECTOR_PUSH(&to_visit, (struct listed_row){next_sibling[next.row], next.depth});
            VECTOR_PUSH(&to_visit, (struct listed_row){first_child[next.row], next.depth + 1});
        }
    }
    VECTOR_FREE(&to_visit);
    memory_free(first_child);
    memory_free(next_sibling);
    memory_free(by_cost);
}

static bool is_greater(const void *a, const void *b, const void *context) {
    (void)context;
    return *(const int64_t *)a > *(const int64_t *)b;
}

/* Keeps the `limit` rows that cost most, where a caller costs at least what its callees do. */
static void keep_costliest(const struct summary *summary, summary_listing *listed, size_t limit) {
    size_t count = summary->rows.count;
    int64_t *cost_ns = memory_allocate(count, sizeof *cost_ns);
    VECTOR(int64_t) ranked_ns = {0};
    for (size_t i = count; i-- > 0;) {
        const struct summary_row *row = &summary->rows.items[i];
        cost_ns[i] = cost_ns[i] > row->total_ns ? cost_ns[i] : row->total_ns;
        if (row->parent != NONE && cost_ns[row->parent] < cost_ns[i]) {
            cost_ns[row->parent] = cost_ns[i];
        }
    }
    VECTOR_APPEND(&ranked_ns, cost_ns, count);
    VECTOR_SORT(&ranked_ns, is_greater, NULL);
    int64_t least_ns = ranked_ns.items[limit - 1];
    size_t ties = 0;
    for (size_t i = 0; i < limit; i++) {
        ties += ranked_ns.items[i] == least_ns;
    }
    size_t kept = 0;
    for (size_t i = 0; i < listed->count; i++) {
        int64_t cost = cost_ns[listed->items[i].row];
        if (cost > least_ns || (cost == least_ns && ties > 0)) {
            ties -= cost == least_ns;
            listed->items[kept++] = listed->items[i];
        }
    }
    listed->count = kept;
    VECTOR_FREE(&ranked_ns);
    memory_free(cost_ns);
}

void summary_list(const struct summary *summary, size_t limit, summary_listing *listed) {
    list_rows(summary, listed);
    if (limit > 0 && limit < listed->count) {
        keep_costliest(summary, listed, limit);
    }
}
