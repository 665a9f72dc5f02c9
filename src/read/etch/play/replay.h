/* What it takes to play one stream's records into the builder. These share it:
 *
 *   sequences.c  takes the chunks in an order that is right for every thread and fiber
 *   records.c    turns a chunk's records into events
 *   tracks.c     follows which thread or fiber a sequence is on, and what spans it has open
 *   notes.c      reads what was recorded aside */
#ifndef ETCH_READ_ETCH_REPLAY_H
#define ETCH_READ_ETCH_REPLAY_H

#include "model/build/ordered.h"
#include "model/build/shortcuts.h"
#include "read/etch/file/chunk_records.h"
#include "read/etch/file/sites.h"
#include "read/etch/file/stream_clock.h"
#include "read/etch/play/context.h"
#include "read/stacks/stacks_decoder.h"

/* What all the streams that are read as one trace share. */
struct replay_commons {
    struct map generation_index; /* by process and category */
    VECTOR(uint64_t) first_generations;
    struct map location_index;
    struct map description_index;
    track_extents covered;
    struct stacks_decoder *stacks; /* NULL until there is a use for it */
};

/* A fiber has a stack only while it runs or has spans open. */
struct fiber_state {
    track_id track;
    struct span_stack *stack;
    int64_t last_ns;
    int64_t shift_ns; /* of the sequence that it last ran on */
};

struct replay {
    const struct stream *stream;
    struct stream_clock clock;
    process_id process;
    int64_t last_alive_ns;
    struct builder *builder;
    struct replay_commons *commons;

    struct catalog *catalog;
    struct reading_needs needs;
    struct time_range async_times; /* async events at other times are left out */
    bool skips_chunks;
    struct context *context;
    struct site_table sites;
    VECTOR(struct fiber_state) fibers;
    struct map fiber_index;
    struct lost_ends lost_ends;
    int64_t whole_from_ns; /* no later event was overwritten */
    uint64_t recovered;    /* spans whose begins were overwritten, but that a later chunk lists */
    uint64_t cut_off;      /* spans whose begins are the last thing before what was overwritten */
    bool has_stopped_early;
    uint64_t scope_generation; /* the last that was spelt out */
    string_id scope;
};

/* The fiber that a sequence last had. Its run is over only when another follows, since each chunk
 * declares the thread and then the fiber anew. */
struct current_run {
    uint32_t fiber; /* in replay.fibers, or NONE */
    uint64_t order;
    int64_t start_ns;
    int64_t end_ns; /* UNKNOWN while the sequence is on the fiber */
};

struct sequence_reader {
    const struct block_place *next_chunk;
    const struct block_place *end_of_chunks;
    /* The next that a window needs, and the next that touches it, as far as was last looked. */
    const struct block_place *marked_chunk;
    const struct block_place *touching_chunk;
    uint64_t awaited_order; /* of the fiber that it stopped before */

    struct chunk_records *chunk; /* NULL until it is started; its events count down */
    bool wants_args;
    bool has_jumped;  /* over chunks before this one, which were not needed */
    bool has_skipped; /* records, since its last chunk began */

    struct time_base base;
    int64_t last_ns;
    int64_t shift_ns;     /* makes up for a clock that stepped back */
    int64_t lost_from_ns; /* until its first event after a loss; else UNKNOWN */
    bool has_noted_loss;
    struct reading reading;

    uint64_t tid;
    track_id thread;
    struct span_stack *thread_stack;
    struct current_run run;
    track_id track; /* whose the records are, or NONE */
    struct span_stack *stack;
};

/* Never NULL. */
struct site *replay_site(struct replay *replay, uint32_t number);
/* Tells the catalog where spans of this site begin in the source, unless that has been done. */
void replay_locate(struct replay *replay, struct site *site);
/* The same for the places that it lists, and its categories' descriptions. */
void replay_add_definitions(struct replay *replay);
struct stacks_decoder *replay_commons_stacks(struct replay_commons *commons,
                                             struct builder *builder);
void replay_commons_free(struct replay_commons *commons);

static inline int64_t replay_ns(const struct replay *replay, uint64_t ticks) {
    return stream_clock_ns(&replay->clock, ticks);
}

/* For the ticks of a record's head. */
static inline int64_t sequence_ns(const struct replay *replay,
                                  const struct sequence_reader *sequence, uint32_t ticks) {
    return time_base_ns(&sequence->base, replay->clock.calibration.rate, ticks) +
           sequence->shift_ns;
}

/* How a span is known again in a list of open spans. 0 is for those of which nothing is known. */
static inline uint64_t tag_of(uint64_t start_ticks) {
    return start_ticks + 1;
}

#endif
