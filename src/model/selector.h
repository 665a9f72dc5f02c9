/* Applies a selection to events, and remembers its verdict on each name, category and track. */
#ifndef ETCH_MODEL_SELECTOR_H
#define ETCH_MODEL_SELECTOR_H

#include "model/selection.h"

enum verdict_bits {
    VERDICT_NAME_ASKED = 1 << 0,
    VERDICT_NAME_MATCHES = 1 << 1,
    VERDICT_NAME_KEPT = 1 << 2, /* it matches, and the command's own test agrees */
    VERDICT_CATEGORY_ASKED = 1 << 3,
    VERDICT_CATEGORY_SELECTED = 1 << 4, /* and so it is in the catalog's list */
};

struct selector {
    const struct selection *selection;
    struct catalog *catalog;
    int64_t from_ns; /* on the source's clock */
    int64_t to_ns;
    VECTOR(uint8_t) string_verdicts;
    VECTOR(uint8_t) track_verdicts;
};

/* For a window of time, the catalog must know the trace's start already. */
void selector_init(struct selector *selector, const struct selection *selection,
                   struct catalog *catalog);
void selector_free(struct selector *selector);

bool selector_has_track(struct selector *selector, track_id track);
/* For a track that the builder makes itself, of events that passed the test of threads. */
void selector_admit_track(struct selector *selector, track_id track);
bool selector_has_counter(struct selector *selector, const struct track *counter, int64_t time_ns);
bool selector_judge(struct selector *selector, string_id category, string_id name);

static inline bool selector_has_time(const struct selector *selector, int64_t time_ns) {
    return time_ns >= selector->from_ns && time_ns < selector->to_ns;
}

/* Everything but the track. The category of an event that passes is listed in the catalog. */
static inline bool selector_has_event(struct selector *selector, string_id category, string_id name,
                                      int64_t time_ns) {
    if (!selector_has_time(selector, time_ns)) {
        return false;
    }
    const uint8_t *verdicts = selector->string_verdicts.items;
    size_t known = selector->string_verdicts.count;
    return (name < known && category < known && (verdicts[name] & VERDICT_NAME_KEPT) &&
            (verdicts[category] & VERDICT_CATEGORY_SELECTED)) ||
           selector_judge(selector, category, name);
}

#endif
