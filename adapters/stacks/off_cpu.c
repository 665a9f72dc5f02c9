#include "off_cpu.h"

#include "os/helper_name.h"

#include <stdlib.h>

enum {
    /* A wait is recorded each time that its length doubles, so that a snapshot of a hang has it,
     * and at least this often, so that a ring keeps it. */
    LONGEST_UNRECORDED_NS = 2000000000,
    /* Less than this off the CPU is not worth reading /proc for. */
    LEAST_WAIT_NS = 1000000,
};

enum sighting {
    SEEN_RUNNABLE,
    SEEN_BLOCKED,
    SEEN_NOTHING, /* /proc is missing, or closed to a process that has changed its user */
};

/* The file holds "running", or numbers of which the last two are the registers. */
static enum sighting read_registers(pid_t tid, struct registers *registers) {
    char line[256];
    if (!system_read_thread_file(tid, "syscall", line, sizeof line)) {
        return SEEN_NOTHING;
    }
    static const unsigned numbers[] = {REGISTER_PC, REGISTER_SP};
    registers->known = 0;
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        char *space = strrchr(line, ' ');
        if (!space) {
            return SEEN_RUNNABLE;
        }
        registers_set(registers, numbers[i], strtoull(space, NULL, 16));
        *space = '\0';
    }
    return registers->values[REGISTER_PC] ? SEEN_BLOCKED : SEEN_RUNNABLE;
}

/* Fills in the wait's sample. False if the thread is not blocked, or did not stay so. */
static bool find_wait(struct thread *thread, int64_t cpu_ns, bool has_run) {
    static struct stack_copy copy;
    enum sighting sighting = read_registers(thread->tid, &copy.registers);
    if (sighting == SEEN_RUNNABLE || (sighting == SEEN_NOTHING && has_run)) {
        return false;
    }
    sample_start(&thread->off_cpu.wait, thread->tid, thread->name, STACKS_OFF_CPU);
    if (sighting == SEEN_BLOCKED) {
        stack_copy_take(&copy, thread->stack_top);
        if (system_time_ns(system_thread_clock(thread->tid, CPU_CLOCK_EXACT)) != cpu_ns) {
            return false;
        }
        sample_set_stack(&thread->off_cpu.wait, &copy);
    }
    return true;
}

static int64_t lesser(int64_t a, int64_t b) {
    return a < b ? a : b;
}

int64_t off_cpu_wait_ns(const struct thread *thread) {
    return thread->off_cpu.recorded_ns + thread->off_cpu.unrecorded_ns;
}

void off_cpu_flush(struct thread *thread) {
    struct thread_off_cpu *off_cpu = &thread->off_cpu;
    if (off_cpu->unrecorded_ns > 0) {
        sample_record(&off_cpu->wait, off_cpu->seen_ns, off_cpu->unrecorded_ns);
        off_cpu->recorded_ns += off_cpu->unrecorded_ns;
        off_cpu->unrecorded_ns = 0;
    }
}

/* A sample stands for the time since the last look, but never for more than the thread has lately
 * spent off the CPU: on a busy machine the sampler tends to get a CPU just when a thread blocks. */
static void look_for_wait(struct thread *thread, int64_t now_ns, int64_t cpu_ns) {
    struct thread_off_cpu *off_cpu = &thread->off_cpu;
    int64_t elapsed_ns = now_ns - off_cpu->seen_ns;
    int64_t run_ns = cpu_ns - off_cpu->cpu_ns;
    int64_t away_ns = elapsed_ns > run_ns ? elapsed_ns - run_ns : 0;
    off_cpu->unsampled_ns = lesser(off_cpu->unsampled_ns, 4 * elapsed_ns) + away_ns;
    off_cpu->recorded_ns = 0;
    off_cpu->is_waiting = false;
    if (off_cpu->unsampled_ns < LEAST_WAIT_NS) {
        return;
    }
    thread_refresh_name(thread, now_ns);
    if (!is_helper_name(thread->name) && find_wait(thread, cpu_ns, run_ns > 0)) {
        off_cpu->is_waiting = true;
        off_cpu->unrecorded_ns = lesser(off_cpu->unsampled_ns, elapsed_ns);
        off_cpu->unsampled_ns -= off_cpu->unrecorded_ns;
    }
}

void off_cpu_look(struct thread *thread, int64_t now_ns, int64_t cpu_ns) {
    struct thread_off_cpu *off_cpu = &thread->off_cpu;
    if (off_cpu->is_waiting && cpu_ns == off_cpu->cpu_ns) {
        off_cpu->unrecorded_ns += now_ns - off_cpu->seen_ns;
    } else if (off_cpu->seen_ns != 0) {
        off_cpu_flush(thread);
        look_for_wait(thread, now_ns, cpu_ns);
    }
    off_cpu->seen_ns = now_ns;
    off_cpu->cpu_ns = cpu_ns;
    if (off_cpu->unrecorded_ns >= lesser(off_cpu->recorded_ns, LONGEST_UNRECORDED_NS)) {
        off_cpu_flush(thread);
    }
}

void off_cpu_forget(struct thread *thread) {
    memset(&thread->off_cpu, 0, offsetof(struct thread_off_cpu, wait));
}
