/* What a trace knows that the program did not declare: what its threads were doing, samples of
 * their stacks, where events were lost, and what set off a snapshot. */
#ifndef ETCH_MODEL_TYPES_CONTEXT_H
#define ETCH_MODEL_TYPES_CONTEXT_H

#include "model/types/event.h"

enum thread_activity {
    THREAD_RUNNING,
    THREAD_CPU_WAIT, /* runnable, but preempted or throttled */
    THREAD_LOCK,
    THREAD_IO,
    THREAD_SLEEP,
    THREAD_BLOCKED, /* waiting, and no more is known */
    THREAD_OFF_CPU, /* either runnable or waiting: the source could not tell */
};

enum thread_state_flags {
    STATE_THROTTLED = 1 << 0, /* a wait for a CPU while the cgroup was over its quota */
    STATE_ONGOING = 1 << 1,   /* it had not ended when the trace did */
};

/* A stretch of one thread's time. A thread's states do not overlap. Where its process has context,
 * time that no state covers was spent running, or in waits too short to measure. */
struct thread_state {
    track_id thread; /* always a thread, never a fiber */
    enum thread_activity activity;
    int64_t start_ns;
    int64_t end_ns;
    string_id call;   /* the system call, such as "fsync"; or 0 */
    string_id target; /* its file or socket; or 0 */
    track_id holder;  /* the thread that held the lock, or NONE */
    uint32_t page_faults;
    unsigned flags; /* enum thread_state_flags */
};

/* A node of the tree of all sampled stacks. An inlined function has a frame of its own. */
struct stack_frame {
    uint32_t caller; /* an earlier frame, or NONE */
    uint32_t line;   /* or 0 */
    string_id function;
    string_id file;   /* or 0 */
    string_id module; /* or 0 */
    bool is_inlined;  /* into its caller */
};

struct stack_sample {
    track_id thread;
    uint32_t frame; /* the innermost */
    int64_t time_ns;
    int64_t weight_ns; /* how much of the thread's time it stands for */
    bool is_off_cpu;
};

/* Events of a thread or fiber in this stretch were overwritten, dropped or damaged. */
struct loss {
    track_id track;
    int64_t start_ns;
    int64_t end_ns;
};

/* A span that set off a trigger. */
struct firing {
    process_id process;
    track_id track; /* NONE for an async span */
    string_id category;
    string_id name;
    int64_t start_ns;    /* exactly the span's */
    int64_t duration_ns; /* UNKNOWN if it was still open */
    int64_t limit_ns;
};

/* Where spans of this category and name begin in the source. */
struct span_location {
    string_id category;
    string_id name;
    string_id file;
    uint32_t line;
};

struct category_description {
    string_id category;
    string_id description;
    string_id tags;
};

/* How much of its threads' states a process recorded. */
enum context_coverage {
    CONTEXT_NONE,
    CONTEXT_CPU_ONLY, /* /proc was closed: on or off the CPU, but not why */
    CONTEXT_NO_CALLS, /* waits for a CPU are told from blocking, but no call is known */
    CONTEXT_FULL,
};

enum process_ending {
    ENDING_UNKNOWN,
    ENDING_EXITED,   /* with a status */
    ENDING_SIGNALED, /* the status is the signal */
    ENDING_EXECUTED, /* it replaced its program */
    ENDING_DAEMONISED,
};

#endif
