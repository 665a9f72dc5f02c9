#include "analyze/summary.h"

#include "model/types/args.h"

/* `track` may be NONE for a thread's span, unless rows are by thread. */
static uint32_t find_row(struct summary *summary, string_id name, string_id category,
                         track_id track, uint32_t parent, string_id value) {
    bool is_async = !summary->is_fork && track != NONE &&
                    catalog_track(&summary->catalog, track)->kind == TRACK_ASYNC;
    track_id thread = summary->grouping.by_thread && !is_async ? track : NONE;
    uint64_t group = map_pair(parent, thread);
    if (summary->grouping.by_arg) {
        /* Three parts do not fit in a word, so they are numbered. */
        uint32_t *number = map_place(&summary->group_index, group, value);
        if (*number == MAP_ABSENT) {
            *number = (uint32_t)summary->group_index.count;
        }
        group = *number;
    }
    uint64_t names = map_pair(name, category << 1 | is_async);
    uint32_t *place = map_place(&summary->row_index, names, group);
    if (*place == MAP_ABSENT) {
        *place = (uint32_t)summary->rows.count;
        struct summary_row row = {
            .name = name,
            .category = category,
            .is_async = is_async,
            .parent = parent,
            .thread = thread,
            .value = value,
            .cpu_ns = UNKNOWN,
        };
        VECTOR_PUSH(&summary->rows, row);
    }
    return *place;
}

/* Nearly always, a name's row is the one that it had last time. */
static inline uint32_t find_row_of_name(struct summary *summary, track_id track, string_id category,
                                        string_id name) {
    VECTOR_EXTEND(&summary->latest_rows, (size_t)name + 1);
    struct latest_row *latest = &summary->latest_rows.items[name];
    if (!latest->is_known || latest->track != track || latest->category != category) {
        *latest = (struct latest_row){
            true, track, category, find_row(summary, name, category, track, NONE, STRING_ABSENT)};
    }
    return latest->row;
}

/* Under by_caller, a span's handle is the row of its path. */
static uint32_t open_span(struct sink *sink, const struct span *span) {
    if (span->flags & SPAN_INSTANT) {
        return NONE;
    }
    return find_row((struct summary *)sink, span->name, span->category, span->track, span->parent,
                    STRING_ABSENT);
}

static __attribute__((noinline)) string_id value_of(struct summary *summary,
                                                    const struct span *span) {
    struct string_pool *strings = &summary->catalog.strings;
    const struct arg *arg = args_find_path(span->args, strings, summary->grouping.by_arg);
    if (!arg) {
        return STRING_ABSENT;
    }
    summary->scratch.count = 0;
    arg_describe(arg, strings, &summary->scratch);
    return string_intern(strings, summary->scratch.items, summary->scratch.count);
}

static void close_span(struct sink *sink, const struct span *span) {
    if (span->flags & SPAN_INSTANT) {
        return;
    }
    struct summary *summary = (struct summary *)sink;
    uint32_t index = span->handle;
    if (summary->grouping.by_arg) {
        index = find_row(summary, span->name, span->category, span->track, span->parent,
                         value_of(summary, span));
    } else if (index == NONE) {
        index = find_row_of_name(summary, span->track, span->category, span->name);
    }
    struct summary_row *row = &summary->rows.items[index];
    if (span->duration_ns == UNKNOWN) {
        row->incomplete++;
        return;
    }
    row->count++;
    row->total_ns = add_saturating(row->total_ns, span->duration_ns);
    row->self_ns = add_saturating(row->self_ns, span->self_ns);
    if (span->cpu_ns != UNKNOWN) {
        row->cpu_ns = add_saturating(row->cpu_ns == UNKNOWN ? 0 : row->cpu_ns, span->cpu_ns);
    }
    durations_add(&row->durations, span->duration_ns);
}

/* A row is looked up only when the name changes. */
static void add_plain_spans(struct sink *sink, track_id thread, const struct plain_span *spans,
                            size_t count) {
    struct summary *summary = (struct summary *)sink;
    for (const struct plain_span *span = spans, *end = spans + count; span < end;) {
        const struct plain_span *first = span;
        uint32_t index = find_row_of_name(summary, thread, span->category, span->name);
        struct summary_row *row = &summary->rows.items[index];
        int64_t total_ns = 0;
        int64_t self_ns = 0;
        for (; span < end && span->name == first->name && span->category == first->category;
             span++) {
            total_ns = add_saturating(total_ns, span->duration_ns);
            self_ns = add_saturating(self_ns, span->self_ns);
            durations_add(&row->durations, span->duration_ns);
        }
        row->count += (uint64_t)(span - first);
        row->total_ns = add_saturating(row->total_ns, total_ns);
        row->self_ns = add_saturating(row->self_ns, self_ns);
    }
}

static void finish(struct sink *sink) {
    struct summary *summary = (struct summary *)sink;
    for (size_t i = 0; i < summary->rows.count; i++) {
        struct summary_row *row = &summary->rows.items[i];
        row->distribution = durations_distribution(&row->durations);
    }
}

static struct sink *fork_summary(struct sink *sink) {
    struct summary *fork = summary_create(((struct summary *)sink)->grouping);
    fork->is_fork = true;
    return &fork->sink;
}

static void add_row(struct summary_row *row, const struct summary_row *other) {
    row->count += other->count;
    row->total_ns = add_saturating(row->total_ns, other->total_ns);
    row->self_ns = add_saturating(row->self_ns, other->self_ns);
    if (other->cpu_ns != UNKNOWN) {
        row->cpu_ns = add_saturating(row->cpu_ns == UNKNOWN ? 0 : row->cpu_ns, other->cpu_ns);
    }
    durations_merge(&row->durations, &other->durations);
}

static void join_summary(struct sink *sink, struct sink *fork_sink) {
    struct summary *summary = (struct summary *)sink;
    struct summary *fork = (struct summary *)fork_sink;
    for (size_t i = 0; i < fork->rows.count; i++) {
        const struct summary_row *other = &fork->rows.items[i];
        uint32_t row =
            find_row(summary, other->name, other->category, other->thread, NONE, STRING_ABSENT);
        add_row(&summary->rows.items[row], other);
    }
    summary_free(fork);
}

struct summary *summary_create(struct summary_grouping grouping) {
    struct summary *summary = memory_allocate(1, sizeof *summary);
    summary->grouping = grouping;
    summary->sink = (struct sink){
        .wants_args = grouping.by_arg != NULL,
        .span_open = grouping.by_caller ? open_span : NULL,
        .span_close = close_span,
        .finish = finish,
    };
    if (!grouping.by_caller && !grouping.by_arg) {
        summary->sink.plain_spans = add_plain_spans;
        summary->sink.fork = fork_summary;
        summary->sink.join = join_summary;
    }
    return summary;
}

void summary_free(struct summary *summary) {
    for (size_t i = 0; i < summary->rows.count; i++) {
        durations_free(&summary->rows.items[i].durations);
    }
    VECTOR_FREE(&summary->rows);
    VECTOR_FREE(&summary->latest_rows);
    map_free(&summary->row_index);
    map_free(&summary->group_index);
    text_free(&summary->scratch);
    catalog_free(&summary->catalog);
    memory_free(summary);
}
