#include "analyze/explain/track_lookup.h"

#include "base/bisect.h"
#include "model/types/catalog_queries.h"

enum {
    MAX_EXACT_OCCUPANTS = 256,
    SAMPLED_OCCUPANTS = 32,
};

static void index_states_and_samples(struct track_lookup *lookup) {
    const struct trace *trace = lookup->trace;
    for (size_t i = 0; i < trace->thread_states.count; i++) {
        lookup->first_state[trace->thread_states.items[i].thread + 1]++;
        lookup->has_page_faults |= trace->thread_states.items[i].page_faults > 0;
    }
    for (size_t i = 0; i < trace->stack_samples.count; i++) {
        lookup->first_sample[trace->stack_samples.items[i].thread + 1]++;
    }
    for (track_id track = 0; track < trace->catalog.tracks.count; track++) {
        lookup->has_context[track] =
            lookup->first_state[track + 1] > 0 || lookup->first_sample[track + 1] > 0;
        lookup->first_state[track + 1] += lookup->first_state[track];
        lookup->first_sample[track + 1] += lookup->first_sample[track];
    }
}

void track_lookup_init(struct track_lookup *lookup, const struct trace *trace) {
    size_t track_count = trace->catalog.tracks.count;
    *lookup = (struct track_lookup){
        .trace = trace,
        .first_state = memory_allocate(track_count + 1, sizeof(size_t)),
        .first_sample = memory_allocate(track_count + 1, sizeof(size_t)),
        .has_context = memory_allocate(track_count, sizeof(bool)),
        .location_index = catalog_index_locations(&trace->catalog),
    };
    index_states_and_samples(lookup);
    for (size_t i = 0; i < trace->catalog.losses.count; i++) {
        struct loss loss = trace->catalog.losses.items[i];
        intervals_add(&lookup->losses,
                      (struct interval){loss.track, loss.start_ns, loss.end_ns, 0});
        if (loss.track != NONE) {
            lookup->has_context[loss.track] = true;
        }
    }
    for (size_t i = 0; i < trace->fiber_runs.count; i++) {
        struct fiber_run run = trace->fiber_runs.items[i];
        intervals_add(&lookup->runs,
                      (struct interval){run.fiber, run.start_ns, run.end_ns, run.thread});
        intervals_add(&lookup->runs,
                      (struct interval){run.thread, run.start_ns, run.end_ns, run.fiber});
        lookup->has_context[run.fiber] |= lookup->has_context[run.thread];
    }
    intervals_finish(&lookup->losses);
    intervals_finish(&lookup->runs);
}

void track_lookup_free(struct track_lookup *lookup) {
    memory_free(lookup->first_state);
    memory_free(lookup->first_sample);
    memory_free(lookup->has_context);
    VECTOR_FREE(&lookup->losses);
    VECTOR_FREE(&lookup->runs);
    map_free(&lookup->location_index);
}

struct state_slice track_lookup_states(const struct track_lookup *lookup, track_id thread,
                                       int64_t from_ns, int64_t to_ns) {
    const struct thread_state *states = lookup->trace->thread_states.items;
    size_t limit = lookup->first_state[thread + 1];
    /* A state of no length can still carry page faults. */
    size_t first = PARTITION_POINT(i, lookup->first_state[thread], limit,
                                   states[i].end_ns <= from_ns && states[i].start_ns < from_ns);
    size_t end = first;
    while (end < limit && states[end].start_ns < to_ns) {
        end++;
    }
    return (struct state_slice){end > first ? states + first : NULL, end - first};
}

struct sample_slice track_lookup_samples(const struct track_lookup *lookup, track_id thread,
                                         int64_t from_ns, int64_t to_ns) {
    const struct stack_sample *samples = lookup->trace->stack_samples.items;
    size_t limit = lookup->first_sample[thread + 1];
    size_t first =
        PARTITION_POINT(i, lookup->first_sample[thread], limit, samples[i].time_ns < from_ns);
    size_t end = first;
    while (end < limit && samples[end].time_ns < to_ns) {
        end++;
    }
    return (struct sample_slice){end > first ? samples + first : NULL, end - first};
}

int64_t track_lookup_lost_ns(const struct track_lookup *lookup, track_id track, int64_t from_ns,
                             int64_t to_ns) {
    struct interval_slice losses = intervals_within(&lookup->losses, track, from_ns, to_ns);
    int64_t lost_ns = 0;
    for (size_t i = 0; i < losses.count; i++) {
        lost_ns += overlap_ns(losses.items[i].start_ns, losses.items[i].end_ns, from_ns, to_ns);
    }
    return lost_ns;
}

static int64_t last_alive_ns(const struct track_lookup *lookup, track_id track) {
    const struct catalog *catalog = &lookup->trace->catalog;
    process_id owner = catalog_track(catalog, track)->process;
    if (owner == NONE) {
        return catalog->life.last_ns;
    }
    const struct process *process = &catalog->processes.items[owner];
    int64_t last_ns = process->life.last_ns;
    if (process->last_alive_ns) {
        last_ns = time_max(last_ns, process->last_alive_ns);
    }
    size_t end = lookup->first_state[track + 1];
    if (end > lookup->first_state[track]) {
        last_ns = time_max(last_ns, lookup->trace->thread_states.items[end - 1].end_ns);
    }
    return time_min(last_ns, TIME_LIMIT_NS);
}

int64_t track_lookup_end_ns(const struct track_lookup *lookup, uint32_t row) {
    const struct span_columns *spans = &lookup->trace->spans;
    if (spans->duration_ns[row] != UNKNOWN) {
        return spans->start_ns[row] + spans->duration_ns[row];
    }
    if (!(spans->flags[row] & SPAN_OPEN_AT_END)) {
        return spans->start_ns[row];
    }
    return time_max(spans->start_ns[row], last_alive_ns(lookup, spans->track[row]));
}

static size_t count_started_before(const struct trace *trace, struct span_rows rows,
                                   int64_t time_ns) {
    return PARTITION_POINT(i, 0, rows.count, trace->spans.start_ns[rows.items[i]] < time_ns);
}

size_t track_lookup_position(const struct track_lookup *lookup, uint32_t row) {
    const struct trace *trace = lookup->trace;
    struct span_rows rows = trace_track_spans(trace, trace->spans.track[row]);
    size_t position = count_started_before(trace, rows, trace->spans.start_ns[row]);
    while (rows.items[position] != row) {
        position++;
    }
    return position;
}

static uint32_t innermost_at(const struct track_lookup *lookup, track_id track, int64_t time_ns) {
    struct span_rows rows = trace_track_spans(lookup->trace, track);
    size_t started = count_started_before(lookup->trace, rows, time_ns + 1);
    uint32_t row = started ? rows.items[started - 1] : NONE;
    while (row != NONE && track_lookup_end_ns(lookup, row) <= time_ns) {
        row = lookup->trace->spans.parent[row];
    }
    return row;
}

uint32_t track_lookup_main_span(const struct track_lookup *lookup, track_id thread, int64_t from_ns,
                                int64_t to_ns) {
    const struct span_columns *spans = &lookup->trace->spans;
    int64_t half_ns = (to_ns - from_ns) / 2;
    int64_t middle_ns = from_ns + half_ns;
    struct interval_slice run = intervals_within(&lookup->runs, thread, middle_ns, middle_ns + 1);
    uint32_t row = innermost_at(lookup, run.count ? run.items[0].tag : thread, middle_ns);
    while (row != NONE && spans->parent[row] != NONE &&
           overlap_ns(spans->start_ns[row], track_lookup_end_ns(lookup, row), from_ns, to_ns) <
               half_ns) {
        row = spans->parent[row];
    }
    return row;
}

static bool is_around(const struct track_lookup *lookup, uint32_t row, uint32_t next) {
    const struct span_columns *spans = &lookup->trace->spans;
    return spans->track[row] == spans->track[next] && spans->depth[row] < spans->depth[next] &&
           track_lookup_end_ns(lookup, row) > spans->start_ns[next];
}

static uint32_t occupant_at(const struct track_lookup *lookup, track_id track, uint32_t next,
                            int64_t time_ns) {
    uint32_t occupant = NONE;
    for (uint32_t row = innermost_at(lookup, track, time_ns);
         row != NONE && !is_around(lookup, row, next); row = lookup->trace->spans.parent[row]) {
        occupant = row;
    }
    return occupant;
}

/* Returns how far the occupants now reach. */
static int64_t add_occupant(occupant_vector *occupants, uint32_t row, int64_t reached_ns,
                            int64_t to_ns) {
    if (to_ns <= reached_ns) {
        return reached_ns;
    }
    VECTOR_PUSH(occupants, (struct occupant){row, reached_ns, to_ns});
    return to_ns;
}

void track_lookup_occupants(const struct track_lookup *lookup, track_id track, uint32_t next,
                            int64_t from_ns, int64_t to_ns, occupant_vector *occupants) {
    struct span_rows rows = trace_track_spans(lookup->trace, track);
    size_t first = count_started_before(lookup->trace, rows, from_ns);
    size_t end = count_started_before(lookup->trace, rows, to_ns);
    int64_t reached_ns = from_ns;
    occupants->count = 0;
    if (end > first + MAX_EXACT_OCCUPANTS) {
        for (int64_t left = SAMPLED_OCCUPANTS; left > 0; left--) {
            int64_t step_ns = (to_ns - reached_ns) / left;
            uint32_t row = occupant_at(lookup, track, next, reached_ns + step_ns / 2);
            reached_ns = add_occupant(occupants, row, reached_ns, reached_ns + step_ns);
        }
        return;
    }
    uint32_t row = occupant_at(lookup, track, next, from_ns);
    if (row != NONE) {
        int64_t end_ns = time_min(track_lookup_end_ns(lookup, row), to_ns);
        reached_ns = add_occupant(occupants, row, reached_ns, end_ns);
    }
    for (size_t i = first; i < end; i++) {
        row = rows.items[i];
        if (!is_around(lookup, row, next)) {
            int64_t end_ns = time_min(track_lookup_end_ns(lookup, row), to_ns);
            reached_ns =
                add_occupant(occupants, NONE, reached_ns, lookup->trace->spans.start_ns[row]);
            reached_ns = add_occupant(occupants, row, reached_ns, end_ns);
        }
    }
    add_occupant(occupants, NONE, reached_ns, to_ns);
}

const char *track_lookup_name(const struct track_lookup *lookup, track_id track,
                              struct arena *arena) {
    const struct catalog *catalog = &lookup->trace->catalog;
    string_id name = catalog_track(catalog, track)->name;
    if (name) {
        return catalog_text(catalog, name);
    }
    struct text text = {0};
    catalog_describe_track(catalog, track, &text);
    const char *copy = arena_copy_text(arena, text.items, text.count);
    text_free(&text);
    return copy;
}

const struct span_location *track_lookup_location(const struct track_lookup *lookup, uint32_t row) {
    const struct trace *trace = lookup->trace;
    return catalog_find_location(&trace->catalog, &lookup->location_index,
                                 trace->spans.category[row], trace->spans.name[row]);
}

enum context_coverage track_lookup_coverage(const struct track_lookup *lookup, track_id track) {
    const struct catalog *catalog = &lookup->trace->catalog;
    process_id process = catalog_track(catalog, track)->process;
    return process == NONE ? CONTEXT_NONE : catalog->processes.items[process].context;
}
