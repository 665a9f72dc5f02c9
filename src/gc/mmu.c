/* Some worst window starts where a pause starts, or else ends where the life does.
 *
 * A window that starts between pauses loses no paused time by sliding right, and one that starts
 * inside a pause loses none by sliding left. So one window a pause is tried, and since both of its
 * ends only move right, the paused time before each end is kept as it goes. */
#include "gc/mmu.h"

/* Tells the paused time before a moment, for moments that never go back. */
struct pause_meter {
    struct interval_slice pauses;
    size_t next;
    int64_t passed_ns;
};

static int64_t paused_before(struct pause_meter *meter, int64_t time_ns) {
    for (; meter->next < meter->pauses.count; meter->next++) {
        const struct interval *pause = &meter->pauses.items[meter->next];
        if (pause->end_ns > time_ns) {
            return meter->passed_ns + time_max(0, time_ns - pause->start_ns);
        }
        meter->passed_ns += pause->end_ns - pause->start_ns;
    }
    return meter->passed_ns;
}

struct gc_utilisation mmu_for_window(struct interval_slice pauses, struct extent life,
                                     int64_t window_ns) {
    int64_t length_ns = time_min(window_ns, life.last_ns - life.first_ns);
    struct pause_meter opening = {.pauses = pauses};
    struct pause_meter closing = {.pauses = pauses};
    int64_t worst_ns = 0;
    int64_t worst_start_ns = life.first_ns;
    for (size_t i = 0; i < pauses.count; i++) {
        int64_t start_ns = time_min(pauses.items[i].start_ns, life.last_ns - length_ns);
        int64_t paused_ns =
            paused_before(&closing, start_ns + length_ns) - paused_before(&opening, start_ns);
        if (paused_ns > worst_ns) {
            worst_ns = paused_ns;
            worst_start_ns = start_ns;
        }
    }
    return (struct gc_utilisation){
        .window_ns = window_ns,
        .value = (double)(length_ns - worst_ns) / (double)length_ns,
        .worst_start_ns = worst_start_ns,
        .worst_end_ns = worst_start_ns + length_ns,
    };
}
