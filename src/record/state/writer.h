/* A thread's recording state.
 *
 * A thread is busy while it records, and that is all the protection that the state needs: a signal
 * handler that finds it so uses a second writer. Writers are never freed. When a thread is gone, a
 * new one adopts its writer, chunks and all. */
#ifndef ETCH_RECORD_STATE_WRITER_H
#define ETCH_RECORD_STATE_WRITER_H

#include "record/state/epoch.h"
#include "record/state/session.h"
#include "record/state/track.h"
#include "record/store/sequence.h"

#define CHANNEL_NO_TRACK UINT64_MAX

/* A writer's way into one session.
 *
 * Its window is the time from `base_ticks` in which an event needs no preparing: the chunk is on
 * this track, a head can hold the time, and no periodic check is due. Any thread may close it, so
 * one comparison tells an event all of that, and that the sessions have not changed. The pointers
 * may be followed only by a busy writer that has found the window open, or has caught up. */
struct channel {
    uint64_t base_ticks; /* the chunk's time base, less the clock's offset */
    uint64_t window_ticks;
    struct block_header *block;
    const struct site_table *sites;
    struct session *session;

    uint64_t session_epoch;
    uint64_t declared_fiber; /* whose the chunk's next records are, or CHANNEL_NO_TRACK */
    bool is_on_fiber;        /* as the chunk last said */
    uint64_t usage_number;   /* of the last reading that it has recorded */
    uint64_t chunk_token;    /* the frames with later tokens were begun in this chunk */
    struct sequence sequence;
};

/* What the kernel last said of the thread: see event/usage.c. */
struct usage {
    struct usage_record record; /* its ticks are less the clock's offset */
    uint32_t flags;
    uint64_t number;
    uint64_t kernel_wait_ns; /* what /proc would say, as far as is known */
    uint64_t affordable_ticks;
};

/* The housekeeper's memory of a writer: see control/observer.c. */
struct observation {
    uint64_t checked_ticks;
    uint64_t next_look_ticks;
    uint64_t noted_ticks;
    uint64_t stay_ticks; /* when it was first seen in this very call */
    uint32_t call_hash;
    uint64_t next_hang_ticks;
};

/* A writer's state is one of these, or writer_ready(). */
enum {
    WRITER_IDLE,
    WRITER_BUSY,
    WRITER_READY_FOR_TWO, /* idle, with the sessions of the first two slots */
    TWO_SESSIONS = 3,
};

enum writer_role {
    WRITER_OF_THREAD,
    WRITER_OF_HANDLER, /* for events that interrupt one of its thread's */
    WRITER_ASIDE,      /* for notes; it belongs to whoever has made it busy */
};

struct writer {
    uintptr_t state; /* other threads read it */
    /* The window of channel 0 if that is the only session, and it wants nothing special; or 0. */
    uint64_t only_window_ticks;
    /* The running track's, which saves each event a load. Unless `top` is NULL, the track's own is
     * out of date, and entering the writer gives it back. */
    struct frame *top;
    const struct frame *last;
    uint64_t last_token; /* with the marks of a frame that only session 0 has */
    struct channel channels[SESSION_SLOTS];

    struct track *track; /* `own`, or a fiber's */
    uint64_t epoch;      /* the channels are right as of this one; other threads read it */
    unsigned sessions;   /* a bit for each channel that has one */
    unsigned cpu_sessions;
    unsigned trigger_sessions;
    unsigned min_duration_sessions;
    uint64_t offset_ticks;  /* the clock's */
    uint64_t checked_ticks; /* when it last made its periodic checks; other threads read it */
    uint64_t check_interval_ticks;
    struct usage usage;

    uint64_t order; /* the last that was given to a fiber */
    uint64_t next_link;
    bool has_given_name;
    uint64_t named_ticks;

    enum writer_role role;
    uint64_t owner; /* other threads read it: see writer.c */
    uint32_t tid;
    uint32_t number;
    struct writer *older;
    struct writer *for_handler;
    struct observation observation;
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

/* Idle, with a single session. Any third value would do, but Intel's processors join a branch with
 * a comparison of memory only if the other side is a register. */
static inline uintptr_t writer_ready(const struct writer *writer) {
    return (uintptr_t)writer;
}

static inline void writer_become_busy(struct writer *writer) {
    STORE_RELAXED(&writer->state, WRITER_BUSY);
    /* Pairs with threads_barrier() in epoch_collect(): the state is seen, or the new epoch is. */
    COMPILER_BARRIER();
}

static inline void writer_stop_being_busy(struct writer *writer, uintptr_t state) {
    STORE_RELEASE(&writer->state, state);
}

static inline uint64_t writer_new_token(struct writer *writer, uint64_t marks) {
    writer->last_token += TOKEN_STEP;
    return writer->last_token - marks_of(1, 1) + marks;
}

/* Was it one of the last that this writer gave out? */
static inline bool writer_gave_token(const struct writer *writer, uint64_t token) {
    return writer->last_token / TOKEN_STEP - token / TOKEN_STEP < 1 << 20;
}

/* For the housekeeper: when it last made its checks. If that is news, it is observed afresh. */
static inline uint64_t writer_observed_check(struct writer *writer) {
    uint64_t checked_ticks = LOAD_RELAXED(&writer->checked_ticks);
    if (writer->observation.checked_ticks != checked_ticks) {
        writer->observation = (struct observation){.checked_ticks = checked_ticks};
    }
    return checked_ticks;
}

/* This thread's writer as it is, or NULL if it has none yet. */
INTERNAL struct writer *writer_of_thread(void);

/* These three return a writer that is busy and knows the sessions, or NULL. */

/* NULL if the thread's is busy already. */
INTERNAL struct writer *writer_enter(void);
/* For a caller that has found the thread's busy. NULL if a handler's is busy too. */
INTERNAL struct writer *writer_enter_for_handler(void);
INTERNAL struct writer *writer_enter_aside(void);

/* Opens the windows that it can, and stops being busy. */
INTERNAL void writer_leave(struct writer *writer);
/* For a caller that knows that a longjmp has left whatever made the writer busy. */
INTERNAL void writer_recover(struct writer *writer);
/* Has the channel declare the track again, since what it last said may no longer hold. */
INTERNAL void writer_forget_track(struct writer *writer, unsigned slot, struct track *track);
/* For a thread that is ending. It may still record. */
INTERNAL void writer_announce_exit(struct writer *writer);
/* Is a thread running that has it, and has not said that it is ending? */
INTERNAL bool writer_is_in_use(const struct writer *writer);

INTERNAL struct writer *writers_newest(void);
INTERNAL void writers_start(void (*on_thread_exit)(void *unused));
INTERNAL void writers_stop(void);
INTERNAL void writers_reset_after_fork(void);
/* Starts an epoch, and closes every window. */
INTERNAL void writers_start_epoch(enum epoch_cause cause);
/* The oldest epoch that a busy writer may be working from. */
INTERNAL uint64_t writers_oldest_epoch(void);
/* While there is a hook, every event calls it before it enters a writer. Returns the old one. */
typedef void writers_hook(void);
INTERNAL writers_hook *writers_exchange_hook(writers_hook *hook);
INTERNAL void writers_call_hook(void);

#endif
