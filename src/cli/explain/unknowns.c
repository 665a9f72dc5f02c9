#include "cli/explain/unknowns.h"

#include "cli/table.h"
#include "model/types/catalog_queries.h"

#include <string.h>

/* What a part of the extra time must come to before it matters that nothing tells more of it. */
static const double least_share = 0.25;
static const double least_ns = 200e3;

struct vague_time {
    double own_ns;
    double unmeasured_ns; /* a part of own_ns */
    double off_cpu_ns;    /* with no reason, or blocked in no known call */
};

static struct vague_time add_up(const struct causes *causes) {
    struct vague_time time = {0};
    for (size_t i = 0; i < causes->count; i++) {
        const struct cause *cause = &causes->items[i];
        if (cause->kind == CAUSE_SPAN || cause->kind == CAUSE_SELF) {
            time.own_ns += cause->extra_ns;
            time.unmeasured_ns += cause->unmeasured_ns;
        } else if (cause->reason == THREAD_OFF_CPU ||
                   (cause->reason == THREAD_BLOCKED && !cause->call)) {
            time.off_cpu_ns += cause->extra_ns;
        }
    }
    return time;
}

static bool matters(const struct explanation *explanation, double time_ns) {
    return time_ns >= least_ns && time_ns >= least_share * (double)explanation->extra_ns;
}

/* NULL if there is nothing to say. */
static const char *find_note(const struct explanation *explanation, const struct trace *trace) {
    static const char *const off_cpu_notes[] = {
        [CONTEXT_CPU_ONLY] =
            "The process could not read /proc, so why its threads were off the CPU is unknown.",
        [CONTEXT_NO_CALLS] =
            "The trace has no system calls, so what its threads were blocked in is unknown.",
        [CONTEXT_FULL] =
            "Blocking calls are sampled, so what a short wait was for is often unknown.",
    };
    struct vague_time time = add_up(&explanation->causes);
    if (explanation->is_threadless && matters(explanation, time.own_ns)) {
        return "An async span has no thread of its own, so its waits cannot be told from its work.";
    }
    if (explanation->context == CONTEXT_NONE) {
        return matters(explanation, time.own_ns + time.off_cpu_ns)
                   ? "The trace has no thread states, so a wait for a CPU, a lock or I/O cannot be "
                     "told from work."
                   : NULL;
    }
    /* A kernel's own events miss nothing. */
    bool is_sampled = strcmp(catalog_combined_source(&trace->catalog).format, "etch") == 0;
    if (matters(explanation, time.off_cpu_ns) &&
        (is_sampled || explanation->context != CONTEXT_FULL)) {
        return off_cpu_notes[explanation->context];
    }
    if (is_sampled && explanation->open_count && matters(explanation, time.own_ns)) {
        return "Until a span's next event, its waits for a CPU cannot be told from its work.";
    }
    if (is_sampled && matters(explanation, time.unmeasured_ns)) {
        return "Waits under 0.7 ms may count as work here. etch record --cpu-time CATEGORY "
               "measures them.";
    }
    return NULL;
}

void print_what_is_unknown(const struct explanation *explanation, const struct trace *trace) {
    const char *note = find_note(explanation, trace);
    if (note) {
        print_line("%s", "");
        print_line("  %s", note);
    }
}
