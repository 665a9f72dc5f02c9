/* What interrupts a running thread for a sample: a timer always, and a perf event where it helps.
 *
 * Both raise SAMPLE_SIGNAL only in a thread that is on its way back to user code, so no system call
 * fails with EINTR. The timer counts the thread's CPU time in the kernel's ticks, of 1 to 10 ms.
 * The perf event is out of step with them, but sees no time in the kernel, and adds microseconds to
 * each context switch. So a thread has one only while it runs for long stretches. */
#ifndef ETCH_STACKS_INTERRUPTS_H
#define ETCH_STACKS_INTERRUPTS_H

#include "thread_list.h"

enum {
    /* A prime number of microseconds, so that it does not keep step with the host's timers.
     * An interrupt and its signal take a virtual machine about 25 microseconds. */
    PERF_PERIOD_NS = 2999000
};

enum interrupt_source {
    INTERRUPT_TIMER,
    INTERRUPT_PERF_EVENT,
    INTERRUPT_FOREIGN, /* the host's own use of the signal */
};

/* Gives the thread its timer, unless it has one. */
void interrupts_start(struct thread *thread);
/* For the sampler: adds or removes the perf event. `cpu_ns` is the thread's CPU clock. */
void interrupts_review(struct thread *thread, int64_t cpu_ns);
void interrupts_stop(struct thread *thread);

/* These two are for the signal handler. */
enum interrupt_source interrupt_source_of(const siginfo_t *info);
void interrupts_count_tick(struct thread *thread);

#endif
