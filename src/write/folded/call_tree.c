#include "write/folded/call_tree.h"

#include "analyze/explain/track_lookup.h"
#include "model/table/deferral.h"
#include "model/table/span_samples.h"

struct span_paths {
    struct call_tree *tree;
    const struct trace *trace;
    uint32_t *of_span;
    uint32_t *of_sample; /* one more than the path of the deferred span that it lies in, or 0 */
};

/* The samples of one stack within one path of spans. */
struct sample_total {
    uint32_t path; /* a node, or NONE */
    uint32_t frame;
    int64_t weight_ns;
};

struct sample_totals {
    VECTOR(struct sample_total) list;
    struct map index;
    int64_t *sampled_ns; /* by path */
};

static uint32_t enter(struct call_tree *tree, uint32_t parent, string_id name) {
    uint32_t depth = parent == NONE ? 1 : tree->nodes.items[parent].depth + 1;
    if (depth > CALL_TREE_MOST_DEPTH) {
        tree->too_deep_count++;
        return parent;
    }
    uint32_t *place = map_place(&tree->index, parent, name);
    if (*place == MAP_ABSENT) {
        *place = (uint32_t)tree->nodes.count;
        VECTOR_PUSH(&tree->nodes, (struct call_node){parent, depth, name, 0});
    }
    return *place;
}

static void add_time(struct call_tree *tree, uint32_t node, int64_t ns) {
    tree->nodes.items[node].self_ns = add_saturating(tree->nodes.items[node].self_ns, ns);
}

static void add_spans(void *context, uint32_t first, uint32_t end) {
    const struct span_paths *paths = context;
    struct call_tree *tree = paths->tree;
    const struct trace *trace = paths->trace;
    const struct span_columns *spans = &trace->spans;
    uint32_t *path_of_span = paths->of_span;
    for (uint32_t span = first; span < end; span++) {
        if (spans->flags[span] & SPAN_INSTANT ||
            catalog_track(&trace->catalog, spans->track[span])->kind == TRACK_ASYNC) {
            path_of_span[span] = NONE;
            continue;
        }
        uint32_t parent = spans->parent[span] == NONE ? NONE : path_of_span[spans->parent[span]];
        path_of_span[span] = enter(tree, parent, spans->name[span]);
        if (trace_span_is_finished(trace, span)) {
            add_time(tree, path_of_span[span], spans->self_ns[span]);
        }
        if (span >= spans->count) {
            trace_mark_samples_in_span(trace, span, paths->of_sample, path_of_span[span] + 1);
        }
    }
}

static void totals_add(struct sample_totals *totals, uint32_t path,
                       const struct stack_sample *sample) {
    uint32_t *place = map_place(&totals->index, path, sample->frame);
    if (*place == MAP_ABSENT) {
        *place = (uint32_t)totals->list.count;
        VECTOR_PUSH(&totals->list, (struct sample_total){path, sample->frame, 0});
    }
    struct sample_total *total = &totals->list.items[*place];
    total->weight_ns = add_saturating(total->weight_ns, sample->weight_ns);
    if (path != NONE) {
        totals->sampled_ns[path] = add_saturating(totals->sampled_ns[path], sample->weight_ns);
    }
}

static void add_up_samples(struct call_tree *tree, const struct trace *trace,
                           const struct span_paths *paths, struct sample_totals *totals) {
    struct track_lookup lookup;
    track_lookup_init(&lookup, trace);
    for (size_t i = 0; i < trace->stack_samples.count; i++) {
        const struct stack_sample *sample = &trace->stack_samples.items[i];
        uint32_t span =
            track_lookup_main_span(&lookup, sample->thread, sample->time_ns, sample->time_ns + 1);
        bool is_in_deferred = paths->of_sample[i] != 0;
        uint32_t path = span == NONE ? NONE : paths->of_span[span];
        path = is_in_deferred ? paths->of_sample[i] - 1 : path;
        if (sample->frame == NONE || (path == NONE && sample->is_off_cpu)) {
            continue;
        }
        /* A span that never ended has no time of its own for its samples to divide. */
        if (path != NONE && !is_in_deferred && !trace_span_is_finished(trace, span)) {
            add_time(tree, path, sample->weight_ns);
        }
        totals_add(totals, path, sample);
    }
    track_lookup_free(&lookup);
}

static uint32_t enter_stack(struct call_tree *tree, uint32_t node, const struct catalog *catalog,
                            uint32_t innermost) {
    VECTOR(string_id) names = {0};
    for (uint32_t frame = innermost; frame != NONE; frame = catalog->frames.items[frame].caller) {
        VECTOR_PUSH(&names, catalog->frames.items[frame].function);
    }
    while (names.count > 0) {
        node = enter(tree, node, names.items[--names.count]);
    }
    VECTOR_FREE(&names);
    return node;
}

static void add_samples(struct call_tree *tree, const struct trace *trace,
                        const struct span_paths *paths) {
    size_t path_count = tree->nodes.count;
    struct sample_totals totals = {.sampled_ns = memory_allocate(path_count, sizeof(int64_t))};
    add_up_samples(tree, trace, paths, &totals);

    int64_t *span_ns = memory_allocate(path_count, sizeof *span_ns);
    for (size_t path = 0; path < path_count; path++) {
        span_ns[path] = tree->nodes.items[path].self_ns;
    }
    for (size_t i = 0; i < totals.list.count; i++) {
        struct sample_total total = totals.list.items[i];
        if (total.path != NONE && totals.sampled_ns[total.path] > span_ns[total.path]) {
            total.weight_ns = (int64_t)((__int128)total.weight_ns * span_ns[total.path] /
                                        totals.sampled_ns[total.path]);
        }
        if (total.path != NONE) {
            add_time(tree, total.path, -total.weight_ns);
        }
        add_time(tree, enter_stack(tree, total.path, &trace->catalog, total.frame),
                 total.weight_ns);
    }
    memory_free(span_ns);
    memory_free(totals.sampled_ns);
    VECTOR_FREE(&totals.list);
    map_free(&totals.index);
}

void call_tree_build(struct call_tree *tree, const struct trace *trace) {
    struct span_paths paths = {
        .tree = tree,
        .trace = trace,
        .of_span = memory_allocate(trace_row_limit(trace), sizeof(uint32_t)),
        .of_sample = memory_allocate(trace->stack_samples.count, sizeof(uint32_t)),
    };
    VECTOR_RESERVE(&tree->nodes, 1);
    add_spans(&paths, 0, (uint32_t)trace->spans.count);
    trace_visit_deferred(trace, add_spans, &paths);
    if (trace->stack_samples.count > 0) {
        add_samples(tree, trace, &paths);
    }
    memory_free(paths.of_span);
    memory_free(paths.of_sample);
}

void call_tree_free(struct call_tree *tree) {
    VECTOR_FREE(&tree->nodes);
    map_free(&tree->index);
}
