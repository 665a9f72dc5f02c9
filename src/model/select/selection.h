/* Which events a command wants. A zeroed selection wants them all. */
#ifndef ETCH_MODEL_SELECTION_H
#define ETCH_MODEL_SELECTION_H

#include "model/types/catalog.h"
#include "model/types/time_ranges.h"

/* Exact texts, or globs with * and ?. An empty list matches everything. */
struct patterns {
    const char *const *items;
    size_t count;
};

struct selection {
    struct patterns threads;    /* a tid or a name; each may be a comma list */
    struct patterns categories; /* each may be a comma list; a leading - excludes */
    struct patterns names;
    /* A command's own test of names, asked once a name. It does not apply to counters. */
    bool (*keeps_name)(const char *name);

    /* The window: from_ns <= start < to_ns, counted from the trace's start. */
    bool has_from;
    bool has_to;
    int64_t from_ns;
    int64_t to_ns;
    /* In place of from_ns, the window starts this long before the trace's end. */
    bool has_last;
    int64_t last_ns;

    /* In place of a window: several, on the source's clock. Links are kept whatever their time. */
    struct time_ranges ranges;
};

/* The trace's start and the threads' names may come last, so these selections need two passes. */
bool selection_needs_first_pass(const struct selection *selection);
bool selection_has_window(const struct selection *selection);
bool selection_is_everything(const struct selection *selection);

/* The window's edges on the source's clock, for a trace that starts at `start_ns`. */
int64_t selection_from_ns(const struct selection *selection, int64_t start_ns);
int64_t selection_to_ns(const struct selection *selection, int64_t start_ns);
/* The window on the source's clock, for a trace that lasts through `life`. */
struct time_range selection_window(const struct selection *selection, struct extent life);
/* The same for a trace that has been read. One that is still being written lasts until now. */
struct time_range selection_window_of(const struct selection *selection,
                                      const struct catalog *catalog);

bool selection_has_name(const struct selection *selection, const char *name);
bool selection_has_category(const struct selection *selection, const char *category);
bool selection_has_track(const struct selection *selection, const struct catalog *catalog,
                         track_id track);

#endif
