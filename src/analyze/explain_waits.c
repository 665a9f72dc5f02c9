/* The wait between the two ends of links, for slow spans and for typical ones.
 *
 * A link counts if either end lies in an explained span: the queue that the span sat in before it
 * began, and the queues that it handed work to. */
#include "analyze/explain_parts.h"

#include "base/sort.h"

#include <math.h>

/* For each row, the role of the nearest explained span that it is, or lies in. */
static uint8_t *inherit_roles(const struct subjects *subjects) {
    const struct span_columns *spans = &subjects->trace->spans;
    uint8_t *roles = memory_allocate(spans->count, sizeof *roles);
    for (uint32_t row = 0; row < spans->count; row++) {
        bool inherits = subjects->roles[row] == ROLE_NONE && spans->parent[row] != NONE;
        roles[row] = inherits ? roles[spans->parent[row]] : subjects->roles[row];
    }
    return roles;
}

/* Summed over the links, so that a queue which every slow span sat in outranks one stray link. */
static double extra_wait_ns(const struct link_wait *wait) {
    if (!wait->slow_count) {
        return -INFINITY;
    }
    double typical_ns = wait->typical_count ? wait->typical_ns : 0;
    return (wait->slow_ns - typical_ns) * (double)wait->slow_count;
}

static bool wait_before(const void *a, const void *b, const void *context) {
    (void)context;
    return extra_wait_ns(a) > extra_wait_ns(b);
}

void explain_waits(const struct subjects *subjects, struct explanation *explanation) {
    const struct trace *trace = subjects->trace;
    if (!trace->links.count) {
        return;
    }
    uint8_t *roles = inherit_roles(subjects);
    struct map wait_index = {0};
    for (size_t i = 0; i < trace->links.count; i++) {
        const struct link *link = &trace->links.items[i];
        enum role role = roles[link->to] != ROLE_NONE ? roles[link->to] : roles[link->from];
        if (role == ROLE_NONE) {
            continue;
        }
        string_id from = trace->spans.name[link->from];
        string_id to = trace->spans.name[link->to];
        uint32_t *index = map_place(&wait_index, from, to);
        if (*index == MAP_ABSENT) {
            *index = (uint32_t)explanation->waits.count;
            VECTOR_PUSH(&explanation->waits,
                        (struct link_wait){.from = catalog_text(&trace->catalog, from),
                                           .to = catalog_text(&trace->catalog, to)});
        }
        struct link_wait *wait = &explanation->waits.items[*index];
        double wait_ns = fmax((double)(link->to_ns - link->from_ns), 0);
        if (role == ROLE_SLOW) {
            wait->slow_count++;
            wait->slow_ns += wait_ns;
        } else {
            wait->typical_count++;
            wait->typical_ns += wait_ns;
        }
    }
    map_free(&wait_index);
    memory_free(roles);

    for (size_t i = 0; i < explanation->waits.count; i++) {
        struct link_wait *wait = &explanation->waits.items[i];
        wait->slow_ns = wait->slow_count ? wait->slow_ns / (double)wait->slow_count : NAN;
        wait->typical_ns =
            wait->typical_count ? wait->typical_ns / (double)wait->typical_count : NAN;
    }
    VECTOR_SORT(&explanation->waits, wait_before, NULL);
}
