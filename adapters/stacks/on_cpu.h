/* Samples of running threads.
 *
 * The signal handler only copies the thread's registers and stack into a free slot. It takes no
 * lock, and reads nothing that can fault. The sampler unwinds the copies a few milliseconds later.
 */
#ifndef ETCH_STACKS_ON_CPU_H
#define ETCH_STACKS_ON_CPU_H

#include "interrupts.h"

/* False if there is no memory. */
bool on_cpu_prepare(void);
/* For the signal handler. */
void on_cpu_take_sample(enum interrupt_source source, const ucontext_t *context);

/* These need the sampler's lock. */
void on_cpu_record_samples(void);
/* Records the time for which there was no free slot, as a sample with no stack. */
void on_cpu_record_loss(struct thread *thread, int64_t now_ns);
void on_cpu_reset_after_fork(void);

#endif
