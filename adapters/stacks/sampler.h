/* The thread that unwinds and records every sample.
 *
 * One lock guards all that it works on. The host's threads take that lock only to fork, to unload a
 * library and to exit, and they give up after a short time, so the sampler can never hang them. */
#ifndef ETCH_STACKS_SAMPLER_H
#define ETCH_STACKS_SAMPLER_H

#include <stdbool.h>

/* Has sampling been started in this process, or in the one that it was forked from? */
bool sampler_is_on(void);
/* Is the caller the sampler's thread? */
bool sampler_is_caller(void);

/* Starts the thread, if sampling is on and the thread is not running. */
void sampler_resume(void);
/* Ends the thread, for a system call that needs the process to have no other. False in a child
 * that fork() did not make, which has none of etch's threads. */
bool sampler_pause(void);
/* Records every sample that has been taken so far. */
void sampler_flush(void);

#endif
