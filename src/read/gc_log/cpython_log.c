/* Reads what CPython prints for each collection after gc.set_debug(gc.DEBUG_STATS):
 *
 *     gc: collecting generation 0...
 *     gc: done, 306 unreachable, 0 uncollectable, 0.0001s elapsed
 *
 * The collecting thread holds the interpreter's lock, so all of it is a pause. The lines have no
 * times, but whatever saved them may have stamped them as they came. */
#include "read/gc_log/log_events.h"
#include "read/gc_log/log_text.h"

#define BEGINNING "gc: collecting generation "
#define ENDING "gc: done"

struct cpython_run {
    struct log_collector collector;
    track_id thread;
    int64_t cycle_count;
    string_id kind; /* of the collection that has begun */
    int64_t end_ns; /* of the latest pause */
};

static enum line_claim recognise(const char *line, struct line_mark *mark) {
    for (const char *at = line; (at = find_text(at, "gc: ")); at++) {
        if (starts_with(at, BEGINNING) || starts_with(at, ENDING ", ")) {
            mark->start = at;
            mark->traits = LINE_TELLS;
            return LINE_OWN;
        }
    }
    return LINE_FOREIGN;
}

/* Where nothing was unreachable, older releases leave out the counts. */
static bool parse_ending(const char *at, int64_t *freed_objects, int64_t *duration_ns) {
    int64_t unreachable = 0;
    int64_t uncollectable = 0;
    if (!take_text(&at, ENDING ", ")) {
        return false;
    }
    bool has_counts = *skip_digits(at) == ' ';
    if (has_counts && !(take_count(&at, &unreachable) && take_text(&at, " unreachable, ") &&
                        take_count(&at, &uncollectable) && take_text(&at, " uncollectable, "))) {
        return false;
    }
    *freed_objects = unreachable - uncollectable;
    return take_seconds(&at, duration_ns) && take_text(&at, "s elapsed");
}

/* Stamps in whole seconds, or those given to a whole batch of lines, cannot place a pause. */
static bool has_usable_stamps(const struct log_run *log) {
    int64_t paused_ns = 0;
    bool has_fraction = false;
    for (const struct log_line *line = log->lines; line < log->lines + log->line_count; line++) {
        int64_t objects;
        int64_t duration_ns;
        if (line->saved_ns == UNKNOWN) {
            return false;
        }
        has_fraction |= line->saved_ns % SECOND_NS != 0;
        if (line > log->lines && parse_ending(line->text, &objects, &duration_ns)) {
            paused_ns = add_saturating(paused_ns, duration_ns);
        }
    }
    int64_t span_ns = log->lines[log->line_count - 1].saved_ns - log->lines->saved_ns;
    return has_fraction && span_ns > 0 && span_ns >= paused_ns;
}

static bool read_ending(struct cpython_run *run, const struct log_line *line) {
    bool is_timed = !(run->collector.flags & GC_UNTIMED);
    struct log_cycle cycle =
        log_cycle_create(run->cycle_count + 1, is_timed ? line->saved_ns : run->cycle_count);
    cycle.kind = run->kind;
    run->kind = 0;
    if (!parse_ending(line->text, &cycle.amounts[GC_FREED_OBJECTS], &cycle.time.duration_ns)) {
        return false;
    }
    if (is_timed) {
        int64_t start_ns = line->saved_ns - cycle.time.duration_ns;
        cycle.time.start_ns = start_ns > run->end_ns ? start_ns : run->end_ns;
        run->end_ns = cycle.time.start_ns + cycle.time.duration_ns;
    }
    run->cycle_count++;
    log_add_cycle(&run->collector, run->thread, &cycle);
    log_add_work(&run->collector, run->thread, &cycle,
                 &(struct log_work){.is_pause = true, .time = cycle.time});
    return true;
}

static void read_run(const struct log_run *log) {
    struct log_writer *writer = log_writer_create(log->builder);
    struct cpython_run run = {.collector = log_collector_create(writer, log, "cpython", UNKNOWN)};
    run.collector.has_one_cycle_at_a_time = true;
    run.thread = log_thread(&run.collector, "pauses");
    run.collector.flags |= has_usable_stamps(log) ? 0 : GC_UNTIMED;
    /* With no stamps or numbers, only this shows that the newest line is first. */
    bool is_reversed = starts_with(log->lines[0].text, ENDING) &&
                       starts_with(log->lines[log->line_count - 1].text, BEGINNING) &&
                       run.collector.flags & GC_UNTIMED;
    for (size_t i = 0; i < log->line_count; i++) {
        const struct log_line *line = &log->lines[is_reversed ? log->line_count - 1 - i : i];
        const char *at = line->text;
        if (take_text(&at, BEGINNING)) {
            const char *kind = at - strlen("generation ");
            run.kind = log_intern(writer, kind, (size_t)(skip_digits(at) - kind));
        } else if (!read_ending(&run, line)) {
            log_warn_unreadable(log, line);
        }
    }
    log_writer_finish(writer);
}

const struct log_dialect cpython_log_dialect = {
    .format = "cpython-log",
    .how_to_log = "CPython (gc.set_debug(gc.DEBUG_STATS))",
    .recognise = recognise,
    .read = read_run,
};
