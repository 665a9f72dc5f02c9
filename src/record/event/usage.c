#include "record/event/usage.h"

#include "record/os/clock.h"
#include "record/os/scheduler.h"
#include "record/os/thread.h"

enum {
    /* A gap this long always gets a reading. */
    STALL_NS = 700000,
    /* These get one if readings have taken less than their share of the time. */
    SHORT_GAP_NS = 300000,
    BASELINE_AGE_NS = MILLISECOND_NS,
    AFFORDABLE_SHARE = 300,
    /* A reading that takes longer was itself interrupted. */
    READING_MOST_NS = 100000,
    READING_ATTEMPTS = 3,
};

static struct {
    bool is_off;
    uint32_t activity;
    uint32_t expected_activity;
} __attribute__((aligned(64))) usage_state;

void usage_switch_off(void) {
    usage_state.is_off = true;
}

bool usage_is_on(void) {
    return !usage_state.is_off;
}

enum activity usage_take_activity(void) {
    return EXCHANGE(&usage_state.activity, ACTIVITY_NONE);
}

void usage_expect_activity(enum activity expected) {
    STORE(&usage_state.expected_activity, expected);
}

static void report_activity(enum activity activity) {
    if (LOAD_RELAXED(&usage_state.activity) < activity) {
        STORE(&usage_state.activity, activity);
    }
    uint32_t expected = LOAD_RELAXED(&usage_state.expected_activity);
    if (expected < activity && COMPARE_SWAP(&usage_state.expected_activity, &expected, activity)) {
        doorbell_ring();
    }
}

/* A thread that has not slept was waiting for a CPU whenever it was not on one. Only one that has
 * slept needs /proc, which costs several times as much as the rest. */
static void count_cpu_wait(struct usage *usage, const struct usage_record *before) {
    struct usage_record *now = &usage->record;
    uint64_t wait_ns = 0;
    uint64_t kernel_wait_ns;
    if (before->ticks && now->sleeps == before->sleeps) {
        int64_t off_cpu_ns =
            (int64_t)(clock_ns_in(now->ticks - before->ticks) - (now->cpu_ns - before->cpu_ns));
        wait_ns = off_cpu_ns > 0 ? (uint64_t)off_cpu_ns : 0;
        usage->kernel_wait_ns += now->preemptions != before->preemptions ? wait_ns : 0;
    } else if (scheduler_read_cpu_wait(&kernel_wait_ns)) {
        wait_ns = kernel_wait_ns - lesser(kernel_wait_ns, usage->kernel_wait_ns);
        usage->kernel_wait_ns = kernel_wait_ns;
    } else {
        usage->flags |= USAGE_WAIT_IS_UNSURE;
    }
    now->cpu_wait_ns = before->cpu_wait_ns + wait_ns;
}

/* Returns the time at its end. */
static uint64_t take_reading(struct usage *usage) {
    struct usage_record before = usage->record;
    usage->record.ticks = clock_ticks();
    usage->record.cpu_ns = (uint64_t)clock_thread_cpu_ns();
    scheduler_read_counts(&usage->record);
    count_cpu_wait(usage, &before);
    return clock_ticks();
}

static RARE void read_usage(struct writer *writer, bool was_stalled) {
    struct usage *usage = &writer->usage;
    struct usage before = *usage;
    before.flags = usage->record.ticks ? 0 : USAGE_IS_FIRST;
    uint64_t end_ticks = 0;
    /* A system call is where a thread is most often preempted, and the counts would disagree. */
    for (int i = 0; i < READING_ATTEMPTS; i++) {
        *usage = before;
        end_ticks = take_reading(usage);
        if (clock_ns_in(end_ticks - usage->record.ticks) < READING_MOST_NS) {
            break;
        }
    }
    STORE_RELAXED(&writer->checked_ticks, usage->record.ticks);
    usage->number++;
    uint64_t cost_ticks = lesser(end_ticks - usage->record.ticks, clock_ticks_in(READING_MOST_NS));
    usage->affordable_ticks = end_ticks + cost_ticks * AFFORDABLE_SHARE;
    bool was_blocked = was_stalled && !usage->flags && usage->record.sleeps != before.record.sleeps;
    bool is_in_span = writer->track->top > writer->track->frames;
    report_activity(was_blocked && is_in_span ? ACTIVITY_STALLS : ACTIVITY_EVENTS);
}

bool usage_read_if_due(struct writer *writer, uint64_t ticks, uint64_t gap_ticks) {
    if (usage_state.is_off || writer->role != WRITER_OF_THREAD) {
        return false;
    }
    const struct usage *usage = &writer->usage;
    uint64_t gap_ns = clock_ns_in(gap_ticks);
    bool is_wanted =
        gap_ns >= SHORT_GAP_NS || clock_ns_in(ticks - usage->record.ticks) >= BASELINE_AGE_NS;
    bool is_due = gap_ns >= STALL_NS || !usage->record.ticks ||
                  (is_wanted && ticks >= usage->affordable_ticks);
    if (is_due) {
        read_usage(writer, gap_ns >= STALL_NS);
    }
    return is_due;
}
