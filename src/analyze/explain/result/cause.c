#include "analyze/explain/result/cause.h"

#include "analyze/rounding.h"

#include <string.h>

/* A page fault costs at least about this, so fewer than would fill a part of the time go unsaid. */
static const double page_fault_ns = 250;
static const double least_faulting_share = 0.05;

void causes_free(struct causes *causes) {
    VECTOR_FREE(causes);
    arena_free(&causes->arena);
}

const char *cause_kind_name(enum cause_kind kind) {
    static const char *const names[] = {
        [CAUSE_GC] = "gc",         [CAUSE_SUSPENDED] = "suspended", [CAUSE_OFF_CPU] = "off_cpu",
        [CAUSE_QUEUED] = "queued", [CAUSE_UNKNOWN] = "unknown",     [CAUSE_SPAN] = "span",
        [CAUSE_SELF] = "self",
    };
    return names[kind];
}

const char *cause_reason_name(const struct cause *cause) {
    static const char *const names[THREAD_OFF_CPU + 1] = {
        [THREAD_CPU_WAIT] = "cpu_wait", [THREAD_LOCK] = "lock",       [THREAD_IO] = "io",
        [THREAD_SLEEP] = "sleep",       [THREAD_BLOCKED] = "blocked",
    };
    return cause->kind == CAUSE_OFF_CPU ? names[cause->reason] : NULL;
}

static void describe_lock(const struct cause *cause, struct text *text) {
    text_add(text, "waiting for a lock");
    if (cause->thread) {
        text_format(text, " held by %s", cause->thread);
    }
    if (cause->holder_span) {
        text_format(text, " (%s)", cause->holder_span);
    }
}

static void describe_blocking(const struct cause *cause, struct text *text) {
    /* With --auto, a blocking call is a span of the same name. */
    bool is_call =
        cause->reason == THREAD_IO && cause->call && strcmp(cause->name, cause->call) == 0;
    if (!is_call && cause->name != cause->awaited) {
        text_format(text, "%s: ", cause->name);
    }
    if (cause->reason == THREAD_LOCK) {
        describe_lock(cause, text);
    } else if (cause->reason == THREAD_SLEEP) {
        text_add(text, "sleeping");
    } else if (cause->reason == THREAD_IO) {
        text_add(text, cause->call ? cause->call : "waiting for I/O");
    } else {
        text_format(text, "blocked%s%s", cause->call ? " in " : "", cause->call ? cause->call : "");
    }
    if (cause->target) {
        text_format(text, " (%s)",
                    cause->target[0] == '/' ? path_last_part(cause->target) : cause->target);
    }
}

static void describe_off_cpu(const struct cause *cause, struct text *text) {
    if (cause->reason == THREAD_CPU_WAIT) {
        text_add(text, "waiting for a CPU");
        text_add(text, cause->is_throttled ? " (throttled by its cgroup)" : "");
    } else if (cause->reason == THREAD_OFF_CPU) {
        text_format(text, "off CPU in %s", cause->name);
    } else {
        describe_blocking(cause, text);
    }
}

static void describe_kind(const struct cause *cause, struct text *text) {
    switch (cause->kind) {
    case CAUSE_GC:
        text_format(text, "gc %s (%s)", gc_time_name(cause->gc_time), cause->name);
        break;
    case CAUSE_SUSPENDED:
        if (cause->name != cause->awaited) {
            text_format(text, "%s: ", cause->name);
        }
        text_add(text, "suspended (switched out)");
        break;
    case CAUSE_OFF_CPU:
        describe_off_cpu(cause, text);
        break;
    case CAUSE_QUEUED:
        text_add(text, cause->name ? "queued behind " : "queued, behind no span");
        text_add(text, cause->name ? cause->name : "");
        break;
    case CAUSE_UNKNOWN:
        text_format(text, "unknown: events in %s were lost", cause->name);
        break;
    case CAUSE_SPAN:
        if (cause->caller) {
            text_format(text, "%s > ", cause->caller);
        }
        text_add(text, cause->name);
        break;
    case CAUSE_SELF:
        text_format(text, "%s itself", cause->name);
        break;
    }
}

bool cause_has_many_faults(const struct cause *cause) {
    return cause->page_faults >= 1 && cause->extra_ns > 0 &&
           cause->page_faults * page_fault_ns >= least_faulting_share * cause->extra_ns;
}

void cause_describe(const struct cause *cause, struct text *text) {
    bool is_awaited_span = cause->kind == CAUSE_SPAN && cause->name == cause->awaited;
    if (cause->awaited) {
        /* Of a lock, the thread is the holder. */
        bool has_thread = cause->thread && cause->reason != THREAD_LOCK;
        text_format(text, "-> %s%s%s", cause->awaited, has_thread ? " on " : "",
                    has_thread ? cause->thread : "");
        text_add(text, is_awaited_span ? "" : ": ");
    }
    if (!is_awaited_span) {
        describe_kind(cause, text);
    }
    if (cause_has_many_faults(cause)) {
        text_format(text, ", with %s page faults", format_count(llround(cause->page_faults)).text);
    }
}

void cause_identify(const struct cause *cause, struct text *text) {
    struct cause lasting = *cause;
    lasting.caller = NULL;
    lasting.thread = NULL;
    lasting.target = NULL;
    lasting.page_faults = NAN;
    cause_describe(&lasting, text);
}

/* A demangled name has its own brackets. */
static void describe_call(const char *function, struct text *text) {
    text_add(text, function);
    text_add(text, strpbrk(function, "([") ? "" : "()");
}

void cause_function_describe(const struct cause_function *function, struct text *text) {
    if (function->caller_count) {
        describe_call(function->callers[0], text);
        text_add(text, " > ");
    }
    describe_call(function->name, text);
}
