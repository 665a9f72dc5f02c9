#include "sample_signal.h"

#include "on_cpu.h"
#include "os/libc.h"

#include <errno.h>

static atomic_bool is_installed;
static struct sigaction host_action;

static void take_host_action(int number, siginfo_t *info, void *context) {
    struct sigaction action = host_action;
    if (action.sa_handler == SIG_DFL) {
        libc()->sigaction(number, &action, NULL);
        raise(number);
    } else if (action.sa_handler != SIG_IGN && action.sa_flags & SA_SIGINFO) {
        action.sa_sigaction(number, info, context);
    } else if (action.sa_handler != SIG_IGN) {
        action.sa_handler(number);
    }
}

static void on_signal(int number, siginfo_t *info, void *context) {
    int saved_errno = errno;
    enum interrupt_source source = interrupt_source_of(info);
    if (source == INTERRUPT_FOREIGN) {
        take_host_action(number, info, context);
    } else {
        on_cpu_take_sample(source, context);
    }
    errno = saved_errno;
}

void sample_signal_install(void) {
    struct sigaction action = {
        .sa_sigaction = on_signal,
        .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK,
    };
    /* A collector that stops threads by a signal must not find one on the signal stack. Every bit
     * is set, where sigfillset() would let in the signal by which libc cancels a thread. */
    memset(&action.sa_mask, 0xff, sizeof action.sa_mask);
    libc()->sigaction(SAMPLE_SIGNAL, &action, &host_action);
    atomic_store(&is_installed, true);
}

bool sample_signal_set_host_action(const struct sigaction *action, struct sigaction *old_action) {
    if (!atomic_load(&is_installed)) {
        return false;
    }
    struct sigaction previous = host_action;
    if (action) {
        host_action = *action;
    }
    if (old_action) {
        *old_action = previous;
    }
    return true;
}
