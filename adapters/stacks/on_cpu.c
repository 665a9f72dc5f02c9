#include "on_cpu.h"

#include "os/helper_name.h"

#include <etch/extension.h>

#include <sched.h>
#include <sys/prctl.h>

enum {
    /* Enough for the sampler to be late by several rounds. */
    LEAST_SLOTS = 64,
    SLOTS_PER_CPU = 32,
    MOST_SLOTS = 1024,
    /* What a sample costs, roughly. A deep stack is sampled less often, so that copying and
     * unwinding it take about one part in COST_RATIO of its thread's time. */
    FRAME_COST_NS = 120,
    BYTES_COPIED_PER_NS = 6,
    COST_RATIO = 300,
};

enum slot_status {
    SLOT_FREE,
    SLOT_FILLING,
    SLOT_FULL,
};

struct slot {
    struct thread *thread;
    char thread_name[STACKS_THREAD_NAME_BYTES];
    int64_t time_ns;
    int64_t weight_ns;
    struct stack_copy copy;
};

/* The first free slot is always taken, so that few are ever touched. */
static struct {
    _Atomic unsigned char statuses[MOST_SLOTS];
    struct slot *items;
    size_t count;
} slots;

bool on_cpu_prepare(void) {
    cpu_set_t cpus;
    size_t count = sched_getaffinity(0, sizeof cpus, &cpus) == 0
                       ? LEAST_SLOTS + SLOTS_PER_CPU * (size_t)CPU_COUNT(&cpus)
                       : MOST_SLOTS;
    count = count < MOST_SLOTS ? count : MOST_SLOTS;
    slots.items = system_map(count * sizeof *slots.items);
    slots.count = slots.items ? count : 0;
    return slots.items != NULL;
}

/* The CPU time that this tick stands for. While a perf event samples the thread's user code, that
 * is only its time in the kernel, and the signal finds it where it entered the kernel. */
static int64_t weigh_tick(struct thread *thread) {
    struct thread_on_cpu *on_cpu = &thread->on_cpu;
    int64_t ticks_ns = system_time_ns(system_thread_clock(0, CPU_CLOCK_TICKS));
    int64_t user_ticks_ns = system_time_ns(system_thread_clock(0, CPU_CLOCK_USER_TICKS));
    int64_t weight_ns = ticks_ns - on_cpu->ticks_ns;
    if (atomic_load(&thread->interrupts.perf_event)) {
        weight_ns -= user_ticks_ns - on_cpu->user_ticks_ns;
    }
    on_cpu->ticks_ns = ticks_ns;
    on_cpu->user_ticks_ns = user_ticks_ns;
    return weight_ns;
}

static bool fill_slot(struct thread *thread, int64_t weight_ns, const ucontext_t *context) {
    for (size_t i = 0; i < slots.count; i++) {
        unsigned char unused = SLOT_FREE;
        if (atomic_load(&slots.statuses[i]) != SLOT_FREE ||
            !atomic_compare_exchange_strong(&slots.statuses[i], &unused, SLOT_FILLING)) {
            continue;
        }
        struct slot *slot = &slots.items[i];
        slot->thread = thread;
        slot->time_ns = system_time_ns(CLOCK_MONOTONIC);
        slot->weight_ns = weight_ns;
        prctl(PR_GET_NAME, slot->thread_name);
        registers_from_context(&slot->copy.registers, context);
        stack_copy_take(&slot->copy, thread->stack_top);
        atomic_store(&slots.statuses[i], SLOT_FULL);
        return true;
    }
    return false;
}

void on_cpu_take_sample(enum interrupt_source source, const ucontext_t *context) {
    struct thread *thread = threads_current();
    if (!thread) {
        return;
    }
    int64_t weight_ns = source == INTERRUPT_TIMER ? weigh_tick(thread) : PERF_PERIOD_NS;
    if (!etch_is_recording()) {
        return;
    }
    if (source == INTERRUPT_TIMER) {
        interrupts_count_tick(thread);
    }
    int64_t *unsampled_ns = &thread->on_cpu.unsampled_ns[source];
    *unsampled_ns += weight_ns;
    if (weight_ns > 0 && *unsampled_ns >= atomic_load(&thread->on_cpu.least_weight_ns)) {
        if (!fill_slot(thread, *unsampled_ns, context)) {
            atomic_fetch_add(&thread->on_cpu.lost_ns, *unsampled_ns);
        }
        *unsampled_ns = 0;
    }
}

static void record_slot(const struct slot *slot) {
    static struct sample sample;
    sample_start(&sample, slot->thread->tid, slot->thread_name, 0);
    sample_set_stack(&sample, &slot->copy);
    sample_record(&sample, slot->time_ns, slot->weight_ns);

    int64_t cost_ns = sample.header.frame_count * FRAME_COST_NS +
                      (int64_t)slot->copy.length / BYTES_COPIED_PER_NS;
    atomic_store(&slot->thread->on_cpu.least_weight_ns, cost_ns * COST_RATIO);
}

void on_cpu_record_samples(void) {
    for (size_t i = 0; i < slots.count; i++) {
        if (atomic_load(&slots.statuses[i]) == SLOT_FULL) {
            if (!is_helper_name(slots.items[i].thread_name)) {
                record_slot(&slots.items[i]);
            }
            atomic_store(&slots.statuses[i], SLOT_FREE);
        }
    }
}

void on_cpu_record_loss(struct thread *thread, int64_t now_ns) {
    static struct sample sample;
    if (atomic_load(&thread->on_cpu.lost_ns) > 0 && !is_helper_name(thread->name)) {
        sample_start(&sample, thread->tid, thread->name, 0);
        sample_record(&sample, now_ns, atomic_exchange(&thread->on_cpu.lost_ns, 0));
    }
}

void on_cpu_reset_after_fork(void) {
    for (size_t i = 0; i < slots.count; i++) {
        atomic_store(&slots.statuses[i], SLOT_FREE);
    }
}
