/* Plays one stream's records into the builder. The parts share this header:
 *
 *   lanes.c    takes the lanes' chunks in an order that is right for every thread and fiber
 *   records.c  turns a chunk's records into events
 *   tracks.c   follows which thread or fiber a lane is on, and what spans it has open */
#ifndef ETCH_READ_ETCH_REPLAY_H
#define ETCH_READ_ETCH_REPLAY_H

#include "format/live_copy.h"
#include "model/ordered.h"
#include "read/etch/sites.h"

/* Tells apart the generations of async ids, over all the streams of a file. */
struct generations {
    struct map index; /* by process and category */
    VECTOR(uint64_t) firsts;
};

/* A fiber has a stack only while it runs or has spans open. */
struct fiber_state {
    track_id track;
    struct span_stack *stack;
    int64_t last_ns;
    int64_t shift_ns; /* of the lane that it last ran on */
};

struct replay {
    const struct etch_file *file;
    const struct stream *stream;
    struct calibration calibration;
    process_id process;
    struct builder *builder;
    struct generations *generations;

    struct catalog *catalog;
    struct site_table sites;
    VECTOR(struct fiber_state) fibers;
    struct map fiber_index;
    int64_t whole_from_ns; /* no later event was overwritten */
    uint64_t recovered;    /* spans whose begins were overwritten, but that a later chunk lists */
};

/* The fiber that a lane last had. Its run is over only when another follows, since each chunk
 * declares the thread and then the fiber anew. */
struct current_run {
    uint32_t fiber; /* in replay.fibers, or NONE */
    uint64_t order;
    int64_t start_ns;
    int64_t end_ns; /* UNKNOWN while the lane is on the fiber */
};

struct lane_reader {
    const struct block_place *next_chunk;
    const struct block_place *end_of_chunks;
    uint64_t awaited_order; /* of the fiber that it stopped before */

    union block *block; /* NULL until it is started */
    uint64_t block_offset;
    bool wants_args;
    size_t position;
    size_t used;
    uint64_t events_left; /* that the chunk's header promises */

    uint64_t ticks_high; /* already shifted */
    int64_t high_ns;     /* the time of ticks_high, and what was rounded off it in 2^32ths */
    uint32_t high_fraction;
    int64_t last_ns;
    int64_t shift_ns; /* makes up for a clock that stepped back */

    uint64_t tid;
    track_id thread;
    struct span_stack *thread_stack;
    struct current_run run;
    track_id track; /* whose the records are, or NONE */
    struct span_stack *stack;
};

/* The caller fills in the replay's fields up to `generations`. */
void replay_stream(struct replay *replay);

/* records.c: plays the rest of the chunk. False if it stopped before a fiber's run that is later
 * than `order_limit`. */
bool records_play(struct replay *replay, struct lane_reader *lane, uint64_t order_limit);
/* Never NULL. */
struct site *replay_site(struct replay *replay, uint32_t number);

/* tracks.c */
void tracks_enter(struct replay *replay, struct lane_reader *lane,
                  const struct track_record *record);
/* False if the record is malformed. */
bool tracks_restate(struct replay *replay, struct lane_reader *lane,
                    const struct state_record *state);
/* For a time before the lane's last. Returns the time to use. */
int64_t tracks_step_back(struct replay *replay, struct lane_reader *lane, int64_t time_ns);
/* As of the lane's last record. */
void tracks_leave_fiber(struct replay *replay, struct lane_reader *lane);
void tracks_leave_lane(struct replay *replay, struct lane_reader *lane);
void tracks_finish(struct replay *replay);

/* Far enough inside TIME_LIMIT_NS that a shift cannot pass it. */
#define REPLAY_LIMIT_NS (TIME_LIMIT_NS / 4)

static inline int64_t replay_ns(const struct replay *replay, uint64_t ticks) {
    const struct calibration *calibration = &replay->calibration;
    __extension__ __int128 ns = (int64_t)(ticks - calibration->anchor_ticks);
    ns = (ns * (int64_t)calibration->rate >> 32) + calibration->anchor_ns;
    if (ns > REPLAY_LIMIT_NS || ns < -REPLAY_LIMIT_NS) {
        return ns < 0 ? -REPLAY_LIMIT_NS : REPLAY_LIMIT_NS;
    }
    return (int64_t)ns;
}

/* Slower than this, a clock is taken for damage: a tick a millisecond. */
#define REPLAY_MOST_RATE ((uint64_t)1 << 52)

static inline void lane_set_high_ticks(const struct replay *replay, struct lane_reader *lane,
                                       uint32_t high) {
    const struct calibration *calibration = &replay->calibration;
    lane->ticks_high = (uint64_t)high << 32;
    lane->high_ns = replay_ns(replay, lane->ticks_high);
    lane->high_fraction =
        (uint32_t)((lane->ticks_high - calibration->anchor_ticks) * calibration->rate);
}

/* The same as replay_ns() of the whole ticks, in 64 bits; and then shifted. */
static inline int64_t lane_ns(const struct replay *replay, const struct lane_reader *lane,
                              uint64_t low_ticks) {
    uint64_t rate = replay->calibration.rate;
    uint64_t ns =
        low_ticks * (rate >> 32) + ((low_ticks * (uint32_t)rate + lane->high_fraction) >> 32);
    return lane->high_ns + (int64_t)ns + lane->shift_ns;
}

/* The time of the lane's next record, which is never before its last. */
static inline int64_t lane_advance(struct replay *replay, struct lane_reader *lane,
                                   uint32_t low_ticks) {
    int64_t time_ns = lane_ns(replay, lane, low_ticks);
    if (time_ns < lane->last_ns) {
        time_ns = tracks_step_back(replay, lane, time_ns);
    }
    lane->last_ns = time_ns;
    return time_ns;
}

/* How a span is known again in a list of open spans. 0 is for those of which nothing is known. */
static inline uint64_t tag_of(uint64_t start_ticks) {
    return start_ticks + 1;
}

#endif
