/* Works out a stream's thread states, from its threads' own readings of the kernel's counts and
 * from what the housekeeper saw them blocked in.
 *
 * Two readings say how much of the time between them a thread ran, waited for a CPU and was
 * blocked. A reading follows every long gap between a thread's events, and that is where the time
 * is put. */
#ifndef ETCH_READ_ETCH_CONTEXT_H
#define ETCH_READ_ETCH_CONTEXT_H

#include "format/records.h"
#include "model/build/builder.h"

/* A look at a thread: THREAD_RUNNING if it was no longer blocked. */
struct sighting {
    uint64_t tid;
    int64_t time_ns;
    enum thread_activity activity;
    string_id call;
    string_id target;
    string_id thread_name; /* if it was looked at though it had recorded nothing */
    uint32_t holder_tid;
    uint64_t cpu_ns; /* if two say the same, the thread did not run in between */
};

struct throttling {
    int64_t start_ns;
    int64_t end_ns;
};

typedef VECTOR(struct extent) track_extents;

struct context {
    struct builder *builder;
    process_id process;
    bool is_wanted;
    int64_t last_alive_ns;
    /* By track, over all streams. Two sessions of one process must not both give a thread's states.
     */
    track_extents *covered;

    VECTOR(struct sighting) sightings;     /* by tid and time, from context_begin() on */
    VECTOR(struct throttling) throttlings; /* by time */
    track_extents own_covered;
    track_extents recorded; /* by track: its last_ns is that of the thread's last record */
};

/* A thread's latest reading. */
struct reading {
    bool is_known;
    struct usage_record usage;
    int64_t time_ns;
    double running_share; /* of its time outside long gaps, lately */
};

/* Once the sightings and throttlings are in. */
void context_begin(struct context *context);
/* `next` was taken after a gap in the thread's records, from `gap_start_ns` to `gap_end_ns`. */
void context_add_reading(struct context *context, track_id thread, struct reading *latest,
                         struct reading next, unsigned usage_flags, int64_t gap_start_ns,
                         int64_t gap_end_ns);
void context_leave_thread(struct context *context, track_id thread, int64_t last_ns);
/* For a state that a converted trace holds as it is. */
void context_add_state(struct context *context, const struct thread_state *state);
track_id context_thread(struct context *context, uint64_t tid);
/* Adds what threads were still blocked in at the end, and frees it. */
void context_finish(struct context *context);

#endif
