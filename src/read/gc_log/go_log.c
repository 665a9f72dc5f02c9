/* Reads the line that Go prints for each cycle under GODEBUG=gctrace=1:
 *
 *     gc 7 @0.069s 3%: 0.25+3.7+0.002 ms clock, 0.50+0.25/2.5/0+0.004 ms cpu, 22->25->12 MB, ..., 2
 * P
 *
 * It is stamped at the cycle's start. The clock figures are a pause, the concurrent marking, and
 * another pause. The CPU figures are the same three, the marking divided into assists, background
 * and idle workers. The heap is given before and after the marking, and then what was live. */
#include "read/gc_log/log_events.h"
#include "read/gc_log/log_text.h"

struct collection {
    int64_t number;
    int64_t start_ns;
    int64_t clock_ns[3];
    int64_t first_pause_cpu_ns, assist_ns, background_ns, idle_ns, last_pause_cpu_ns;
    int64_t heap_bytes[3];
    int64_t processors; /* or 0 */
    bool is_forced;
};

struct go_run {
    struct log_collector collector;
    track_id pauses, workers, mutators;
    int64_t end_ns; /* of the latest cycle */
};

static bool take_opening(const char **at, int64_t *number, int64_t *start_ns) {
    return take_text(at, "gc ") && take_count(at, number) && take_text(at, " @") &&
           take_scaled(at, 9, start_ns) && *start_ns < GREATEST_LOG_TIME_NS && take_text(at, "s ");
}

static enum line_claim recognise(const char *line, struct line_mark *mark) {
    for (const char *start = line; (start = find_text(start, "gc ")); start++) {
        const char *at = start;
        if (take_opening(&at, &mark->number, &mark->time_ns)) {
            mark->start = start;
            mark->traits = LINE_TELLS | LINE_ONCE;
            return LINE_OWN;
        }
    }
    return LINE_FOREIGN;
}

static bool take_figure(const char **at, int64_t *ns, const char *after) {
    return take_milliseconds(at, ns) && take_text(at, after);
}

static bool parse(const char *at, struct collection *found) {
    *found = (struct collection){0};
    bool is_whole =
        take_opening(&at, &found->number, &found->start_ns) && take_through(&at, "%: ") &&
        take_figure(&at, &found->clock_ns[0], "+") && take_figure(&at, &found->clock_ns[1], "+") &&
        take_figure(&at, &found->clock_ns[2], " ms clock, ") &&
        take_figure(&at, &found->first_pause_cpu_ns, "+") &&
        take_figure(&at, &found->assist_ns, "/") && take_figure(&at, &found->background_ns, "/") &&
        take_figure(&at, &found->idle_ns, "+") &&
        take_figure(&at, &found->last_pause_cpu_ns, " ms cpu, ") &&
        take_mebibytes(&at, &found->heap_bytes[0]) && take_text(&at, "->") &&
        take_mebibytes(&at, &found->heap_bytes[1]) && take_text(&at, "->") &&
        take_mebibytes(&at, &found->heap_bytes[2]) && take_text(&at, " MB");
    while (is_whole && !found->processors && take_through(&at, ", ")) {
        int64_t count;
        found->processors = take_count(&at, &count) && take_text(&at, " P") ? count : 0;
    }
    found->is_forced = starts_with(at, " (forced)");
    return is_whole;
}

/* The assists are summed over all goroutines. Processors that did no marking of their own were
 * running goroutines, so each of those lost its part of the sum. */
static int64_t assist_per_goroutine_ns(const struct collection *found) {
    double mark_ns = (double)found->clock_ns[1];
    double busy_ns =
        (double)found->processors * mark_ns - (double)found->background_ns - (double)found->idle_ns;
    return busy_ns > mark_ns ? (int64_t)((double)found->assist_ns * mark_ns / busy_ns)
                             : found->assist_ns;
}

static void add_pause(struct go_run *run, const struct log_cycle *cycle, const char *label,
                      struct log_time time, int64_t cpu_ns) {
    struct log_work pause = {
        .is_pause = true,
        .label = log_intern_text(run->collector.writer, label),
        .time = time,
        .has_cpu_time = true,
        .cpu_ns = cpu_ns,
    };
    log_add_work(&run->collector, run->pauses, cycle, &pause);
}

static void add_marking(struct go_run *run, const struct log_cycle *cycle,
                        const struct collection *found, int64_t start_ns) {
    struct log_writer *writer = run->collector.writer;
    int64_t end_ns = start_ns + found->clock_ns[1];
    struct log_work marking = {
        .work = GC_WORK_MARK,
        .flags = GC_CONCURRENT,
        .label = log_intern_text(writer, "concurrent mark"),
        .time = {end_ns, start_ns, found->clock_ns[1]},
        .has_cpu_time = true,
        .cpu_ns = found->assist_ns + found->background_ns + found->idle_ns,
    };
    log_add_work(&run->collector, run->workers, cycle, &marking);
    struct log_work assists = {
        .work = GC_WORK_MARK,
        .flags = GC_INCREMENTAL,
        .label = log_intern_text(writer, "mark assist"),
        .time = {end_ns, UNKNOWN, found->assist_ns},
        .window_ns = found->clock_ns[1],
        .per_thread_ns = assist_per_goroutine_ns(found),
    };
    log_add_work(&run->collector, run->mutators, cycle, &assists);
}

static void add_collection(struct go_run *run, const struct collection *found) {
    /* The stamp is cut to the millisecond, and the figures to two digits. */
    int64_t start_ns = found->start_ns > run->end_ns ? found->start_ns : run->end_ns;
    int64_t marking_ns = start_ns + found->clock_ns[0];
    int64_t marked_ns = marking_ns + found->clock_ns[1];
    run->end_ns = marked_ns + found->clock_ns[2];

    struct log_cycle cycle = log_cycle_create(found->number, start_ns);
    cycle.kind = log_intern_text(run->collector.writer, "concurrent");
    cycle.cause = found->is_forced ? log_intern_text(run->collector.writer, "runtime.GC") : 0;
    cycle.flags = found->is_forced ? GC_FORCED : 0;
    cycle.time = (struct log_time){start_ns, start_ns, run->end_ns - start_ns};
    cycle.heap_before_bytes = found->heap_bytes[0];
    cycle.heap_after_bytes = found->heap_bytes[2];
    cycle.amounts[GC_FREED_BYTES] = found->heap_bytes[1] - found->heap_bytes[2];
    log_add_cycle(&run->collector, run->pauses, &cycle);

    add_pause(run, &cycle, "sweep termination",
              (struct log_time){start_ns, start_ns, found->clock_ns[0]}, found->first_pause_cpu_ns);
    add_marking(run, &cycle, found, marking_ns);
    add_pause(run, &cycle, "mark termination",
              (struct log_time){marked_ns, marked_ns, found->clock_ns[2]},
              found->last_pause_cpu_ns);
}

static void read_run(const struct log_run *log) {
    struct log_writer *writer = log_writer_create(log->builder);
    struct go_run run = {.collector = log_collector_create(writer, log, "go", UNKNOWN)};
    run.collector.has_one_cycle_at_a_time = true;
    run.pauses = log_thread(&run.collector, "pauses");
    run.workers = log_thread(&run.collector, "concurrent");
    run.mutators = log_thread(&run.collector, "goroutines");
    const struct log_line *end = log->lines + log->line_count;
    bool has_start = log->lines->number == 1 && log->lines->time_ns < LEAST_UNIX_TIME_NS;
    log_add_life(&run.collector, run.pauses, has_start ? 0 : log->lines->time_ns, end[-1].time_ns);
    for (const struct log_line *line = log->lines; line < end; line++) {
        struct collection found;
        if (parse(line->text, &found)) {
            add_collection(&run, &found);
        } else {
            log_warn_unreadable(log, line);
        }
    }
    log_writer_finish(writer);
}

const struct log_dialect go_log_dialect = {
    .format = "go-log",
    .how_to_log = "Go (GODEBUG=gctrace=1)",
    .recognise = recognise,
    .read = read_run,
};
