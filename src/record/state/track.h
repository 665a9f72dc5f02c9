/* The open spans of a thread or a fiber. Only the thread that runs it changes it. */
#ifndef ETCH_RECORD_STATE_TRACK_H
#define ETCH_RECORD_STATE_TRACK_H

#include "format/declarations.h"
#include "record/state/category.h"
#include "record/state/names.h"

/* A frame's token is a serial number above these marks. A scope holds a copy, so that when the
 * two are equal the scope's span is innermost and nothing has happened to it. */
enum {
    MARKS_RECORDED_SHIFT = 0,  /* the sessions that have its begin */
    MARKS_LISTENING_SHIFT = 8, /* those that have listened to its category ever since */
    MARK_BY_HAND = 1 << 16,
    MARK_HAS_SUB = 1 << 17,
    MARK_HAS_GAP = 1 << 18,
    MARK_SLOW_END = 1 << 19,  /* there is more to do at its end; a scope's copy never has it */
    MARK_TENTATIVE = 1 << 20, /* it may be left out if it is short */
    MARK_WATCHED = 1 << 21,   /* it is among a trigger's open spans */
    TOKEN_STEP = 1 << 22,
    TOKEN_MARKS = TOKEN_STEP - 1,
};

/* The bottom frame's. No scope holds it, not even one that was off and holds 0. */
#define TOKEN_OF_NO_SPAN (~(uint64_t)TOKEN_MARKS)

static inline uint64_t marks_of(unsigned recorded, unsigned listening) {
    return recorded << MARKS_RECORDED_SHIFT | listening << MARKS_LISTENING_SHIFT;
}

enum {
    FRAME_SUB_BYTES = 108,
    TRACK_INLINE_FRAMES = 8,
    TRACK_OF_THREAD = 0
};

struct frame {
    uint64_t token;
    const struct etch_name *name;
    uint64_t start_ticks;
    char sub[FRAME_SUB_BYTES]; /* with MARK_HAS_SUB */
    uint32_t gap; /* with MARK_HAS_GAP: how many frames right above it a switch has taken away */
    /* With MARK_TENTATIVE: its own limit, and the low half of each session's commit word. */
    uint64_t min_ns;
    uint32_t commit_before[SESSION_SLOTS];
};

static inline unsigned frame_recorded(const struct frame *frame) {
    return (uint8_t)(frame->token >> MARKS_RECORDED_SHIFT);
}

static inline unsigned frame_listening(const struct frame *frame) {
    return (uint8_t)(frame->token >> MARKS_LISTENING_SHIFT);
}

static inline const char *frame_sub(const struct frame *frame) {
    return frame->token & MARK_HAS_SUB ? frame->sub : NULL;
}

struct track {
    struct frame *top;     /* the innermost, or `frames` if none is open */
    struct frame *last;    /* that there is room for */
    struct frame *frames;  /* the first is no span, and has no mark but for a gap */
    uint64_t fiber;        /* its number, or TRACK_OF_THREAD */
    uint64_t order;        /* as in struct track_record */
    uint64_t epoch;        /* its frames' marks are right as of this one */
    uint64_t offset_ticks; /* add it to its frames' ticks to get the files' */
    uint64_t judged_ticks; /* the triggers have seen the frames that began before this */
    int64_t cpu_offset_ns; /* running: its CPU clock less the thread's; suspended: its CPU clock */
    uint64_t stated_serial[SESSION_SLOTS]; /* the chunk that knows its state, or 0 */
    struct deferred_free *gc_stack;        /* NULL until its first pause or phase */
    bool has_told_depth;
    uint32_t gap_total;
    char name[TRACK_NAME_BYTES];
    struct frame inline_frames[TRACK_INLINE_FRAMES];
};

/* For zeroed or released memory. */
INTERNAL void track_init(struct track *track, uint64_t fiber);
INTERNAL void track_release(struct track *track);
/* Makes room for one more frame. False at the limit, or if memory ran out. */
INTERNAL bool track_make_room(struct track *track);
/* Removes the frames from `lowest` up that no session listens to. */
INTERNAL void track_compact(struct track *track, struct frame *lowest, bool leaves_gaps);
/* Keeps its frames' times right when the clock's offset has changed. */
INTERNAL void track_follow_clock(struct track *track, uint64_t offset_ticks);

/* What etch_depth() says. The host keeps such a number while sessions and filters change, so the
 * frames that a switch takes away still count, as gaps, until what is below them ends. */
INTERNAL int track_tell_depth(struct track *track);
/* Closes the gaps beyond a depth that was told, and returns how many frames lie within it. */
INTERNAL size_t track_close_gaps(struct track *track, size_t told_depth);

/* The innermost frame of the category that has all of `marks`, or NULL. */
INTERNAL struct frame *track_find(const struct track *track, const struct category *category,
                                  uint64_t marks);
INTERNAL struct frame *track_find_token(const struct track *track, uint64_t token);
/* How many frames inside this one the session knows of. */
INTERNAL uint32_t track_level(const struct track *track, const struct frame *frame, unsigned slot);
INTERNAL bool track_is_known_to(const struct track *track, unsigned slot);

#endif
