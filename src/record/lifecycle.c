#include "record/lifecycle.h"

#include "record/attach.h"
#include "record/clock.h"
#include "record/control.h"
#include "record/environment.h"
#include "record/housekeeper.h"
#include "record/session.h"
#include "record/writer.h"

#include <errno.h>
#include <unistd.h>

static struct {
    pthread_once_t once;
    pid_t pid;
    bool is_forking;
    bool has_ended;
} lifecycle = {.once = PTHREAD_ONCE_INIT};

bool lifecycle_has_ended(void) {
    return lifecycle.has_ended;
}

bool lifecycle_is_forking(void) {
    return LOAD_RELAXED(&lifecycle.is_forking);
}

static RARE void before_fork(void) {
    control_lock();
    STORE(&lifecycle.is_forking, true);
    epoch_nudge();
}

static RARE void after_fork_in_parent(void) {
    STORE(&lifecycle.is_forking, false);
    control_unlock();
}

/* Only this thread is left, so nothing here races but with its own signal handlers. */
static RARE void after_fork_in_child(void) {
    struct writer *writer = writer_of_thread();
    bool was_idle = writer && writer_try_enter(writer);
    if (EXCHANGE(&lifecycle.is_forking, false)) {
        int saved_errno = errno;
        lifecycle.pid = getpid();
        grace_reset_after_fork();
        clock_reset_after_fork();
        writers_reset_after_fork();
        housekeeper_reset_after_fork();
        attach_reset_after_fork();
        sessions_continue_after_fork();
        control_reset_after_fork();
        errno = saved_errno;
    }
    if (was_idle) {
        writer_stop_being_busy(writer, WRITER_IDLE);
    }
}

void lifecycle_notice_fork(void) {
    if (UNLIKELY(lifecycle_is_forking()) && getpid() != lifecycle.pid) {
        after_fork_in_child();
    }
}

static RARE void set_up(void) {
    lifecycle.pid = getpid();
    writers_start();
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

void lifecycle_start(void) {
    pthread_once(&lifecycle.once, set_up);
}

/* Priority 100 is the last that belongs to the implementation. Linked statically, it puts these
 * outside all of the program's own constructors and destructors. */
#pragma GCC diagnostic push
#if !defined(__clang__) && __GNUC__ >= 9 || __clang_major__ >= 20
#pragma GCC diagnostic ignored "-Wprio-ctor-dtor"
#endif

__attribute__((constructor(100))) static RARE void on_load(void) {
    int saved_errno = errno;
    lifecycle_start();
    environment_apply();
    errno = saved_errno;
}

__attribute__((destructor(100))) static RARE void on_unload(void) {
    /* A child made without fork() shares its parent's sessions, and must leave them running. */
    if (getpid() != lifecycle.pid || !control_try_lock()) {
        return;
    }
    lifecycle.has_ended = true;
    for (unsigned slot = 0; slot < SESSION_SLOTS; slot++) {
        if (session_in_slot(slot)) {
            session_stop(session_in_slot(slot));
        }
    }
    housekeeper_adjust_and_unlock();
    attach_shut_down();
    writers_stop();
}

#pragma GCC diagnostic pop
