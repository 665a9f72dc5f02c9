/* Reads the JVM's unified GC log, and tells apart the JVMs that wrote to it.
 *
 * A log may hold one run after another, or with the pid and tid decorators several at once. */
#include "read/gc_log/jvm_phases.h"
#include "read/gc_log/jvm_run.h"
#include "read/gc_log/log_text.h"

struct jvm_log {
    struct builder *builder;
    VECTOR(struct jvm_run) runs;
    struct map latest_run; /* by pid, or UNKNOWN */
};

/* Under no decorators at all, only a known message sets a line apart from a program's own. */
static bool is_gc_line(const struct jvm_line *line) {
    if (line->id != UNKNOWN) {
        return line->tags || line->clock || jvm_title_find(line->message)->role != JVM_ROLE_NONE ||
               starts_with(line->message, "User=") || starts_with(line->message, "Reclaimed:");
    }
    return jvm_collector_announced(line->message) || jvm_is_stall(line->message) ||
           (line->tags && jvm_is_trigger(line->message));
}

static bool claims(const char *text) {
    struct jvm_line line = jvm_line_read(text);
    return is_gc_line(&line) || line.tags;
}

static bool starts_run(const struct jvm_run *run, const struct jvm_line *line) {
    if (line->clock != run->clock) {
        return true;
    }
    if (jvm_collector_announced(line->message)) {
        return run->collector || run->cycles.count;
    }
    /* Numbers that were used before come again. A concurrent cycle's lines come late too, but not
     * with the time running backwards. */
    bool is_earlier = line->clock && line->time_ns < run->last_ns - (line->id ? SECOND_NS : 0);
    return line->id != UNKNOWN && line->id <= run->greatest_id && is_earlier &&
           (line->id || run->greatest_id);
}

static void run_advance(struct jvm_run *run, const struct jvm_line *line) {
    run->now_ns = run->clock ? line->time_ns : run->now_ns + 1;
    run->last_ns = run->now_ns > run->last_ns ? run->now_ns : run->last_ns;
    /* A lone number that changes is a tid. */
    run->pid = line->number == run->pid ? run->pid : UNKNOWN;
}

static enum line_verdict read_line(void *state, const char *text) {
    struct jvm_log *log = state;
    struct jvm_line line = jvm_line_read(text);
    uint64_t key = (uint64_t)(line.number_is_pid ? line.number : UNKNOWN);
    uint32_t index = map_get(&log->latest_run, key, 0);
    struct jvm_run *run = index == MAP_ABSENT ? NULL : &log->runs.items[index];

    bool is_alike = run && line.clock == run->clock && line.decorator_count == run->decorator_count;
    if (!is_gc_line(&line) && !(is_alike && jvm_is_trigger(line.message))) {
        if (is_alike && line.clock) {
            run_advance(run, &line);
        }
        return LINE_OTHER;
    }
    if (!run || starts_run(run, &line)) {
        *map_place(&log->latest_run, key, 0) = (uint32_t)log->runs.count;
        VECTOR_PUSH(&log->runs, jvm_run_create(&builder_catalog(log->builder)->strings, &line));
        run = VECTOR_LAST(&log->runs);
    }
    run_advance(run, &line);
    const char *collector = jvm_collector_announced(line.message);
    if (collector) {
        run->collector = collector;
        return LINE_READ;
    }
    return line.is_verbose ? LINE_READ : jvm_run_read(run, &line);
}

static void *begin(struct builder *builder) {
    struct jvm_log *log = memory_allocate(1, sizeof *log);
    log->builder = builder;
    return log;
}

static void end(void *state) {
    struct jvm_log *log = state;
    for (size_t i = 0; i < log->runs.count; i++) {
        jvm_run_finish(&log->runs.items[i], log->builder);
    }
    VECTOR_FREE(&log->runs);
    map_free(&log->latest_run);
    memory_free(log);
}

const struct log_dialect jvm_log_dialect = {"jvm-log", claims, begin, read_line, end};
