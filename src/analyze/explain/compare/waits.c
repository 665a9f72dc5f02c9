#include "analyze/explain/compare/waits.h"

#include "base/sort.h"

#include <math.h>

/* The weights of one row's links, which its sums are divided by. */
struct wait_weights {
    double slow;
    double typical;
};

int64_t link_sent_ns(const struct trace *trace, const struct link *link) {
    int64_t start_ns = trace->spans.start_ns[link->from];
    int64_t duration_ns = trace->spans.duration_ns[link->from];
    if (link->from_ns != start_ns || duration_ns == UNKNOWN) {
        return link->from_ns;
    }
    return time_min(start_ns + duration_ns, link->to_ns);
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

static void add_wait(struct link_wait *wait, struct wait_weights *weights, bool is_slow,
                     double weight, int64_t wait_ns) {
    if (is_slow) {
        wait->slow_count++;
        wait->slow_ns += weight * (double)wait_ns;
        weights->slow += weight;
    } else {
        wait->typical_count++;
        wait->typical_ns += weight * (double)wait_ns;
        weights->typical += weight;
    }
}

void waits_explain(const struct subjects *subjects, struct explanation *explanation) {
    const struct trace *trace = subjects->trace;
    struct map wait_index = {0};
    VECTOR(struct wait_weights) weights = {0};
    VECTOR_RESERVE(&weights, 1);
    for (size_t i = 0; i < trace->links.count; i++) {
        const struct link *link = &trace->links.items[i];
        uint32_t owner =
            subjects->owners[subjects->owners[link->to] != NONE ? link->to : link->from];
        if (owner == NONE) {
            continue;
        }
        const struct subject *subject = &subjects->list.items[owner];
        double weight = subjects_link_weight(subjects, subject, link);
        if (weight == 0) {
            continue;
        }
        string_id from = trace->spans.name[link->from];
        string_id to = trace->spans.name[link->to];
        uint32_t *index = map_place(&wait_index, from, to);
        if (*index == MAP_ABSENT) {
            *index = (uint32_t)explanation->waits.count;
            VECTOR_PUSH(&weights, (struct wait_weights){0});
            VECTOR_PUSH(&explanation->waits,
                        (struct link_wait){.from = catalog_text(&trace->catalog, from),
                                           .to = catalog_text(&trace->catalog, to)});
        }
        add_wait(&explanation->waits.items[*index], &weights.items[*index], subject->is_slow,
                 weight, link->to_ns - link_sent_ns(trace, link));
    }
    for (size_t i = 0; i < weights.count; i++) {
        struct link_wait *wait = &explanation->waits.items[i];
        wait->slow_share = weights.items[i].slow;
        wait->slow_ns = wait->slow_count ? wait->slow_ns / weights.items[i].slow : NAN;
        wait->typical_ns = wait->typical_count ? wait->typical_ns / weights.items[i].typical : NAN;
    }
    map_free(&wait_index);
    VECTOR_FREE(&weights);
    VECTOR_SORT(&explanation->waits, wait_before, NULL);
}
