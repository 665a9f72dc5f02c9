#include "cli/explain/reading.h"

#include "analyze/explain/choose/excerpt_filter.h"
#include "read/load.h"
#include "read/reader.h"

#include <string.h>
#include <sys/stat.h>

enum {
    MAX_SPANS_READ_WHOLE = 5000000,
    MAX_RECEIVER_DEPTH = 16,
    NEGLIGIBLE_WAIT_ONE_IN = 20, /* of a bucket's length, and of the links */
};

static bool is_etch_file(const char *path) {
    struct stat status;
    struct error ignored; /* loading will meet it again */
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return false;
    }
    struct input *input =
        input_file_open(&(struct input_file){.path = path}, &(pipe_copies){0}, &ignored);
    if (!input) {
        return false;
    }
    size_t length;
    const uint8_t *head = input_head(input, &length);
    const struct reader *reader = reader_for(head, length);
    input_close(input);
    return reader && strcmp(reader->format, "etch") == 0;
}

bool reading_can_take_parts(const struct invocation *invocation, size_t path_count) {
    struct path_list list = {0};
    struct error ignored;
    bool can = true;
    for (size_t i = 0; can && i < path_count; i++) {
        can = path_list_add(&list, invocation->operands[i], &ignored);
    }
    bool has_etch = false;
    for (size_t i = 0; can && i < list.paths.count; i++) {
        bool is_etch = is_etch_file(list.paths.items[i]);
        has_etch |= is_etch;
        can = is_etch || list.has_directory;
    }
    path_list_free(&list);
    return can && has_etch;
}

static struct selection window_of(struct selection selection) {
    selection.threads = selection.categories = selection.names = (struct patterns){0};
    return selection;
}

static bool load_under(struct reading *reading, struct invocation *invocation,
                       const struct reading_request *request, struct selection selection,
                       struct sink *sink) {
    struct selection given = invocation->selection;
    invocation->selection = selection;
    bool succeeded = invocation_load(invocation, invocation->operands, request->path_count,
                                     &reading->trace->catalog, sink);
    invocation->selection = given;
    return succeeded;
}

static bool load_whole(struct reading *reading, struct invocation *invocation,
                       const struct reading_request *request) {
    reading_free(reading);
    warnings_free(&invocation->warnings);
    invocation->rereads = false;
    reading->trace = trace_create();
    reading->trace->sink.keeps_overlap = true;
    return load_under(reading, invocation, request, window_of(invocation->selection),
                      &reading->trace->sink);
}

/* `names` may be NULL, for all. */
static bool scan_durations(struct reading *reading, struct invocation *invocation,
                           const struct reading_request *request, struct selection selection,
                           const name_vector *names) {
    duration_scan_free(reading->scan);
    reading->scan = duration_scan_create(&reading->trace->catalog, names, request->choice);
    return load_under(reading, invocation, request, selection, &reading->scan->sink);
}

/* The catalog moves to the new trace, so that the scan's ids stay. The plan loses its outline if
 * that cut a link. */
static bool load_excerpt(struct reading *reading, struct invocation *invocation,
                         const struct reading_request *request, struct excerpt_plan *plan) {
    struct trace *trace = trace_create();
    trace->catalog = reading->trace->catalog;
    reading->trace->catalog = (struct catalog){0};
    trace_free(reading->trace);
    reading->trace = trace;
    reading->scan->catalog = &trace->catalog;

    excerpt_free(&reading->excerpt);
    reading->excerpt = excerpt_draw(reading->scan, *plan);
    struct selection ranges = {
        .ranges = {reading->excerpt.ranges.items, reading->excerpt.ranges.count}};
    struct excerpt_filter *filter = excerpt_filter_create(&reading->excerpt, trace);
    bool succeeded = load_under(reading, invocation, request, ranges, excerpt_filter_sink(filter));
    plan->allows_outline &= !excerpt_filter_cut_links(filter);
    excerpt_filter_free(filter);
    return succeeded;
}

/* Is it a span of a scanned name, or inside one? */
static bool is_in_scanned(const struct reading *reading, uint32_t row) {
    const struct span_columns *spans = &reading->trace->spans;
    for (int up = 0; row != NONE && up <= MAX_RECEIVER_DEPTH; up++, row = spans->parent[row]) {
        if (duration_table_find(&reading->scan->durations, spans->name[row])) {
            return true;
        }
    }
    return false;
}

/* Is it worth reading again, for the links that lead into such spans from before the excerpt? Those
 * that stay on one track seldom wait, but a queue's longest waits are the ones that were cut. */
static bool needs_lookback(const struct reading *reading, int64_t *longest_ns) {
    const struct trace *trace = reading->trace;
    int64_t negligible_ns = (INT64_C(1) << reading->scan->bucket_bits) / NEGLIGIBLE_WAIT_ONE_IN;
    size_t count = 0;
    size_t doubtful_count = 0;
    *longest_ns = 0;
    for (size_t i = 0; i < trace->links.count; i++) {
        const struct link *link = &trace->links.items[i];
        if (is_in_scanned(reading, link->to)) {
            int64_t wait_ns = link->to_ns - link->from_ns;
            *longest_ns = wait_ns > *longest_ns ? wait_ns : *longest_ns;
            count++;
            doubtful_count += wait_ns > negligible_ns ||
                              trace->spans.track[link->from] != trace->spans.track[link->to];
        }
    }
    return doubtful_count > count / NEGLIGIBLE_WAIT_ONE_IN;
}

static void add_fired_names(const struct catalog *catalog, name_vector *names) {
    for (size_t i = 0; i < catalog->firings.count; i++) {
        VECTOR_PUSH(names, catalog->firings.items[i].name);
    }
}

/* The first scan counted every span. This leaves one that has buckets of just those picked. */
static bool scan_picked(struct reading *reading, struct invocation *invocation,
                        const struct reading_request *request, name_vector *names) {
    struct selection picked = invocation->selection;
    bool is_narrowed = picked.threads.count || picked.categories.count || picked.names.count;
    if (!request->name) {
        if (is_narrowed && !scan_durations(reading, invocation, request, picked, NULL)) {
            return false;
        }
        *names = duration_table_worst_tails(&reading->scan->durations, request->choice,
                                            request->max_tails);
        add_fired_names(&reading->trace->catalog, names);
    }
    return (request->name && !is_narrowed) ||
           scan_durations(reading, invocation, request, picked, names);
}

static bool load_sample(struct reading *reading, struct invocation *invocation,
                        const struct reading_request *request, struct excerpt_plan plan) {
    if (!reading->scan->buckets.count && !reading->trace->catalog.firings.count) {
        /* There is nothing to explain, so the trace stays empty. */
        reading->trace->sink.finish(&reading->trace->sink);
        reading->excerpt = excerpt_draw(reading->scan, plan);
        return true;
    }
    /* Only the excerpt itself shows how far back links come from, and whether it cut any. */
    plan.allows_outline = true;
    if (!load_excerpt(reading, invocation, request, &plan)) {
        return false;
    }
    int64_t longest_wait_ns;
    bool looks_back = needs_lookback(reading, &longest_wait_ns);
    if (looks_back) {
        excerpt_plan_look_back(&plan, longest_wait_ns);
    }
    if (request->spans_to_draw) {
        plan.span_budget = plan.most_spans = (double)request->spans_to_draw;
        plan.allows_outline = false;
        excerpt_free(&reading->excerpt);
        reading->excerpt = excerpt_draw(reading->scan, plan);
        return true;
    }
    return (plan.allows_outline && !looks_back) ||
           load_excerpt(reading, invocation, request, &plan);
}

static bool load_in_parts(struct reading *reading, struct invocation *invocation,
                          const struct reading_request *request, name_vector *names) {
    if (!scan_durations(reading, invocation, request, window_of(invocation->selection),
                        request->name ? names : NULL)) {
        return false;
    }
    if (reading->scan->span_count <= MAX_SPANS_READ_WHOLE) {
        return load_whole(reading, invocation, request);
    }
    invocation->rereads = true;
    struct excerpt_plan plan = excerpt_plan_create(reading->scan);
    bool succeeded = scan_picked(reading, invocation, request, names) &&
                     load_sample(reading, invocation, request, plan);
    VECTOR_FREE(&plan.starts);
    return succeeded;
}

bool reading_load(struct reading *reading, struct invocation *invocation,
                  const struct reading_request *request) {
    *reading = (struct reading){0};
    if (request->is_exact || !reading_can_take_parts(invocation, request->path_count)) {
        return load_whole(reading, invocation, request);
    }
    warnings_free(&invocation->warnings);
    invocation->rereads = false;
    reading->trace = trace_create();
    name_vector names = {0};
    if (request->name) {
        VECTOR_PUSH(&names, string_intern_text(&reading->trace->catalog.strings, request->name));
    }
    bool succeeded = load_in_parts(reading, invocation, request, &names);
    VECTOR_FREE(&names);
    return succeeded;
}

void reading_free(struct reading *reading) {
    excerpt_free(&reading->excerpt);
    duration_scan_free(reading->scan);
    trace_free(reading->trace);
    *reading = (struct reading){0};
}
