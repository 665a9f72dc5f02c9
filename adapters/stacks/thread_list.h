/* The host's threads. Each enters itself as it starts, and is taken out by the sampler after it has
 * ended. An entry is used again but never freed, so a stale pointer to one is harmless. */
#ifndef ETCH_STACKS_THREAD_LIST_H
#define ETCH_STACKS_THREAD_LIST_H

#include "sample.h"

#include <signal.h>
#include <stdatomic.h>

/* A real-time signal, since runtimes that catch every signal pass over those that they did not ask
 * for. Programs count theirs up from SIGRTMIN, and a few take the last three. */
#define SAMPLE_SIGNAL 59

enum {
    MOST_THREADS = 32768
};

enum thread_status {
    THREAD_FREE,
    THREAD_STARTING,
    THREAD_LIVE,
    THREAD_ENDED,
};

/* What sends a thread its signals: see interrupts.h. */
struct thread_interrupts {
    atomic_bool has_timer;
    atomic_int timer;
    void *_Atomic perf_event; /* its mapping, or NULL */
    atomic_long tick_count;   /* these two are counted by the signal handler */
    atomic_long switch_count;
    long reviewed_tick_count; /* these three are as they were at the last review */
    long reviewed_switch_count;
    int64_t reviewed_cpu_ns;
};

/* See on_cpu.h. What is not atomic is the signal handler's. */
struct thread_on_cpu {
    int64_t ticks_ns;
    int64_t user_ticks_ns;
    int64_t unsampled_ns[2]; /* told by the timer, and by the perf event */
    _Atomic int64_t least_weight_ns;
    _Atomic int64_t lost_ns;
};

/* See off_cpu.h. All of it is the sampler's. */
struct thread_off_cpu {
    int64_t seen_ns; /* when the sampler last looked */
    int64_t cpu_ns;  /* the thread's CPU clock then */
    int64_t unsampled_ns;
    bool is_waiting;
    int64_t recorded_ns; /* of this wait */
    int64_t unrecorded_ns;
    struct sample wait;
};

struct thread {
    _Atomic enum thread_status status; /* release: the thread sets the next three first */
    pid_t tid;
    uintptr_t stack_top;
    int64_t start_ns;
    void *(*routine)(void *argument);
    void *argument;

    char name[STACKS_THREAD_NAME_BYTES]; /* these two are the sampler's */
    int64_t named_ns;
    struct thread_interrupts interrupts;
    struct thread_on_cpu on_cpu;
    struct thread_off_cpu off_cpu;
};

/* An entry for a thread that is about to start, or NULL if there is no room. */
struct thread *threads_reserve(void);
void threads_release(struct thread *thread);
/* Makes the entry the caller's, until it ends. */
void threads_enter(struct thread *thread, uintptr_t stack_top);
/* The caller's entry, or NULL. Safe in a signal handler. */
struct thread *threads_current(void);

/* Has a thread ended since this was last asked? */
bool threads_take_ending(void);

/* For listing them. An index below the count may give NULL. */
size_t threads_count(void);
struct thread *threads_at(size_t index);

/* Reads the thread's name again, if it may have changed. */
void thread_refresh_name(struct thread *thread, int64_t now_ns);

/* In a forked child, only the caller is left. */
void threads_reset_after_fork(void);

#endif
