/* A thread's recording state.
 *
 * A thread is busy while it records. A signal handler that finds it so drops its event, and that
 * is all the protection that the state needs. Writers are never freed: when a thread is gone,
 * a new one adopts its writer, lanes and all. */
#ifndef ETCH_RECORD_WRITER_H
#define ETCH_RECORD_WRITER_H

#include "record/lane.h"

#define GATE_CLOSED UINT64_MAX

/* What the shortcuts may assume. */
struct gate {
    /* For the fast path: there is a single session, which wants nothing special, and its chunk is
     * on this track and has been told this high half of the time. Any thread may close these two,
     * so one comparison tells an event all of that, and that the epoch is the same. */
    uint64_t ticks_high;
    uint64_t untriggered_high; /* closed also if the session has triggers */
    struct block_header *block;
    struct frame *top; /* unless NULL, the track's own is out of date: see writer_take_top() */
    struct frame *last;
    uint64_t marks_by_hand; /* of a frame that the fast path pushed for ETCH_BEGIN */

    /* For the steady path too, as long as this is the epoch: lanes and frames are up to date, and
     * every file has every site. */
    uint64_t steady_epoch;
    uint64_t trigger_ticks; /* a span that is longer may set off a trigger */
};

/* A writer's state is one of these, or writer_ready(). */
enum {
    WRITER_IDLE,
    WRITER_BUSY
};

struct writer {
    uintptr_t state; /* other threads read it */
    struct gate gate;
    struct track *track; /* `own`, or a fiber's */
    uint64_t last_token;

    uint64_t epoch;    /* the lanes are right as of this one; other threads read it */
    unsigned sessions; /* a bit for each lane that has one */
    unsigned cpu_sessions;
    struct lane lanes[SESSION_SLOTS];

    uint64_t order; /* the last that was given to a fiber */
    uint64_t next_link;
    bool has_given_name;
    uint64_t named_ticks;

    uint64_t tenancy; /* other threads read it: see writer.c */
    uint32_t tid;
    uint32_t number;
    struct writer *older;
    struct track own;
};

/* Reaching a variable of any other TLS model from a shared library costs a call, and in glibc
 * perhaps a malloc. musl cannot dlopen a library that uses this one, and never allocates. */
#if defined(__GLIBC__) && !defined(ETCH_DYNAMIC_TLS)
#define WRITER_TLS __thread __attribute__((tls_model("initial-exec")))
#else
#define WRITER_TLS __thread
#endif

/* Until a thread has a writer, this points to one that is always busy, which saves each event a
 * test. */
SHARED_VARIABLE WRITER_TLS struct writer *etch_writer_;

/* This thread's writer as it is, or NULL if it has none yet. */
INTERNAL struct writer *writer_of_thread(void);

/* Idle, and the fast path is worth a try. Any third value would do, but Intel's processors join a
 * branch with a comparison of memory only if the other side is a register. */
static inline uintptr_t writer_ready(const struct writer *writer) {
    return (uintptr_t)writer;
}

static inline void writer_become_busy(struct writer *writer) {
    STORE_RELAXED(&writer->state, WRITER_BUSY);
    /* Pairs with system_barrier() in grace_collect(): the state is seen, or the new epoch is. */
    COMPILER_BARRIER();
}

static inline bool writer_try_enter(struct writer *writer) {
    if (UNLIKELY(writer->state == WRITER_BUSY)) {
        return false;
    }
    writer_become_busy(writer);
    return true;
}

static inline void writer_stop_being_busy(struct writer *writer, uintptr_t state) {
    STORE_RELEASE(&writer->state, state);
}

/* The fast path keeps the running track's top in the gate, which saves it a load. Any other path
 * takes it back first. A longjmp may cut this short anywhere. */
static inline void writer_take_top(struct writer *writer) {
    if (writer->gate.top) {
        writer->track->top = writer->gate.top;
        COMPILER_BARRIER();
        writer->gate.top = NULL;
    }
}

/* Gives the top back, and stops being busy. */
static inline void writer_rest(struct writer *writer) {
    writer->gate.top = writer->track->top;
    bool is_open = LOAD_RELAXED(&writer->gate.ticks_high) != GATE_CLOSED;
    writer_stop_being_busy(writer, is_open ? writer_ready(writer) : WRITER_IDLE);
}

/* With no marks. */
static inline uint64_t writer_new_token(struct writer *writer) {
    writer->last_token += TOKEN_STEP;
    return writer->last_token & ~(uint64_t)TOKEN_MARKS;
}

/* This thread's writer, busy and up to date. NULL if it was busy already, or memory ran out. */
INTERNAL struct writer *writer_enter(void);
/* Opens the gate if it can, and stops being busy. */
INTERNAL void writer_leave(struct writer *writer);
/* For the steady path: moves the lanes that need it to their next chunks, and the gate with them.
 * False if the general path has to see to it. Does not change errno. */
INTERNAL bool writer_make_room(struct writer *writer, unsigned sessions, size_t bytes,
                               uint64_t ticks);
/* For a caller that knows that a longjmp has left whatever made the thread busy. */
INTERNAL void writer_recover(void);
/* Takes the name from the system again, now and then, since a thread may be renamed. */
INTERNAL void writer_refresh_name(struct writer *writer, uint64_t ticks);

INTERNAL void writers_start(void);
INTERNAL void writers_stop(void);
INTERNAL void writers_reset_after_fork(void);
/* From any thread, once it has started an epoch. */
INTERNAL void writers_close_gates(void);
/* The oldest epoch that a busy writer may be working from. */
INTERNAL uint64_t writers_oldest_epoch(void);

/* Loops over the lanes whose bits are set in `mask`. */
#define FOR_EACH_LANE(lane_name, writer, mask)                                               \
    for (unsigned lane_name##s_left = (mask); lane_name##s_left;                             \
         lane_name##s_left &= lane_name##s_left - 1)                                         \
        for (struct lane * (lane_name) = &(writer)->lanes[__builtin_ctz(lane_name##s_left)]; \
             lane_name; (lane_name) = NULL)

#endif
