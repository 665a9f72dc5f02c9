/* Samples of blocked threads, which are never woken for it.
 *
 * The sampler looks at each thread's CPU clock. For one that has been off the CPU, /proc tells
 * where it is blocked, and its stack holds still to be copied. For as long as the clock then stands
 * still, the wait is the same one and costs nothing more. The caller holds the sampler's lock. */
#ifndef ETCH_STACKS_OFF_CPU_H
#define ETCH_STACKS_OFF_CPU_H

#include "thread_list.h"

/* `cpu_ns` is the thread's CPU clock at `now_ns`. */
void off_cpu_look(struct thread *thread, int64_t now_ns, int64_t cpu_ns);
/* How long the present wait is known to have lasted; 0 if there is none. */
int64_t off_cpu_wait_ns(const struct thread *thread);
/* Records what is not yet recorded of the thread's present wait. */
void off_cpu_flush(struct thread *thread);
/* Starts afresh, after a time in which nothing was recorded. */
void off_cpu_forget(struct thread *thread);

#endif
