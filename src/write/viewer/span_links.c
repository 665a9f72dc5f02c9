/* Most spans have no link, and one bit says so. The rest are found by a binary search. */
#include "write/viewer/span_links.h"

#include "base/bisect.h"
#include "base/sort.h"
#include "model/table/deferral.h"

static void add_end(struct span_links *links, struct span_link end) {
    VECTOR_PUSH(&links->ends, end);
    links->is_linked[end.span / 8] |= (uint8_t)(1U << end.span % 8);
}

static bool has_lower_span(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct span_link *)a)->span < ((const struct span_link *)b)->span;
}

void span_links_index(struct span_links *links, const struct trace *trace) {
    *links = (struct span_links){0};
    if (trace->links.count == 0) {
        return;
    }
    links->is_linked = memory_allocate(trace_row_limit(trace) / 8 + 1, 1);
    for (uint32_t i = 0; i < trace->links.count; i++) {
        add_end(links, (struct span_link){trace->links.items[i].from, i, .is_cause = true});
        add_end(links, (struct span_link){trace->links.items[i].to, i, .is_cause = false});
    }
    VECTOR_SORT(&links->ends, has_lower_span, NULL);
}

void span_links_free(struct span_links *links) {
    VECTOR_FREE(&links->ends);
    memory_free(links->is_linked);
}

struct span_link_list span_links_of(const struct span_links *links, uint32_t span) {
    if (!span_has_links(links, span)) {
        return (struct span_link_list){0};
    }
    const struct span_link *ends = links->ends.items;
    size_t first = PARTITION_POINT(i, 0, links->ends.count, ends[i].span < span);
    size_t count = 0;
    while (first + count < links->ends.count && ends[first + count].span == span) {
        count++;
    }
    return (struct span_link_list){ends + first, count};
}
