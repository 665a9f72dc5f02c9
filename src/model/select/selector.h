/* Applies a selection to events, and remembers its verdict on each name, category and track. */
#ifndef ETCH_MODEL_SELECTOR_H
#define ETCH_MODEL_SELECTOR_H

#include "model/select/selection.h"

enum verdict_bits {
    VERDICT_NAME_ASKED = 1 << 0,
    VERDICT_NAME_MATCHES = 1 << 1,
    VERDICT_NAME_KEPT = 1 << 2, /* it matches, and the command's own test agrees */
    VERDICT_CATEGORY_ASKED = 1 << 3,
    VERDICT_CATEGORY_MATCHES = 1 << 4,
    VERDICT_CATEGORY_LISTED = 1 << 5, /* it matches, and is in the catalog's list */
};

/* It points into itself, so it must not be moved. */
struct selector {
    const struct selection *selection;
    struct catalog *catalog;
    struct time_range window;  /* on the source's clock; all time if the selection has none */
    struct time_ranges ranges; /* the selection's own, or else the window */
    VECTOR(uint8_t) string_verdicts;
    VECTOR(uint8_t) track_verdicts;
};

/* For a window of time, the catalog must know the trace's start and end already. */
void selector_init(struct selector *selector, const struct selection *selection,
                   struct catalog *catalog);
void selector_free(struct selector *selector);

bool selector_has_track(struct selector *selector, track_id track);
/* For a track that the builder makes itself, of events that passed the test of threads. */
void selector_admit_track(struct selector *selector, track_id track);
bool selector_has_counter(struct selector *selector, const struct track *counter, int64_t time_ns);
bool selector_has_name(struct selector *selector, string_id category, string_id name);
/* The part of selector_take_name() for a pair that has not passed before. */
bool selector_take_new_name(struct selector *selector, string_id category, string_id name);

static inline bool selector_has_time(const struct selector *selector, int64_t time_ns) {
    return time_ranges_touch(selector->ranges, time_ns, time_ns);
}

/* Does something that lasts from start_ns to end_ns share time with the selection? */
static inline bool selector_overlaps(const struct selector *selector, int64_t start_ns,
                                     int64_t end_ns) {
    return time_ranges_touch(selector->ranges, start_ns, end_ns > start_ns ? end_ns - 1 : start_ns);
}

/* As selector_has_name(), for an event that is then kept: its category is listed in the catalog. */
static inline bool selector_take_name(struct selector *selector, string_id category,
                                      string_id name) {
    const uint8_t *verdicts = selector->string_verdicts.items;
    size_t known = selector->string_verdicts.count;
    return (name < known && category < known && (verdicts[name] & VERDICT_NAME_KEPT) &&
            (verdicts[category] & VERDICT_CATEGORY_LISTED)) ||
           selector_take_new_name(selector, category, name);
}

#endif
