/* What the page says of all spans, drawn or not: statistics, the tree of callers and the heat maps.
 * They are added up a span at a time, from a trace that is held or from one that is being thinned.
 */
#ifndef ETCH_REPORT_TOTALS_TOTALS_H
#define ETCH_REPORT_TOTALS_TOTALS_H

#include "analyze/explain/choose/division.h"
#include "model/select/selection.h"
#include "report/totals/heat_map.h"
#include "report/totals/span_table.h"

struct totals {
    const struct catalog *catalog;
    int64_t from_ns; /* the selected stretch, counted from the trace's start */
    int64_t to_ns;
    struct summary *summary; /* the ids of these two are the catalog's; their own stay empty */
    struct summary *call_tree;
    struct span_table table;
    struct heat_maps heat_maps;
    int64_t *slow_borders_ns; /* by name: what its slow spans exceed */
    size_t name_count;
};

/* Takes over the summary. `tail_names` are the first to get heat maps. */
struct totals totals_create(const struct catalog *catalog, const struct selection *selection,
                            struct summary *summary, const name_vector *tail_names);
/* The same, with all of a trace's spans added. */
struct totals totals_of_trace(const struct trace *trace, const struct selection *selection,
                              const name_vector *tail_names);
void totals_free(struct totals *totals);

/* Returns the span's call, which its children take as their `caller`. A root's caller is NONE. */
uint32_t totals_open_span(struct totals *totals, const struct span *span, uint32_t caller);
/* Returns whether the span is the longest so far of its histogram's bucket or heat map's cell. */
bool totals_close_span(struct totals *totals, const struct span *span, uint32_t call);
/* Finds the rows of those that stayed the longest. */
void totals_find_examples(struct totals *totals, const struct trace *trace);

/* Is it among the slowest 1% of its name? */
static inline bool totals_is_slow(const struct totals *totals, string_id name,
                                  int64_t duration_ns) {
    return name < totals->name_count && duration_ns > totals->slow_borders_ns[name];
}

#endif
