/* Finds the links of a span, for a writer that puts them on the span's own event. */
#ifndef ETCH_WRITE_VIEWER_SPAN_LINKS_H
#define ETCH_WRITE_VIEWER_SPAN_LINKS_H

#include "model/table/trace.h"

/* One end of one link. */
struct span_link {
    uint32_t span;
    uint32_t link;
    bool is_cause;
};

struct span_links {
    VECTOR(struct span_link) ends; /* by span, then link; a cause before its effect */
    uint8_t *is_linked;            /* a bit for each span; NULL if there are no links */
};

struct span_link_list {
    const struct span_link *items;
    size_t count;
};

void span_links_index(struct span_links *links, const struct trace *trace);
void span_links_free(struct span_links *links);
struct span_link_list span_links_of(const struct span_links *links, uint32_t span);

static inline bool span_has_links(const struct span_links *links, uint32_t span) {
    return links->is_linked && links->is_linked[span / 8] >> span % 8 & 1;
}

/* The span at the link's other end. */
static inline uint32_t span_link_partner(const struct trace *trace, const struct span_link *end) {
    const struct link *link = &trace->links.items[end->link];
    return end->is_cause ? link->to : link->from;
}

#endif
