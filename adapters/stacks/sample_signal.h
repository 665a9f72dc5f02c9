/* The handler of SAMPLE_SIGNAL, which stays in place whatever the host asks for. The host's action
 * is remembered, and taken for any such signal that is not the sampler's. */
#ifndef ETCH_STACKS_SAMPLE_SIGNAL_H
#define ETCH_STACKS_SAMPLE_SIGNAL_H

#include <signal.h>
#include <stdbool.h>

void sample_signal_install(void);
/* Does for the host what sigaction() would. False, with nothing done, before the installation. */
bool sample_signal_set_host_action(const struct sigaction *action, struct sigaction *old_action);

#endif
