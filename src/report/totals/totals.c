#include "report/totals/totals.h"

#include "gc/intervals.h"
#include "report/totals/counted.h"

/* Spans that only equal the 99th percentile may be legion, and count only if none is longer and
 * they are not the median too. */
static void find_slow_borders(struct totals *totals) {
    totals->name_count = string_count(&totals->catalog->strings);
    int64_t *borders_ns = memory_allocate(totals->name_count, sizeof *borders_ns);
    totals->slow_borders_ns = borders_ns;
    for (size_t name = 0; name < totals->name_count; name++) {
        borders_ns[name] = INT64_MAX;
    }
    for (size_t i = 0; i < totals->summary->rows.count; i++) {
        const struct summary_row *row = &totals->summary->rows.items[i];
        const struct distribution *spread = &row->distribution;
        bool takes_equals = spread->p99_ns == spread->max_ns && spread->p99_ns > spread->p50_ns;
        if (row->count && spread->p99_ns - takes_equals < borders_ns[row->name]) {
            borders_ns[row->name] = spread->p99_ns - takes_equals;
        }
    }
}

/* A process that hangs lives on after its last event, and a window may lie in that time. */
static int64_t last_alive_ns(const struct catalog *catalog) {
    int64_t last_ns = catalog->life.last_ns;
    for (size_t i = 0; i < catalog->processes.count; i++) {
        int64_t own_ns = catalog->processes.items[i].last_alive_ns;
        last_ns = own_ns ? time_max(last_ns, time_min(own_ns, TIME_LIMIT_NS)) : last_ns;
    }
    return last_ns;
}

struct totals totals_create(const struct catalog *catalog, const struct selection *selection,
                            struct summary *summary, const name_vector *tail_names) {
    int64_t length_ns = catalog->life.last_ns - catalog->life.first_ns;
    int64_t alive_ns = last_alive_ns(catalog) - catalog->life.first_ns;
    int64_t from_ns = selection->has_from ? time_min(selection->from_ns, alive_ns) : 0;
    int64_t to_ns = from_ns < length_ns ? length_ns : alive_ns;
    if (selection->has_to) {
        to_ns = time_max(time_min(selection->to_ns, alive_ns), from_ns);
    }
    struct totals totals = {
        .catalog = catalog,
        .from_ns = from_ns,
        .to_ns = to_ns,
        .summary = summary,
        .call_tree = summary_create((struct summary_grouping){.by_caller = true}),
        .table = span_table_create(summary),
        .heat_maps = heat_maps_create(catalog, from_ns, to_ns),
    };
    for (size_t i = 0; i < tail_names->count; i++) {
        heat_maps_add_name(&totals.heat_maps, summary, tail_names->items[i]);
    }
    for (size_t i = 0; i < totals.table.rows.count; i++) {
        const struct summary_row *figures = totals.table.rows.items[i].figures;
        if (figures->count >= HEAT_MAP_LEAST_SPANS) {
            heat_maps_add_name(&totals.heat_maps, summary, figures->name);
        }
    }
    find_slow_borders(&totals);
    return totals;
}

/* A summary reads only the kinds of tracks, so it is lent just those for the length of a call. */
static void lend_tracks(struct summary *summary, const struct catalog *catalog) {
    summary->catalog.tracks.items = catalog ? catalog->tracks.items : NULL;
}

uint32_t totals_open_span(struct totals *totals, const struct span *span, uint32_t caller) {
    struct sink *sink = &totals->call_tree->sink;
    struct span called = *span;
    called.parent = caller;
    lend_tracks(totals->call_tree, totals->catalog);
    uint32_t call = sink->span_open(sink, &called);
    lend_tracks(totals->call_tree, NULL);
    return call;
}

bool totals_close_span(struct totals *totals, const struct span *span, uint32_t call) {
    if (!catalog_before_window(totals->catalog, span->start_ns)) {
        struct span called = *span;
        called.handle = call;
        totals->call_tree->sink.span_close(&totals->call_tree->sink, &called);
    }
    if (!span_is_counted(span, totals->catalog)) {
        return false;
    }
    bool leads_bucket = span_table_add(&totals->table, totals->catalog, span);
    bool leads_cell = heat_maps_add(&totals->heat_maps, span);
    return leads_bucket || leads_cell;
}

static struct summary *summary_of_trace(const struct trace *trace) {
    struct summary *summary = summary_create((struct summary_grouping){0});
    lend_tracks(summary, &trace->catalog);
    for (uint32_t row = 0; row < trace->spans.count; row++) {
        struct span span = span_of_row(trace, row);
        if (!catalog_before_window(&trace->catalog, span.start_ns)) {
            summary->sink.span_close(&summary->sink, &span);
        }
    }
    summary->sink.finish(&summary->sink);
    lend_tracks(summary, NULL);
    return summary;
}

struct totals totals_of_trace(const struct trace *trace, const struct selection *selection,
                              const name_vector *tail_names) {
    struct totals totals =
        totals_create(&trace->catalog, selection, summary_of_trace(trace), tail_names);
    uint32_t *calls = memory_allocate(trace->spans.count, sizeof *calls);
    for (uint32_t row = 0; row < trace->spans.count; row++) {
        struct span span = span_of_row(trace, row);
        uint32_t parent = trace->spans.parent[row];
        calls[row] = totals_open_span(&totals, &span, parent == NONE ? NONE : calls[parent]);
        totals_close_span(&totals, &span, calls[row]);
    }
    memory_free(calls);
    return totals;
}

void totals_find_examples(struct totals *totals, const struct trace *trace) {
    for (uint32_t row = 0; row < trace->spans.count; row++) {
        if (row_is_counted(trace, row)) {
            struct span span = span_of_row(trace, row);
            span_table_offer_example(&totals->table, totals->catalog, &span, row);
            heat_maps_offer_example(&totals->heat_maps, &span, row);
        }
    }
}

void totals_free(struct totals *totals) {
    if (!totals->summary) {
        return;
    }
    memory_free(totals->slow_borders_ns);
    heat_maps_free(&totals->heat_maps);
    span_table_free(&totals->table);
    summary_free(totals->call_tree);
    summary_free(totals->summary);
}
