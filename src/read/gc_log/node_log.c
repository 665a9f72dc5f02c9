/* Reads the line that V8 prints for each collection under --trace-gc:
 *
 *     [7402:0x358b70d0] 1344 ms: Mark-Compact 88.1 (120.0) -> 17.0 (54.0) MB, 27.15 / 0.00 ms
 *     (+ 6.5 ms in 21 steps since start of marking, ..., walltime since start of marking 36 ms)
 *     (average mu = 0.885, current mu = 0.944) testing; GC in old space requested
 *
 * It is stamped at the pause's end. Each isolate has its own heap, and counts from its own start.
 */
#include "read/gc_log/log_events.h"
#include "read/gc_log/log_text.h"

#include <stdlib.h>

struct opening {
    int64_t pid;
    uint64_t isolate;
    int64_t time_ns;
};

struct node_run {
    struct log_collector collector;
    track_id thread;
    int64_t cycle_count;
    int64_t end_ns; /* of the latest pause */
};

/* Newer releases add the isolate's number, and on Windows its address has no "0x". */
static bool take_opening(const char **at, struct opening *opening) {
    if (!take_text(at, "[") || !take_count(at, &opening->pid) || !take_text(at, ":")) {
        return false;
    }
    char *end;
    opening->isolate = strtoull(*at, &end, 16);
    bool has_address = end - *at > 4;
    *at = *end == ':' ? skip_digits(end + 1) : end;
    if (!has_address || !take_text(at, "]")) {
        return false;
    }
    *at = skip_spaces(*at);
    return take_scaled(at, 6, &opening->time_ns) && opening->time_ns < GREATEST_LOG_TIME_NS &&
           take_text(at, " ms: ");
}

static bool names_collection(const char *at) {
    take_text(&at, "Incremental ");
    take_text(&at, "Minor ");
    return starts_with(at, "Scavenge ") || starts_with(at, "Mark-");
}

static enum line_claim recognise(const char *line, struct line_mark *mark) {
    for (const char *start = line; (start = strchr(start, '[')); start++) {
        const char *at = start;
        struct opening opening;
        if (take_opening(&at, &opening) && names_collection(at)) {
            mark->start = start;
            mark->time_ns = opening.time_ns;
            mark->writer = opening.isolate ^ (uint64_t)opening.pid << 42;
            mark->traits = LINE_TELLS;
            return LINE_OWN;
        }
    }
    return LINE_FOREIGN;
}

/* "88.1 (120.0)" is what is used, and what is committed. */
static bool take_heap(const char **at, int64_t *bytes) {
    return take_mebibytes(at, bytes) && take_text(at, " (") && take_through(at, ")");
}

/* The cause follows the last remark. A reason for the kind of collection may follow it. */
static string_id read_cause(struct log_writer *writer, const char *at) {
    for (at = skip_spaces(at); *at == '('; at = skip_spaces(at)) {
        if (!take_through(&at, ")")) {
            return 0;
        }
    }
    size_t length = strcspn(at, ";,\"|");
    static const char *const reasons[] = {" GC in old space requested",
                                          " scavenge might not succeed"};
    for (size_t i = 0; i < COUNT_OF(reasons); i++) {
        const char *reason = find_text(at, reasons[i]);
        length = reason && (size_t)(reason - at) < length ? (size_t)(reason - at) : length;
    }
    return log_intern(writer, at, length);
}

static void add_marking_steps(struct node_run *run, const struct log_cycle *cycle, const char *at) {
    int64_t steps_ns;
    int64_t wall_ns;
    if (!take_through(&at, "(+ ") || !take_milliseconds(&at, &steps_ns)) {
        return;
    }
    int64_t window_ns = steps_ns;
    if (take_through(&at, "walltime since start of marking ") && take_milliseconds(&at, &wall_ns) &&
        wall_ns - cycle->time.duration_ns > steps_ns) {
        window_ns = wall_ns - cycle->time.duration_ns;
    }
    struct log_work steps = {
        .work = GC_WORK_MARK,
        .flags = GC_INCREMENTAL,
        .label = log_intern_text(run->collector.writer, "incremental marking"),
        .time = {cycle->time.start_ns, UNKNOWN, steps_ns},
        .window_ns = window_ns,
    };
    log_add_work(&run->collector, run->thread, cycle, &steps);
}

static bool read_line(struct node_run *run, const char *at) {
    struct log_writer *writer = run->collector.writer;
    struct opening opening;
    if (!take_opening(&at, &opening)) {
        return false;
    }
    const char *kind = at;
    at += strcspn(at, "0123456789");
    struct log_cycle cycle = log_cycle_create(run->cycle_count + 1, opening.time_ns);
    cycle.kind = log_intern(writer, kind, (size_t)(at - kind) - (at[-1] == ' '));
    if (!take_heap(&at, &cycle.heap_before_bytes) || !take_text(&at, " -> ") ||
        !take_heap(&at, &cycle.heap_after_bytes) || !take_text(&at, " MB, ") ||
        (starts_with(at, "pooled: ") && !take_through(&at, " MB, ")) ||
        !take_milliseconds(&at, &cycle.time.duration_ns) || !take_through(&at, " ms")) {
        return false;
    }
    cycle.cause = read_cause(writer, at);
    cycle.flags = cycle.cause == log_intern_text(writer, "testing") ? GC_FORCED : 0;
    cycle.amounts[GC_FREED_BYTES] = cycle.heap_before_bytes - cycle.heap_after_bytes;

    /* The stamp is rounded to the millisecond. */
    int64_t start_ns = opening.time_ns - cycle.time.duration_ns;
    cycle.time.start_ns = start_ns > run->end_ns ? start_ns : run->end_ns;
    run->end_ns = cycle.time.start_ns + cycle.time.duration_ns;
    run->cycle_count++;
    add_marking_steps(run, &cycle, at);
    log_add_cycle(&run->collector, run->thread, &cycle);
    log_add_work(&run->collector, run->thread, &cycle,
                 &(struct log_work){.is_pause = true, .time = cycle.time});
    return true;
}

static void read_run(const struct log_run *log) {
    const char *first = log->lines->text;
    struct opening opening = {.pid = UNKNOWN};
    take_opening(&first, &opening);
    struct log_writer *writer = log_writer_create(log->builder);
    struct node_run run = {.collector = log_collector_create(writer, log, "v8", opening.pid)};
    run.collector.flags |= GC_THREAD_LOCAL;
    run.collector.has_one_cycle_at_a_time = true;
    struct text name = {0};
    text_format(&name, "isolate 0x%llx", (unsigned long long)opening.isolate);
    run.thread = log_thread(&run.collector, text_string(&name));
    text_free(&name);

    const struct log_line *end = log->lines + log->line_count;
    log_add_life(&run.collector, run.thread, log_run_start_ns(log), end[-1].time_ns);
    for (const struct log_line *line = log->lines; line < end; line++) {
        if (!read_line(&run, line->text)) {
            log_warn_unreadable(log, line);
        }
    }
    log_writer_finish(writer);
}

const struct log_dialect node_log_dialect = {
    .format = "node-log",
    .how_to_log = "Node (--trace-gc)",
    .recognise = recognise,
    .read = read_run,
};
