/* Some worst window starts where an interval starts, or else ends where the life does.
 *
 * A window that starts between intervals loses no taken time by sliding right, and one that starts
 * inside one loses none by sliding left. So one window an interval is tried, and since both of its
 * ends only move right, the taken time before each end is kept as it goes. Where intervals are only
 * partly taken, the worst window may instead end where one ends, so those are tried too. */
#include "gc/measure/mmu.h"

/* Tells the taken time before a moment, for moments that never go back. */
struct meter {
    struct interval_slice taken;
    size_t next;
    int64_t passed_ns;
};

struct search {
    struct interval_slice taken;
    struct extent life;
    int64_t length_ns;
    int64_t worst_ns;
    int64_t worst_start_ns;
    bool has_partial_interval;
};

static inline int64_t taken_before(struct meter *meter, int64_t time_ns) {
    for (; meter->next < meter->taken.count; meter->next++) {
        const struct interval *interval = &meter->taken.items[meter->next];
        if (interval->end_ns > time_ns) {
            return meter->passed_ns +
                   mmu_taken_ns(interval, time_max(0, time_ns - interval->start_ns));
        }
        meter->passed_ns += mmu_taken_ns(interval, interval->end_ns - interval->start_ns);
    }
    return meter->passed_ns;
}

static void try_windows(struct search *search, bool aligns_ends) {
    struct meter opening = {.taken = search->taken};
    struct meter closing = {.taken = search->taken};
    int64_t length_ns = search->length_ns;
    for (size_t i = 0; i < search->taken.count && search->worst_ns < length_ns; i++) {
        const struct interval *interval = &search->taken.items[i];
        int64_t start_ns =
            aligns_ends ? time_max(interval->end_ns, search->life.first_ns + length_ns) - length_ns
                        : time_min(interval->start_ns, search->life.last_ns - length_ns);
        int64_t taken_ns =
            taken_before(&closing, start_ns + length_ns) - taken_before(&opening, start_ns);
        if (taken_ns > search->worst_ns) {
            search->worst_ns = taken_ns;
            search->worst_start_ns = start_ns;
        }
        search->has_partial_interval |= interval->tag != 0;
    }
}

struct gc_utilisation mmu_for_window(struct interval_slice taken, struct extent life,
                                     int64_t window_ns) {
    struct search search = {
        .taken = taken,
        .life = life,
        .length_ns = time_min(window_ns, life.last_ns - life.first_ns),
        .worst_start_ns = life.first_ns,
    };
    try_windows(&search, false);
    if (search.has_partial_interval) {
        try_windows(&search, true);
    }
    return (struct gc_utilisation){
        .window_ns = window_ns,
        .value = (double)(search.length_ns - search.worst_ns) / (double)search.length_ns,
        .worst_start_ns = search.worst_start_ns,
        .worst_end_ns = search.worst_start_ns + search.length_ns,
    };
}
