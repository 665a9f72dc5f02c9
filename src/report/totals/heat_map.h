/* Latency over time: the finished spans of one name, counted in a grid by start and duration.
 *
 * Each cell also has its spans' time by cause, as explain charges it. So the page can explain any
 * set of cells against the rest by adding up, even where the timeline has merged their spans. */
#ifndef ETCH_REPORT_TOTALS_HEAT_MAP_H
#define ETCH_REPORT_TOTALS_HEAT_MAP_H

#include "analyze/explain.h"
#include "analyze/summary.h"
#include "report/totals/example.h"

enum {
    HEAT_MAP_LEAST_SPANS = 10,
};

struct heat_charge {
    uint32_t cause; /* in the map's list */
    double ns;
};

struct heat_cell {
    uint64_t count;
    int64_t total_ns;
    struct example longest; /* the timeline keeps it */

    uint64_t left_count; /* these two serve while charging */
    uint64_t taken_count;
    int64_t charged_ns; /* less than total_ns if only a sample of its spans was charged */
    VECTOR(struct heat_charge) charges;
};

struct heat_cause {
    const char *kind;
    string_id label; /* in heat_maps.labels */
};

struct heat_map {
    string_id name;
    uint64_t count;
    VECTOR(int64_t) bounds_ns; /* row i has durations from bound i up to, but not, bound i + 1 */
    struct heat_cell *cells;   /* row after row */
    VECTOR(struct heat_cause) causes;
    bool is_sampled;
};

struct heat_maps {
    const struct catalog *catalog;
    int64_t trace_start_ns;
    VECTOR(struct heat_map) maps; /* the worst tails first, and then the largest totals */
    int64_t first_ns;             /* where column 0 begins, counted from the trace's start */
    int64_t column_ns;
    size_t column_count;
    VECTOR(uint32_t) map_of_name; /* one more than its index, or 0 */
    struct string_pool labels;
};

/* It has no maps yet. The two times are counted from the trace's start. */
struct heat_maps heat_maps_create(const struct catalog *catalog, int64_t from_ns, int64_t to_ns);
/* Gives the name a map, if there is room. As in an explanation, a name stands for its spans of
 * every category. */
void heat_maps_add_name(struct heat_maps *maps, const struct summary *summary, string_id name);
/* These take spans that are counted. The first says whether one is its cell's longest so far. */
bool heat_maps_add(struct heat_maps *maps, const struct span *span);
void heat_maps_offer_example(struct heat_maps *maps, const struct span *span, uint32_t row);
/* Drops the last maps, if the page has no room for all the cells that were filled. */
void heat_maps_drop_excess(struct heat_maps *maps);
/* Fills in the causes, from the spans that lie in the ranges of which the trace has everything. */
void heat_maps_charge(struct heat_maps *maps, const struct trace *trace,
                      struct time_ranges whole_ranges, struct explainer *explainer);
void heat_maps_free(struct heat_maps *maps);

static inline size_t heat_map_cell_count(const struct heat_maps *maps, const struct heat_map *map) {
    return (map->bounds_ns.count - 1) * maps->column_count;
}

/* NULL if the name has none. */
struct heat_map *heat_maps_find(const struct heat_maps *maps, string_id name);
struct heat_cell *heat_map_cell(const struct heat_maps *maps, const struct heat_map *map,
                                const struct span *span);

#endif
