#include "interrupts.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    TIMER_PERIOD_NS = 900000, /* under the shortest tick, so that each tick fires it */
    REVIEW_CPU_NS = 25000000,
    /* A perf event is added above the first CPU time between switches, and removed below the
     * second, where it costs a virtual machine about 1%. */
    LONG_STRETCH_NS = 2000000,
    SHORT_STRETCH_NS = 1000000,
    /* After this many in one tick it is removed at once, since a review would come too late. */
    MOST_TICK_SWITCHES = 16,
};

static char timer_mark; /* its address tells our timers' signals from the host's */
static bool perf_is_refused;

void interrupts_start(struct thread *thread) {
    if (atomic_load(&thread->interrupts.has_timer) ||
        atomic_exchange(&thread->interrupts.has_timer, true)) {
        return;
    }
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID,
        .sigev_signo = SAMPLE_SIGNAL,
        .sigev_value.sival_ptr = &timer_mark,
        ._sigev_un._tid = thread->tid,
    };
    int timer = -1;
    long clock = system_thread_clock(thread->tid, CPU_CLOCK_TICKS);
    if (syscall(SYS_timer_create, clock, &event, &timer) == 0) {
        struct itimerspec period = {{.tv_nsec = TIMER_PERIOD_NS}, {.tv_nsec = TIMER_PERIOD_NS}};
        syscall(SYS_timer_settime, (long)timer, 0L, &period, NULL);
    }
    atomic_store(&thread->interrupts.timer, timer);
}

/* The mapping keeps the event alive, so the host never meets a descriptor of ours. */
static void *perf_event_create(pid_t tid) {
    /* A seccomp filter may answer the call by killing the process, as systemd's does. */
    if (perf_is_refused || prctl(PR_GET_SECCOMP) > 0) {
        return NULL;
    }
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = PERF_PERIOD_NS,
        .exclude_kernel = true,
        .exclude_hv = true,
    };
    int event = (int)syscall(SYS_perf_event_open, &attributes, (long)tid, -1L, -1L,
                             (long)PERF_FLAG_FD_CLOEXEC);
    if (event < 0) {
        perf_is_refused = errno != ESRCH && errno != EMFILE;
        return NULL;
    }
    struct f_owner_ex owner = {F_OWNER_TID, tid};
    void *page = MAP_FAILED;
    if (fcntl(event, F_SETOWN_EX, &owner) == 0 && fcntl(event, F_SETSIG, SAMPLE_SIGNAL) == 0 &&
        fcntl(event, F_SETFL, O_ASYNC) == 0) {
        page = mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, event, 0);
    }
    syscall(SYS_close, (long)event);
    return page == MAP_FAILED ? NULL : page;
}

static void perf_event_remove(struct thread_interrupts *interrupts) {
    void *page = atomic_exchange(&interrupts->perf_event, NULL);
    if (page) {
        munmap(page, (size_t)getpagesize());
    }
}

void interrupts_review(struct thread *thread, int64_t cpu_ns) {
    struct thread_interrupts *interrupts = &thread->interrupts;
    int64_t run_ns = cpu_ns - interrupts->reviewed_cpu_ns;
    if (run_ns < REVIEW_CPU_NS) {
        return;
    }
    long tick_count = atomic_load(&interrupts->tick_count);
    long switch_count = atomic_load(&interrupts->switch_count);
    int64_t stretch_ns = run_ns / (switch_count - interrupts->reviewed_switch_count + 1);
    /* With no ticks the signal is blocked or unwanted, and a perf event's would pile up. */
    bool has_ticked = tick_count != interrupts->reviewed_tick_count;
    bool is_sampled_seldom = atomic_load(&thread->on_cpu.least_weight_ns) > 2 * PERF_PERIOD_NS;
    if (!has_ticked || is_sampled_seldom || stretch_ns < SHORT_STRETCH_NS) {
        perf_event_remove(interrupts);
    } else if (stretch_ns > LONG_STRETCH_NS && !atomic_load(&interrupts->perf_event)) {
        atomic_store(&interrupts->perf_event, perf_event_create(thread->tid));
    }
    interrupts->reviewed_cpu_ns = cpu_ns;
    interrupts->reviewed_tick_count = tick_count;
    interrupts->reviewed_switch_count = switch_count;
}

void interrupts_stop(struct thread *thread) {
    perf_event_remove(&thread->interrupts);
    if (atomic_exchange(&thread->interrupts.has_timer, false)) {
        syscall(SYS_timer_delete, (long)atomic_load(&thread->interrupts.timer));
    }
}

enum interrupt_source interrupt_source_of(const siginfo_t *info) {
    if (info->si_code == SI_TIMER && info->si_value.sival_ptr == &timer_mark) {
        return INTERRUPT_TIMER;
    }
    return info->si_code == POLL_IN ? INTERRUPT_PERF_EVENT : INTERRUPT_FOREIGN;
}

void interrupts_count_tick(struct thread *thread) {
    struct rusage usage;
    if (getrusage(RUSAGE_THREAD, &usage) == 0) {
        long count = usage.ru_nvcsw + usage.ru_nivcsw;
        if (count - atomic_exchange(&thread->interrupts.switch_count, count) > MOST_TICK_SWITCHES) {
            perf_event_remove(&thread->interrupts);
        }
    }
    atomic_fetch_add(&thread->interrupts.tick_count, 1);
}
