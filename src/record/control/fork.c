#include "record/control/fork.h"

#include "record/control/attach.h"
#include "record/control/family.h"
#include "record/control/housekeeper.h"
#include "record/control/lock.h"
#include "record/control/sessions.h"
#include "record/os/clock.h"
#include "record/os/thread.h"
#include "record/state/writer.h"

#include <pthread.h>
#include <signal.h>

static struct {
    pid_t pid;
    bool is_forking;
    writers_hook *hook_before;
} forks;

bool fork_knows_this_process(void) {
    return getpid() == forks.pid;
}

/* A child gets its housekeeper at its first event, so one that only calls exec, or that needs to be
 * a single thread, as unshare() does, is left alone. libc gives it the stack of the parent's, so
 * this allocates nothing. */
static RARE void wake_in_child(void) {
    if (!control_lock_if_free()) {
        return;
    }
    writers_exchange_hook(NULL);
    sessions_wake();
    if (sessions_running() && helper_can_start_after_fork()) {
        housekeeper_adjust_and_unlock();
    } else {
        control_unlock();
    }
}

static RARE void before_fork(void) {
    int saved_errno = errno;
    control_lock();
    helpers_prepare_for_fork();
    FOR_EACH_SLOT(slot, sessions_running()) {
        family_before_fork(session_in_slot(slot));
    }
    STORE(&forks.is_forking, true);
    forks.hook_before = writers_exchange_hook(fork_notice_child);
    writers_start_epoch(EPOCH_OF_REFRESH);
    errno = saved_errno;
}

static RARE void after_fork_in_parent(void) {
    writers_exchange_hook(forks.hook_before);
    STORE(&forks.is_forking, false);
    control_unlock();
}

/* Only this thread is left, and its signals are blocked, so nothing here races. */
static RARE void continue_in_child(void) {
    forks.is_forking = false;
    forks.pid = getpid();
    epoch_reset_after_fork();
    clock_reset_after_fork();
    helpers_reset_after_fork();
    writers_reset_after_fork();
    housekeeper_reset_after_fork();
    attach_reset_after_fork();
    sessions_continue_after_fork();
    writers_exchange_hook(sessions_running() ? wake_in_child : NULL);
    control_unlock_after_fork();
}

static RARE void after_fork_in_child(void) {
    int saved_errno = errno;
    int cancel_state;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (forks.is_forking) {
        continue_in_child();
    }
    pthread_setcancelstate(cancel_state, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = saved_errno;
}

RARE void fork_notice_child(void) {
    if (LOAD(&forks.is_forking) && !fork_knows_this_process()) {
        after_fork_in_child();
    }
}

RARE void fork_install_handlers(void) {
    forks.pid = getpid();
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}
