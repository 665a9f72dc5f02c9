/* The functions of libc's that this library replaces: to learn of each new thread and process, and
 * to keep the host from blocking or taking over the sampling signal by accident. */
#include "interrupts.h"
#include "os/libc.h"
#include "sample_signal.h"
#include "sampler.h"

#include <etch/extension.h>

#include <dlfcn.h>
#include <errno.h>
#include <sched.h>
#include <unistd.h>

#define INTERPOSER __attribute__((visibility("default")))

/* libc keeps a thread's descriptor just above its stack. */
static void enter_new_thread(struct thread *thread) {
    threads_enter(thread, (uintptr_t)pthread_self());
    if (sampler_is_on()) {
        interrupts_start(thread);
    }
    errno = 0;
}

static void *run_thread(void *entry) {
    struct thread *thread = entry;
    enter_new_thread(thread);
    return thread->routine(thread->argument);
}

static int run_c11_thread(void *entry) {
    struct thread *thread = entry;
    enter_new_thread(thread);
    return ((thrd_start_t)(void (*)(void))thread->routine)(thread->argument);
}

static struct thread *reserve_thread(void *(*routine)(void *), void *argument) {
    struct thread *thread = threads_reserve();
    if (thread) {
        thread->routine = routine;
        thread->argument = argument;
        sampler_resume();
    }
    return thread;
}

INTERPOSER int pthread_create(pthread_t *id, const pthread_attr_t *attributes,
                              void *(*routine)(void *), void *argument) {
    struct thread *thread = reserve_thread(routine, argument);
    if (!thread) {
        return libc()->pthread_create(id, attributes, routine, argument);
    }
    int result = libc()->pthread_create(id, attributes, run_thread, thread);
    if (result != 0) {
        atomic_store(&thread->status, THREAD_FREE);
    }
    return result;
}

INTERPOSER int thrd_create(thrd_t *id, thrd_start_t routine, void *argument) {
    struct thread *thread = reserve_thread((void *(*)(void *))(void (*)(void))routine, argument);
    if (!thread) {
        return libc()->thrd_create(id, routine, argument);
    }
    int result = libc()->thrd_create(id, run_c11_thread, thread);
    if (result != thrd_success) {
        atomic_store(&thread->status, THREAD_FREE);
    }
    return result;
}

static int change_mask(int (*change)(int, const sigset_t *, sigset_t *), int how,
                       const sigset_t *signals, sigset_t *old_signals) {
    if (!signals || how == SIG_UNBLOCK || !threads_current()) {
        return change(how, signals, old_signals);
    }
    sigset_t allowed = *signals;
    sigdelset(&allowed, SAMPLE_SIGNAL);
    return change(how, &allowed, old_signals);
}

INTERPOSER int pthread_sigmask(int how, const sigset_t *signals, sigset_t *old_signals) {
    return change_mask(libc()->pthread_sigmask, how, signals, old_signals);
}

INTERPOSER int sigprocmask(int how, const sigset_t *signals, sigset_t *old_signals) {
    /* libunwind blocks all signals around each step, which would be most of a sample's cost. The
     * sampler has them blocked already. */
    if (sampler_is_caller()) {
        return old_signals ? sigfillset(old_signals) : 0;
    }
    return change_mask(libc()->sigprocmask, how, signals, old_signals);
}

INTERPOSER int sigaction(int number, const struct sigaction *action, struct sigaction *old_action) {
    if (number == SAMPLE_SIGNAL && sample_signal_set_host_action(action, old_action)) {
        return 0;
    }
    return libc()->sigaction(number, action, old_action);
}

static sighandler_t set_handler(sighandler_t (*set)(int, sighandler_t), int number,
                                sighandler_t handler) {
    struct sigaction action = {.sa_handler = handler};
    if (number == SAMPLE_SIGNAL && sample_signal_set_host_action(&action, &action)) {
        return action.sa_handler;
    }
    return set(number, handler);
}

INTERPOSER sighandler_t signal(int number, sighandler_t handler) {
    return set_handler(libc()->signal, number, handler);
}

/* What signal() is compiled to under a strict -std. */
INTERPOSER sighandler_t __sysv_signal(int number, sighandler_t handler) {
    return set_handler(libc()->sysv_signal, number, handler);
}

static int resume_and_return(int result) {
    int saved_errno = errno;
    sampler_resume();
    errno = saved_errno;
    return result;
}

INTERPOSER pid_t fork(void) {
    return resume_and_return(libc()->fork());
}

INTERPOSER int daemon(int keeps_directory, int keeps_descriptors) {
    return resume_and_return(libc()->daemon(keeps_directory, keeps_descriptors));
}

/* A sample can be unwound only while its modules are loaded. */
INTERPOSER int dlclose(void *library) {
    sampler_flush();
    return libc()->dlclose(library);
}

static int enter_namespace(int descriptor, int flags) {
    return descriptor < 0 ? libc()->unshare(flags) : libc()->setns(descriptor, flags);
}

/* Only a process with one thread may enter a user namespace, as sandboxes do. The kernel still
 * counts a thread for a moment after it has been joined. */
static int enter_namespace_alone(int descriptor, int flags) {
    const int most_attempts = 100;
    int saved_errno = errno;
    if (!sampler_pause()) {
        return enter_namespace(descriptor, flags);
    }
    etch_pause_helper(true);
    int result = enter_namespace(descriptor, flags);
    for (int attempt = 1; result != 0 && errno == EINVAL && attempt < most_attempts; attempt++) {
        system_sleep_ns(500000);
        result = enter_namespace(descriptor, flags);
    }
    errno = result == 0 ? saved_errno : errno;
    etch_pause_helper(false);
    return resume_and_return(result);
}

INTERPOSER int unshare(int flags) {
    return flags & CLONE_NEWUSER ? enter_namespace_alone(-1, flags) : libc()->unshare(flags);
}

INTERPOSER int setns(int descriptor, int type) {
    bool must_be_alone = type == 0 || type & (CLONE_NEWUSER | CLONE_NEWNS);
    return descriptor >= 0 && must_be_alone ? enter_namespace_alone(descriptor, type)
                                            : libc()->setns(descriptor, type);
}
