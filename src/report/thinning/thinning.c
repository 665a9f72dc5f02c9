/* A span's fate is known only when it closes, so it waits on its track's stack until then. Keeping
 * a span gives rows to all that are open around it, outermost first, and they are kept too. A span
 * that is not kept waits a little longer, in case one around it turns out to be slow.
 *
 * A handle is a span's number in the order of opening. */
#include "report/thinning/thinning.h"

#include "report/thinning/criteria.h"

#include <string.h>

enum {
    BLOCKS_AT_EACH_DEPTH = 1 << 18, /* of all tracks together */
    MAX_RECENT_OF_TRACK = 1024,
    MAX_RECENT_IN_ALL = 1 << 18,
    MAX_RESTORED = 1 << 20,
    IDLE_CAPACITY =
        32, /* a track with no open span holds room for no more recent spans than this */
};

struct open_span {
    uint32_t handle;
    uint32_t parent; /* its place on the stack, or NONE; needed only until it is kept */
    uint32_t row;    /* NONE until it is kept */
    uint32_t call;   /* its handle in the call tree */
    string_id name;
    string_id category;
    uint32_t depth;
    int64_t start_ns;
};

struct recent_span {
    struct span span; /* its values are in the track's list */
    size_t first_arg;
    uint32_t row; /* or NONE */
};

struct track_state {
    VECTOR(struct open_span) stack;
    size_t kept_count; /* the lowest so many of the stack have rows */
    bool has_kept;
    VECTOR(struct recent_span) recent; /* in the order of closing, and in no block yet */
    VECTOR(struct arg) recent_args;
};

struct thinning_pass {
    struct criteria criteria;
    uint32_t opened_count;
    VECTOR(struct track_state) tracks;
    size_t recent_count;
    size_t restored_count;
    VECTOR(const struct recent_span *) ancestors; /* scratch */
    struct map linked_rows;                       /* by handle */
};

static struct sink *trace_sink(struct sink *sink) {
    return &((struct thinning *)sink)->trace->sink;
}

static uint32_t find_place(const struct track_state *track, uint32_t handle) {
    for (size_t place = track->stack.count; handle != NONE && place-- > 0;) {
        if (track->stack.items[place].handle == handle) {
            return (uint32_t)place;
        }
    }
    return NONE;
}

static uint32_t open_span(struct sink *sink, const struct span *span) {
    struct thinning *thinning = (struct thinning *)sink;
    struct thinning_pass *pass = thinning->pass;
    VECTOR_EXTEND(&pass->tracks, (size_t)span->track + 1);
    struct track_state *track = &pass->tracks.items[span->track];
    uint32_t parent = find_place(track, span->parent);
    uint32_t caller = parent == NONE ? NONE : track->stack.items[parent].call;
    struct open_span open = {
        .handle = pass->opened_count++ % NONE,
        .parent = parent,
        .row = NONE,
        .call = totals_open_span(&thinning->totals, span, caller),
        .name = span->name,
        .category = span->category,
        .depth = span->depth,
        .start_ns = span->start_ns,
    };
    VECTOR_PUSH(&track->stack, open);
    return open.handle;
}

static void keep_open_spans(struct trace *trace, struct track_state *track, track_id id) {
    for (; track->kept_count < track->stack.count; track->kept_count++) {
        struct open_span *open = &track->stack.items[track->kept_count];
        struct span span = {
            .track = id,
            .category = open->category,
            .name = open->name,
            .parent = open->parent == NONE ? NONE : track->stack.items[open->parent].row,
            .depth = open->depth,
            .start_ns = open->start_ns,
        };
        open->row = trace->sink.span_open(&trace->sink, &span);
    }
    track->has_kept = true;
}

static void close_row(struct thinning *thinning, struct span span, uint32_t row) {
    if (span.flags & SPAN_IS_LINKED) {
        *map_place(&thinning->pass->linked_rows, span.handle, 0) = row;
    }
    span.handle = row;
    thinning->trace->sink.span_close(&thinning->trace->sink, &span);
}

static void restore_span(struct thinning *thinning, const struct track_state *track,
                         struct recent_span *recent, uint32_t parent_row) {
    struct span span = recent->span;
    span.parent = parent_row;
    span.args.items = span.args.count ? &track->recent_args.items[recent->first_arg] : NULL;
    recent->row = thinning->trace->sink.span_open(&thinning->trace->sink, &span);
    close_row(thinning, span, recent->row);
    thinning->pass->restored_count++;
}

/* Keeps what is left of the spans inside the one that closed last. Going backwards in the order of
 * closing meets each parent before its children. */
static void restore_descendants(struct thinning *thinning, struct track_state *track) {
    struct thinning_pass *pass = thinning->pass;
    pass->ancestors.count = 0;
    VECTOR_PUSH(&pass->ancestors, VECTOR_LAST(&track->recent));
    for (size_t i = track->recent.count - 1; i-- > 0 && pass->restored_count < MAX_RESTORED;) {
        struct recent_span *recent = &track->recent.items[i];
        while (pass->ancestors.count &&
               (*VECTOR_LAST(&pass->ancestors))->span.handle != recent->span.parent) {
            pass->ancestors.count--;
        }
        if (!pass->ancestors.count) {
            return;
        }
        if (recent->row == NONE) {
            restore_span(thinning, track, recent, (*VECTOR_LAST(&pass->ancestors))->row);
        }
        VECTOR_PUSH(&pass->ancestors, recent);
    }
}

static void add_recent(struct thinning_pass *pass, struct track_state *track,
                       const struct span *span, uint32_t row) {
    VECTOR_PUSH(&track->recent, (struct recent_span){*span, track->recent_args.count, row});
    VECTOR_LAST(&track->recent)->span.async = NULL; /* it lasts only during the call */
    if (row == NONE && span->args.count) {
        VECTOR_APPEND(&track->recent_args, span->args.items, span->args.count);
    }
    pass->recent_count++;
}

static void merge_recent(struct thinning *thinning, struct track_state *track) {
    for (size_t i = 0; i < track->recent.count; i++) {
        const struct recent_span *recent = &track->recent.items[i];
        if (recent->row == NONE) {
            blocks_add(&thinning->blocks, &recent->span);
        } else {
            blocks_break(&thinning->blocks, &recent->span);
        }
    }
    thinning->pass->recent_count -= track->recent.count;
    track->recent.count = track->recent_args.count = 0;
    if (!track->stack.count && track->recent.capacity > IDLE_CAPACITY) {
        VECTOR_FREE(&track->recent);
        VECTOR_FREE(&track->recent_args);
    }
}

/* A span that closes before one that opened after it overlaps that, and both are kept. */
static void close_span(struct sink *sink, const struct span *span) {
    struct thinning *thinning = (struct thinning *)sink;
    struct thinning_pass *pass = thinning->pass;
    struct track_state *track = &pass->tracks.items[span->track];
    uint32_t place = find_place(track, span->handle);
    struct open_span *open = &track->stack.items[place];
    size_t above_count = track->stack.count - place - 1;
    bool is_example = totals_close_span(&thinning->totals, span, open->call);
    enum worth worth = criteria_judge(&pass->criteria, span);
    if (worth != WORTH_MERGING || is_example || above_count > 0 || !track->has_kept) {
        keep_open_spans(thinning->trace, track, span->track);
    }
    add_recent(pass, track, span, open->row);
    if (open->row != NONE) {
        close_row(thinning, *span, open->row);
        memmove(open, open + 1, above_count * sizeof *open);
        track->kept_count--;
    }
    track->stack.count--;
    if (worth == WORTH_KEEPING_WHOLE) {
        restore_descendants(thinning, track);
    }
    if (!track->stack.count || track->recent.count == MAX_RECENT_OF_TRACK ||
        pass->recent_count >= MAX_RECENT_IN_ALL) {
        merge_recent(thinning, track);
    }
}

static void add_link(struct sink *sink, const struct link *link) {
    struct thinning *thinning = (struct thinning *)sink;
    struct link kept = *link;
    kept.from = map_get(&thinning->pass->linked_rows, link->from, 0);
    kept.to = map_get(&thinning->pass->linked_rows, link->to, 0);
    if (kept.from == MAP_ABSENT || kept.to == MAP_ABSENT) {
        thinning->omitted_link_count++;
    } else {
        trace_sink(sink)->link(trace_sink(sink), &kept);
    }
}

static void add_sample(struct sink *sink, const struct sample *sample) {
    trace_sink(sink)->sample(trace_sink(sink), sample);
}

static void add_fiber_run(struct sink *sink, const struct fiber_run *run) {
    trace_sink(sink)->fiber_run(trace_sink(sink), run);
}

static void add_thread_state(struct sink *sink, const struct thread_state *state) {
    trace_sink(sink)->thread_state(trace_sink(sink), state);
}

static void add_stack_sample(struct sink *sink, const struct stack_sample *sample) {
    trace_sink(sink)->stack_sample(trace_sink(sink), sample);
}

static void pass_free(struct thinning_pass *pass) {
    if (!pass) {
        return;
    }
    for (size_t i = 0; i < pass->tracks.count; i++) {
        VECTOR_FREE(&pass->tracks.items[i].stack);
        VECTOR_FREE(&pass->tracks.items[i].recent);
        VECTOR_FREE(&pass->tracks.items[i].recent_args);
    }
    VECTOR_FREE(&pass->tracks);
    VECTOR_FREE(&pass->ancestors);
    criteria_free(&pass->criteria);
    map_free(&pass->linked_rows);
    memory_free(pass);
}

static void finish(struct sink *sink) {
    struct thinning *thinning = (struct thinning *)sink;
    pass_free(thinning->pass);
    thinning->pass = NULL;
    trace_sink(sink)->finish(trace_sink(sink));
}

struct thinning *thinning_create(struct trace *trace, const struct selection *selection,
                                 struct summary *summary, const struct excerpt *excerpt) {
    const struct catalog *catalog = &trace->catalog;
    struct thinning *thinning = memory_allocate(1, sizeof *thinning);
    *thinning = (struct thinning){
        .sink = {.wants_args = true,
                 .keeps_overlap = true,
                 .span_open = open_span,
                 .span_close = close_span,
                 .sample = add_sample,
                 .link = add_link,
                 .fiber_run = add_fiber_run,
                 .thread_state = add_thread_state,
                 .stack_sample = add_stack_sample,
                 .finish = finish},
        .trace = trace,
        .excerpt = excerpt,
        .pass = memory_allocate(1, sizeof *thinning->pass),
    };
    name_vector names = duration_table_worst_tails(&excerpt->scan->durations, excerpt->scan->choice,
                                                   excerpt->scan->durations.names.count);
    thinning->totals = totals_create(catalog, selection, summary, &names);
    VECTOR_FREE(&names);
    size_t blocks_of_track = BLOCKS_AT_EACH_DEPTH / (catalog->tracks.count + 1) + 1;
    thinning->blocks.max_width_ns =
        (thinning->totals.to_ns - thinning->totals.from_ns) / (int64_t)blocks_of_track;
    thinning->pass->criteria = criteria_create(&thinning->totals, thinning_whole_ranges(thinning));
    return thinning;
}

struct totals thinning_take_totals(struct thinning *thinning) {
    struct totals totals = thinning->totals;
    thinning->totals = (struct totals){0};
    return totals;
}

void thinning_free(struct thinning *thinning) {
    if (thinning) {
        pass_free(thinning->pass);
        totals_free(&thinning->totals);
        blocks_free(&thinning->blocks);
        memory_free(thinning);
    }
}
