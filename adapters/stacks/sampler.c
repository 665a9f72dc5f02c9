#include "sampler.h"

#include "off_cpu.h"
#include "on_cpu.h"
#include "os/helper_name.h"
#include "os/libc.h"
#include "sample_signal.h"
#include "unwind/modules.h"
#include "unwind/unwinder.h"

#include <etch/extension.h>
#include <etch/stacks.h>

#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    ROUND_NS = 20000000, /* on average: they vary, so as not to keep step with the host */
    IDLE_ROUND_NS = 100000000,
    ROUNDS_PER_CENSUS = 50,
    /* Looking at a group of threads takes one part in this of a core at most, however big it is. */
    ACTIVE_COST_RATIO = 150,
    DORMANT_COST_RATIO = 1000,
    DORMANT_AFTER_NS = 500000000,
    PATIENCE_NS = 200000000,
};

/* Each has a budget of its own, so that a big idle pool does not blur the threads that work. */
enum thread_group {
    GROUP_ACTIVE,
    GROUP_DORMANT, /* in one wait for a long time */
    GROUP_COUNT
};

struct look_budget {
    int64_t next_look_ns;
    int64_t cost_ns; /* of a look: a moving average */
};

static struct {
    pthread_mutex_t lock;
    atomic_bool is_on;
    atomic_bool is_running;
    atomic_uint must_pause; /* a futex */
    _Atomic pid_t tid;      /* 0 until the thread has started */
    pid_t pid;
    int start_result;
    unsigned round_count;
    struct look_budget budgets[GROUP_COUNT];
    unsigned char groups[MOST_THREADS]; /* by place in the list of threads */
} sampler = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local bool is_sampler;
static _Thread_local bool is_locked_for_fork;

bool sampler_is_on(void) {
    return atomic_load(&sampler.is_on);
}

bool sampler_is_caller(void) {
    return is_sampler;
}

static struct timespec timespec_of(int64_t ns) {
    return (struct timespec){ns / 1000000000, ns % 1000000000};
}

static bool try_lock(void) {
    struct timespec deadline = timespec_of(system_time_ns(CLOCK_REALTIME) + PATIENCE_NS);
    return pthread_mutex_timedlock(&sampler.lock, &deadline) == 0;
}

/* Samples in the slots point at their threads' entries, so they are recorded first. */
static void retire(struct thread *thread, int64_t now_ns) {
    on_cpu_record_samples();
    on_cpu_record_loss(thread, now_ns);
    off_cpu_flush(thread);
    interrupts_stop(thread);
    threads_release(thread);
}

static void look_at(struct thread *thread, bool is_recording) {
    interrupts_start(thread);
    int64_t now_ns = system_time_ns(CLOCK_MONOTONIC);
    int64_t cpu_ns = system_time_ns(system_thread_clock(thread->tid, CPU_CLOCK_EXACT));
    if (cpu_ns < 0) {
        return;
    }
    if (is_recording) {
        off_cpu_look(thread, now_ns, cpu_ns);
        on_cpu_record_loss(thread, now_ns);
    } else {
        thread_refresh_name(thread, now_ns);
        off_cpu_forget(thread);
    }
    interrupts_review(thread, cpu_ns);
}

/* Returns whether the host has a thread left. A process lives until its last thread ends, so the
 * sampler must not outstay them. */
static bool retire_ended_threads(void) {
    int64_t now_ns = system_time_ns(CLOCK_MONOTONIC);
    bool has_host_thread = false;
    for (size_t i = 0, count = threads_count(); i < count; i++) {
        struct thread *thread = threads_at(i);
        enum thread_status status = thread ? atomic_load(&thread->status) : THREAD_FREE;
        if (status == THREAD_ENDED) {
            retire(thread, now_ns);
            sampler.groups[i] = GROUP_ACTIVE;
        } else if (!has_host_thread && status == THREAD_LIVE) {
            thread_refresh_name(thread, now_ns);
            has_host_thread = !is_helper_name(thread->name);
        }
        has_host_thread |= status == THREAD_STARTING;
    }
    return has_host_thread;
}

static void look_at_group(enum thread_group group, bool is_recording) {
    struct look_budget *budget = &sampler.budgets[group];
    int64_t now_ns = system_time_ns(CLOCK_MONOTONIC);
    size_t count = threads_count();
    if (now_ns < budget->next_look_ns || !memchr(sampler.groups, group, count)) {
        return;
    }
    int64_t cpu_before_ns = system_time_ns(CLOCK_THREAD_CPUTIME_ID);
    for (size_t i = 0; i < count; i++) {
        struct thread *thread = sampler.groups[i] == group ? threads_at(i) : NULL;
        if (thread && atomic_load(&thread->status) == THREAD_LIVE) {
            look_at(thread, is_recording);
            bool is_dormant = off_cpu_wait_ns(thread) >= DORMANT_AFTER_NS;
            sampler.groups[i] = is_dormant ? GROUP_DORMANT : GROUP_ACTIVE;
        }
    }
    /* A costly look, such as the first, is paid for over several. */
    int64_t cost_ns = system_time_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns;
    budget->cost_ns += (cost_ns - budget->cost_ns) / (group == GROUP_ACTIVE ? 8 : 1);
    int64_t ratio = group == GROUP_ACTIVE ? ACTIVE_COST_RATIO : DORMANT_COST_RATIO;
    budget->next_look_ns = now_ns + budget->cost_ns * ratio;
}

/* Returns whether the sampler is still needed. */
static bool work_one_round(void) {
    bool is_recording = etch_is_recording();
    on_cpu_record_samples();
    look_at_group(GROUP_DORMANT, is_recording);
    look_at_group(GROUP_ACTIVE, is_recording);
    /* A thread of etch's is known for one only once it has named itself, so this is repeated. */
    bool is_due = threads_take_ending() || ++sampler.round_count % ROUNDS_PER_CENSUS == 0;
    return !is_due || retire_ended_threads();
}

static void *run(void *unused) {
    is_sampler = true;
    prctl(PR_SET_NAME, "etch-stacks");
    atomic_store(&sampler.tid, system_tid());
    unsigned seed = (unsigned)system_tid();
    for (bool is_needed = true; is_needed;) {
        int64_t mean_ns = etch_is_recording() ? ROUND_NS : IDLE_ROUND_NS;
        struct timespec sleep = timespec_of(mean_ns / 2 + rand_r(&seed) % mean_ns);
        syscall(SYS_futex, &sampler.must_pause, (long)FUTEX_WAIT_PRIVATE, 0L, &sleep);
        if (atomic_load(&sampler.must_pause)) {
            break;
        }
        if (try_lock()) {
            is_needed = work_one_round();
            pthread_mutex_unlock(&sampler.lock);
        }
    }
    atomic_store(&sampler.is_running, false);
    return unused;
}

void sampler_resume(void) {
    if (!sampler_is_on() || getpid() != sampler.pid || atomic_exchange(&sampler.is_running, true)) {
        return;
    }
    atomic_store(&sampler.must_pause, false);
    atomic_store(&sampler.tid, 0);
    /* The thread inherits this mask, and so never takes a signal that is meant for the host. */
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    libc()->pthread_sigmask(SIG_SETMASK, &all, &previous);
    pthread_t thread;
    bool has_started = libc()->pthread_create(&thread, NULL, run, NULL) == 0;
    libc()->pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (!has_started) {
        atomic_store(&sampler.is_running, false);
        return;
    }
    pthread_detach(thread);
    if (threads_current()) {
        interrupts_start(threads_current());
    }
}

/* The kernel counts a thread until it can no longer be signalled, which is after a join returns. */
bool sampler_pause(void) {
    if (!atomic_load(&sampler.is_running) || getpid() != sampler.pid) {
        return getpid() == sampler.pid;
    }
    atomic_store(&sampler.must_pause, true);
    syscall(SYS_futex, &sampler.must_pause, (long)FUTEX_WAKE_PRIVATE, 1L);
    int64_t deadline_ns = system_time_ns(CLOCK_MONOTONIC) + 10 * (int64_t)PATIENCE_NS;
    while (system_time_ns(CLOCK_MONOTONIC) < deadline_ns) {
        long tid = atomic_load(&sampler.tid);
        if (tid != 0 && syscall(SYS_tgkill, (long)sampler.pid, tid, 0L) != 0) {
            break;
        }
        system_sleep_ns(50000);
    }
    return true;
}

/* A child that was not made by fork() has a copy of its parent's samples, and leaves them alone. */
__attribute__((destructor)) void sampler_flush(void) {
    if (!sampler_is_on() || getpid() != sampler.pid || !try_lock()) {
        return;
    }
    on_cpu_record_samples();
    for (size_t i = 0, count = threads_count(); i < count; i++) {
        struct thread *thread = threads_at(i);
        if (thread && atomic_load(&thread->status) >= THREAD_LIVE) {
            off_cpu_flush(thread);
        }
    }
    pthread_mutex_unlock(&sampler.lock);
}

/* A thread that is still starting may hold the lock of an allocator that has no fork handler, such
 * as AddressSanitizer's, and the child would wait for it for ever. */
static void await_start(void) {
    int64_t deadline_ns = system_time_ns(CLOCK_MONOTONIC) + 5 * (int64_t)PATIENCE_NS;
    while (atomic_load(&sampler.is_running) && atomic_load(&sampler.tid) == 0 &&
           system_time_ns(CLOCK_MONOTONIC) < deadline_ns) {
        system_sleep_ns(50000);
    }
}

static void before_fork(void) {
    await_start();
    is_locked_for_fork = try_lock();
}

static void after_fork_in_parent(void) {
    if (is_locked_for_fork) {
        pthread_mutex_unlock(&sampler.lock);
    }
}

/* Other libraries' handlers may be yet to run, so the thread is started only when fork() returns.
 * Without the lock, the sampler's work was caught half done, and the child goes unsampled. */
static void after_fork_in_child(void) {
    after_fork_in_parent();
    if (!is_locked_for_fork) {
        atomic_store(&sampler.is_on, false);
    }
    atomic_store(&sampler.is_running, false);
    sampler.pid = getpid();
    memset(sampler.budgets, 0, sizeof sampler.budgets);
    memset(sampler.groups, GROUP_ACTIVE, threads_count());
    threads_reset_after_fork();
    on_cpu_reset_after_fork();
    modules_start_process();
}

static void start_once(void) {
    sampler.start_result = libc_is_interposed() ? unwinder_load() : -ENOTSUP;
    if (sampler.start_result == 0 && !on_cpu_prepare()) {
        sampler.start_result = -ENOMEM;
    }
    if (sampler.start_result == 0) {
        sampler.pid = getpid();
        sample_signal_install();
        pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
        atomic_store(&sampler.is_on, true);
        sampler_resume();
    }
}

__attribute__((visibility("default"))) int etch_stacks_start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved_errno = errno;
    pthread_once(&once, start_once);
    errno = saved_errno;
    return sampler.start_result;
}

static const char *start_by_variable(const char *value) {
    if (strcmp(value, "1") != 0) {
        return "it must be 1 or 0";
    }
    switch (etch_stacks_start()) {
    case 0:
        return NULL;
    case -ENOENT:
        return LIBUNWIND_SONAME " is not installed";
    case -ENOTSUP:
        return "libetch-stacks.so must be preloaded, or linked into the program";
    default:
        return "there is not enough memory";
    }
}

__attribute__((constructor)) static void on_load(void) {
    int saved_errno = errno;
    modules_start_process();
    struct thread *main_thread = libc_is_interposed() ? threads_reserve() : NULL;
    if (main_thread) {
        /* The kernel puts these bytes at the top of the stack, under the environment's texts. */
        threads_enter(main_thread, getauxval(AT_RANDOM));
    }
    const char *value = secure_getenv("ETCH_STACKS");
    const char *problem =
        value && *value && strcmp(value, "0") != 0 ? start_by_variable(value) : NULL;
    if (problem) {
        fprintf(stderr, "etch: ETCH_STACKS=%s: %s; no stacks are sampled\n", value, problem);
    }
    errno = saved_errno;
}
