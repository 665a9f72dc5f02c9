/* What a track was doing at a given time: its spans, states, samples, losses and fiber runs.
 * Each question takes O(log n), and time for what it returns. */
#ifndef ETCH_ANALYZE_EXPLAIN_TRACK_LOOKUP_H
#define ETCH_ANALYZE_EXPLAIN_TRACK_LOOKUP_H

#include "gc/intervals.h"
#include "model/table/trace.h"

struct track_lookup {
    const struct trace *trace;
    size_t *first_state; /* by track, with one more at the end */
    size_t *first_sample;
    struct intervals losses; /* by track */
    struct intervals runs;   /* by fiber and by thread; the tag is the other of the two */
    /* by track: has it, or a thread that ran it, any states, samples or losses? */
    bool *has_context;
    bool has_page_faults;
    struct map location_index; /* (category, name) */
};

struct state_slice {
    const struct thread_state *items;
    size_t count;
};

struct sample_slice {
    const struct stack_sample *items;
    size_t count;
};

/* A stretch of time that one span filled, or none. */
struct occupant {
    uint32_t row; /* or NONE */
    int64_t from_ns;
    int64_t to_ns;
};

typedef VECTOR(struct occupant) occupant_vector;

void track_lookup_init(struct track_lookup *lookup, const struct trace *trace);
void track_lookup_free(struct track_lookup *lookup);

/* Those that share time with [from_ns, to_ns). They are not cut to it. */
struct state_slice track_lookup_states(const struct track_lookup *lookup, track_id thread,
                                       int64_t from_ns, int64_t to_ns);
struct sample_slice track_lookup_samples(const struct track_lookup *lookup, track_id thread,
                                         int64_t from_ns, int64_t to_ns);
int64_t track_lookup_lost_ns(const struct track_lookup *lookup, track_id track, int64_t from_ns,
                             int64_t to_ns);

/* A span that was open when its trace ended lasts until its process's last sign of life. Any other
 * incomplete span ends where it starts. */
int64_t track_lookup_end_ns(const struct track_lookup *lookup, uint32_t row);
/* The span's place in trace_track_spans(). */
size_t track_lookup_position(const struct track_lookup *lookup, uint32_t row);
/* The innermost span that the thread, or the fiber that it was running, was in for most of a
 * stretch; or NONE. */
uint32_t track_lookup_main_span(const struct track_lookup *lookup, track_id thread, int64_t from_ns,
                                int64_t to_ns);
/* Fills `occupants` with what the track did during a stretch that ends by the start of the span
 * `next`: the outermost spans that are not around `next`. A stretch that holds very many is
 * sampled. */
void track_lookup_occupants(const struct track_lookup *lookup, track_id track, uint32_t next,
                            int64_t from_ns, int64_t to_ns, occupant_vector *occupants);

/* The track's name alone; for one that has none, "thread 4107", kept in the arena. */
const char *track_lookup_name(const struct track_lookup *lookup, track_id track,
                              struct arena *arena);
/* Where the span begins in the source, or NULL. */
const struct span_location *track_lookup_location(const struct track_lookup *lookup, uint32_t row);
enum context_coverage track_lookup_coverage(const struct track_lookup *lookup, track_id track);

static inline int64_t overlap_ns(int64_t a_from_ns, int64_t a_to_ns, int64_t b_from_ns,
                                 int64_t b_to_ns) {
    int64_t from_ns = time_max(a_from_ns, b_from_ns);
    int64_t to_ns = time_min(a_to_ns, b_to_ns);
    return to_ns > from_ns ? to_ns - from_ns : 0;
}

#endif
