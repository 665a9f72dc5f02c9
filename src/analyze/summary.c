#include "analyze/summary.h"

#include "model/args.h"

static uint32_t find_row(struct summary *summary, const struct span *span, uint32_t parent,
                         string_id value) {
    bool is_async = catalog_track(&summary->catalog, span->track)->kind == TRACK_ASYNC;
    track_id thread = summary->grouping.by_thread && !is_async ? span->track : NONE;
    uint64_t group = map_pair(parent, thread);
    if (summary->grouping.by_arg) {
        /* Three parts do not fit in a word, so they are numbered. */
        uint32_t *number = map_place(&summary->group_index, group, value);
        if (*number == MAP_ABSENT) {
            *number = (uint32_t)summary->group_index.count;
        }
        group = *number;
    }
    uint64_t names = map_pair(span->name, span->category << 1 | is_async);
    uint32_t *place = map_place(&summary->row_index, names, group);
    if (*place == MAP_ABSENT) {
        *place = (uint32_t)summary->rows.count;
        struct summary_row row = {
            .name = span->name,
            .category = span->category,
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
static uint32_t find_row_of_name(struct summary *summary, const struct span *span) {
    VECTOR_EXTEND(&summary->latest_rows, (size_t)span->name + 1);
    struct latest_row *latest = &summary->latest_rows.items[span->name];
    if (!latest->is_known || latest->track != span->track || latest->category != span->category) {
        *latest = (struct latest_row){true, span->track, span->category,
                                      find_row(summary, span, NONE, STRING_ABSENT)};
    }
    return latest->row;
}

/* Under by_caller, a span's handle is the row of its path. */
static uint32_t open_span(struct sink *sink, const struct span *span) {
    if (span->flags & SPAN_INSTANT) {
        return NONE;
    }
    return find_row((struct summary *)sink, span, span->parent, STRING_ABSENT);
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
        index = find_row(summary, span, span->parent, value_of(summary, span));
    } else if (index == NONE) {
        index = find_row_of_name(summary, span);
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

static void finish(struct sink *sink) {
    struct summary *summary = (struct summary *)sink;
    for (size_t i = 0; i < summary->rows.count; i++) {
        struct summary_row *row = &summary->rows.items[i];
        row->distribution = durations_distribution(&row->durations);
    }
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
