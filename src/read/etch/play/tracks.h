/* Follows which thread or fiber a sequence is on, and keeps each one's stack true to the lists of
 * open spans that chunks carry. */
#ifndef ETCH_READ_ETCH_TRACKS_H
#define ETCH_READ_ETCH_TRACKS_H

#include "read/etch/play/replay.h"

void tracks_enter(struct replay *replay, struct sequence_reader *sequence,
                  const struct track_record *record, uint32_t ticks);
/* False if the record is malformed. */
bool tracks_restate(struct replay *replay, struct sequence_reader *sequence,
                    const struct record *record);
/* For a time before the sequence's last. Returns the time to use. */
int64_t tracks_step_back(struct replay *replay, struct sequence_reader *sequence, int64_t time_ns);
/* As of the sequence's last record. */
void tracks_leave_fiber(struct replay *replay, struct sequence_reader *sequence);
/* Its thread went on, unrecorded, so what is open here need not have been open at the end. */
void tracks_give_up(struct replay *replay, struct sequence_reader *sequence);
void tracks_leave_sequence(struct replay *replay, struct sequence_reader *sequence);
void tracks_finish(struct replay *replay);

/* The spans that a chunk's thread had open at its start, as far as the chunk lists them. */
struct open_list {
    uint64_t start_ticks[STATE_OUTER_SPANS + STATE_INNER_SPANS]; /* from the outermost */
    size_t count;
    size_t outer_count; /* these first have no gap among them */
    bool is_whole;
};

/* `chunk` is room to load it in. */
void tracks_peek_open_spans(struct chunk_records *chunk, const struct block_place *place,
                            struct open_list *list);

/* Moves the sequence on to a time, and returns the time to use, which is never before its last. */
static inline int64_t sequence_reach(struct replay *replay, struct sequence_reader *sequence,
                                     int64_t time_ns) {
    if (time_ns < sequence->last_ns) {
        time_ns = tracks_step_back(replay, sequence, time_ns);
    }
    sequence->last_ns = time_ns;
    return time_ns;
}

/* The same for the ticks of its next record. */
static inline int64_t sequence_advance(struct replay *replay, struct sequence_reader *sequence,
                                       uint32_t ticks) {
    return sequence_reach(replay, sequence, sequence_ns(replay, sequence, ticks));
}

#endif
