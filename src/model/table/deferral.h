/* Lets a writer, or diff, go through a trace that is too large to hold, at the cost of reading it
 * twice.
 *
 * Once the columns are large, they leave out the spans that a writer can take by themselves, in any
 * order with the others. A second pass then hands those over, a subtree at a time. A deferred span
 *
 *   - is finished, has no links and no CPU time, and has only deferred descendants;
 *   - starts later than its parent, and later than any earlier span that was kept ends;
 *   - if it takes no time, shares that time with no later event.
 *
 * So times alone tell where it belongs. A track's first span is always kept, and so is the one that
 * follows an incomplete span. */
#ifndef ETCH_MODEL_TABLE_DEFERRAL_H
#define ETCH_MODEL_TABLE_DEFERRAL_H

#include "model/table/trace.h"

enum {
    DEFERRAL_MOST_ROWS = 4096, /* in one subtree */
    DEFERRAL_MOST_DEPTH = 256,
};

/* Reads the same inputs into the same catalog, under the same selection. */
typedef bool deferral_reader(void *context, struct sink *sink);

struct deferral_rules {
    size_t least_rows; /* so many first spans are kept */
    /* For a writer that finishes one track before it begins the next: the visits of each track then
     * follow each other, and all are of one process. */
    bool keeps_tracks_apart;
    bool (*keeps_name)(const char *name); /* optional; spans of such names are never deferred */
};

/* For an empty trace. Free the result after the last visit. */
struct deferral *deferral_create(struct trace *trace, struct deferral_rules rules,
                                 deferral_reader *read, void *context);
/* False if a second pass failed, or did not meet the spans that the first had. */
bool deferral_free(struct deferral *deferral);

/* The rows from `first` up to `end` are one span and its descendants, in order of start. They lie
 * past spans.count, and last only during the call. */
typedef void deferred_visitor(void *context, uint32_t first, uint32_t end);

/* Visits each track's subtrees in order of time. It does nothing if no span was deferred. The
 * catalog's lists are filled again meanwhile, so the visitor may use only strings and tracks. */
void trace_visit_deferred(const struct trace *trace, deferred_visitor *visit, void *context);
bool trace_has_deferred(const struct trace *trace);
bool trace_track_has_deferred(const struct trace *trace, track_id track);

/* The length of an array with a place for each row, those of a visit included. */
static inline size_t trace_row_limit(const struct trace *trace) {
    return trace->spans.count + (trace->deferral ? DEFERRAL_MOST_ROWS : 0);
}

#endif
