/* Puts a JVM's GC lines together into cycles, and places their steps in time.
 *
 * A step's line is stamped at its end, to the millisecond, while its length is given to the
 * microsecond. Steps that followed each other can therefore seem to overlap; the later one is then
 * moved, and no pause's length is ever changed by it. */
#include "read/gc_log/jvm_run.h"

#include "read/gc_log/jvm_phases.h"
#include "read/gc_log/log_text.h"

/* How far two rounded stamps can be from the truth between them. */
#define ROUNDING_NS (2 * MILLISECOND_NS)

bool jvm_is_stall(const char *message) {
    return starts_with(message, "Allocation Stall (") || starts_with(message, "Relocation Stall (");
}

bool jvm_is_trigger(const char *message) {
    return starts_with(message, "Trigger: ") || starts_with(message, "Trigger (");
}

struct jvm_run jvm_run_create(struct string_pool *strings, const struct jvm_line *first) {
    int64_t now_ns = first->clock ? first->time_ns : 0;
    return (struct jvm_run){
        .strings = strings,
        .clock = first->clock,
        .decorator_count = first->decorator_count,
        .pid = first->number,
        .first_ns = now_ns,
        .now_ns = now_ns,
        .last_ns = now_ns,
        .greatest_id = UNKNOWN,
        .latest_pause = NONE,
        .lane_end_ns = {UNKNOWN, UNKNOWN, UNKNOWN},
    };
}

static string_id intern(struct jvm_run *run, struct slice slice) {
    return string_intern(run->strings, slice.text, slice.length);
}

static struct jvm_cycle *cycle_find(struct jvm_run *run, int64_t id) {
    uint32_t index = map_get(&run->cycle_index, (uint64_t)id, 0);
    return index == MAP_ABSENT ? NULL : &run->cycles.items[index];
}

static struct jvm_cycle *cycle_get(struct jvm_run *run, int64_t id) {
    uint32_t *index = map_place(&run->cycle_index, (uint64_t)id, 0);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)run->cycles.count;
        struct jvm_cycle cycle = {
            .told = log_cycle_create(id, run->now_ns), .end_ns = UNKNOWN, .latest_pause = NONE};
        cycle.told.cause = run->next_cause;
        run->next_cause = 0;
        run->greatest_id = id > run->greatest_id ? id : run->greatest_id;
        VECTOR_PUSH(&run->cycles, cycle);
    }
    return &run->cycles.items[*index];
}

static void add_freed(struct jvm_cycle *cycle, int64_t bytes) {
    int64_t *freed_bytes = &cycle->told.amounts[GC_FREED_BYTES];
    *freed_bytes = add_saturating(*freed_bytes == UNKNOWN ? 0 : *freed_bytes, bytes);
}

/* What the heap shrank by was freed only if the mutators had no time to allocate meanwhile. */
static void read_heap(struct jvm_cycle *cycle, const struct jvm_step *step, bool is_brief) {
    if (step->heap_before_bytes == UNKNOWN) {
        return;
    }
    if (cycle->told.heap_before_bytes == UNKNOWN) {
        cycle->told.heap_before_bytes = step->heap_before_bytes;
    }
    cycle->told.heap_after_bytes = step->heap_after_bytes;
    if (is_brief) {
        add_freed(cycle, step->heap_before_bytes - step->heap_after_bytes);
    }
}

/* "Pause Young (Mixed) (G1 Evacuation Pause)" is of the kind "Young (Mixed)". */
static void read_kind_and_cause(struct jvm_run *run, struct jvm_cycle *cycle,
                                const struct jvm_step *step) {
    struct slice kind = step->title;
    if (slice_starts_with(kind, "Pause ")) {
        kind = (struct slice){kind.text + strlen("Pause "), kind.length - strlen("Pause ")};
    }
    bool names_cause = !slice_starts_with(kind, "Degenerated");
    bool starts_marking = false;
    struct slice remarks = step->remarks;
    for (struct slice remark; names_cause && jvm_remark_take(&remarks, &remark);) {
        enum jvm_remark meaning = jvm_remark_classify(remark);
        if (meaning == JVM_REMARK_KIND) {
            kind.length = (size_t)(remark.text + remark.length + 1 - kind.text);
            starts_marking = slice_is(remark, "Concurrent Start");
        } else if (meaning == JVM_REMARK_CAUSE) {
            cycle->told.cause = intern(run, remark);
            names_cause = false;
        }
        if (slice_starts_with(remark, "G1 ") && !run->collector) {
            run->collector = "G1";
        }
    }
    cycle->told.kind = intern(run, kind);
    if (starts_marking) {
        run->next_cause = cycle->told.cause;
    }
}

static struct jvm_placed_step *step_add(struct jvm_run *run, const struct jvm_cycle *cycle,
                                        struct slice label, int64_t duration_ns) {
    struct jvm_placed_step step = {
        .work.label = intern(run, label),
        .work.time = {run->now_ns, UNKNOWN, duration_ns},
        .work.cpu_ns = UNKNOWN,
        .cycle = cycle ? (uint32_t)(cycle - run->cycles.items) : NONE,
    };
    VECTOR_PUSH(&run->steps, step);
    return VECTOR_LAST(&run->steps);
}

static void cycle_include(struct jvm_cycle *cycle, int64_t start_ns, int64_t end_ns) {
    if (cycle->told.time.start_ns == UNKNOWN || start_ns < cycle->told.time.start_ns) {
        cycle->told.time.start_ns = start_ns;
    }
    cycle->end_ns = end_ns > cycle->end_ns ? end_ns : cycle->end_ns;
}

static void step_place(struct jvm_run *run, struct jvm_cycle *cycle, struct jvm_placed_step *step) {
    struct log_time *time = &step->work.time;
    if (!run->clock) {
        return;
    }
    int64_t *lane_end_ns = &run->lane_end_ns[step->lane];
    time->start_ns = run->now_ns - time->duration_ns;
    if (cycle->end_ns > time->start_ns && cycle->end_ns - time->start_ns < ROUNDING_NS) {
        time->start_ns = cycle->end_ns;
    }
    /* A wall clock that was set back moves nothing. */
    if (*lane_end_ns > time->start_ns && *lane_end_ns <= run->now_ns + ROUNDING_NS) {
        time->start_ns = *lane_end_ns;
    }
    /* A phase that holds those before it keeps only the time that they left. */
    if (!step->work.is_pause && time->start_ns + time->duration_ns > run->now_ns + ROUNDING_NS) {
        time->duration_ns = run->now_ns > time->start_ns ? run->now_ns - time->start_ns : 0;
    }
    *lane_end_ns = time->start_ns + time->duration_ns;
    cycle_include(cycle, time->start_ns, *lane_end_ns);
}

/* Some releases of Serial run a full collection inside the young one that failed, and log the
 * young one last, with the time of both. Returns the full one, or NULL. */
static const struct log_time *pause_inside(const struct jvm_run *run, const struct jvm_line *line,
                                           const struct jvm_step *step) {
    if (run->latest_pause == NONE || !slice_is(step->title, "Pause Young")) {
        return NULL;
    }
    const struct jvm_placed_step *inner = &run->steps.items[run->latest_pause];
    bool is_inside = strcmp(string_text(run->strings, inner->work.label), "Pause Full") == 0 &&
                     run->cycles.items[inner->cycle].told.id > line->id &&
                     inner->work.time.duration_ns <= step->duration_ns;
    return is_inside ? &inner->work.time : NULL;
}

static void read_pause(struct jvm_run *run, const struct jvm_line *line,
                       const struct jvm_step *step, bool collects) {
    struct jvm_cycle *cycle = cycle_get(run, line->id);
    const struct log_time *found = pause_inside(run, line, step);
    struct log_time inner = found ? *found : (struct log_time){0};
    struct jvm_placed_step *pause =
        step_add(run, cycle, step->title, step->duration_ns - inner.duration_ns);
    pause->work.is_pause = true;
    if (!found) {
        step_place(run, cycle, pause);
        read_heap(cycle, step, true);
    } else if (run->clock) {
        pause->work.time.start_ns = inner.start_ns - pause->work.time.duration_ns;
        cycle_include(cycle, pause->work.time.start_ns, inner.start_ns);
    }
    if (collects) {
        read_kind_and_cause(run, cycle, step);
    }
    if (collects && !run->clock && cycle->latest_pause == NONE) {
        cycle->told.time.duration_ns = pause->work.time.duration_ns;
    }
    run->latest_pause = (uint32_t)run->steps.count - 1;
    cycle->latest_pause = run->latest_pause;
}

static void read_concurrent_phase(struct jvm_run *run, const struct jvm_line *line,
                                  const struct jvm_step *step, enum gc_work work) {
    struct jvm_cycle *cycle = cycle_get(run, line->id);
    /* In G1 this one is the sum of steps that have lines of their own. */
    if (cycle->has_marked_from_roots && slice_is(step->title, "Concurrent Mark")) {
        return;
    }
    cycle->has_marked_from_roots |= slice_is(step->title, "Concurrent Mark From Roots");
    cycle->has_concurrent_step = true;
    read_heap(cycle, step, slice_is(step->title, "Concurrent cleanup"));
    /* With no clock, nothing says how much of it was a pause's time. */
    if (!run->clock) {
        return;
    }
    struct jvm_placed_step *phase = step_add(run, cycle, step->title, step->duration_ns);
    phase->work.work = work;
    phase->work.flags = GC_CONCURRENT;
    phase->lane = line->generation == 'O' ? JVM_LANE_OLD_GENERATION : JVM_LANE_CONCURRENT;
    step_place(run, cycle, phase);
}

static void read_cycle_line(struct jvm_run *run, const struct jvm_line *line,
                            const struct jvm_step *step, const struct jvm_title *title) {
    struct jvm_cycle *cycle = cycle_get(run, line->id);
    read_kind_and_cause(run, cycle, step);
    read_heap(cycle, step, false);
    cycle->is_open =
        step->duration_ns == UNKNOWN && step->heap_before_bytes == UNKNOWN && !step->is_aborted;
    if (step->duration_ns != UNKNOWN) {
        if (title->role == JVM_ROLE_MARK_CYCLE && !cycle->has_concurrent_step) {
            read_concurrent_phase(run, line, step, title->work);
        }
        cycle->has_own_duration = true;
        cycle->told.time.duration_ns = step->duration_ns;
        if (run->clock) {
            cycle_include(cycle, run->now_ns - step->duration_ns, run->now_ns);
        }
    } else if (run->clock && (cycle->is_open || cycle->told.time.start_ns != UNKNOWN)) {
        cycle_include(cycle, run->now_ns, run->now_ns);
    }
}

static enum line_verdict read_stall(struct jvm_run *run, const char *message) {
    const char *name = strchr(message, '(') + 1;
    const char *close = strrchr(name, ')');
    const char *at = close ? skip_spaces(close + 1) : "";
    int64_t duration_ns;
    if (!take_duration(&at, &duration_ns)) {
        return LINE_UNREADABLE;
    }
    struct slice label = {message, (size_t)(name - strlen(" (") - message)};
    struct jvm_placed_step *stall = step_add(run, NULL, label, duration_ns);
    stall->work.work = GC_WORK_STALL;
    stall->work.time.start_ns = run->clock ? run->now_ns - duration_ns : UNKNOWN;
    stall->thread = close > name ? string_intern(run->strings, name, (size_t)(close - name))
                                 : string_intern_text(run->strings, "unnamed");
    return LINE_READ;
}

/* Shenandoah: "Trigger: Average GC time (3.30 ms) is above ...". The words before the figures. */
static void read_trigger(struct jvm_run *run, const char *message) {
    const char *words = strstr(message, ": ");
    words = words ? words + strlen(": ") : "";
    size_t length = strcspn(words, "(0123456789");
    while (length && words[length - 1] == ' ') {
        length--;
    }
    run->next_cause = strstr(words, JVM_FORCED_CAUSE)
                          ? string_intern_text(run->strings, JVM_FORCED_CAUSE)
                          : string_intern(run->strings, words, length);
}

/* "User=0.01s Sys=0.00s Real=0.01s" follows a pause, and a row of ZGC's table tells what it freed.
 */
static void read_detail(struct jvm_run *run, const struct jvm_line *line) {
    struct jvm_cycle *cycle = cycle_find(run, line->id);
    const char *at = line->message;
    int64_t user_ns;
    int64_t system_ns;
    if (cycle && cycle->latest_pause != NONE && take_text(&at, "User=") &&
        take_duration(&at, &user_ns) && take_text(&at, " Sys=") && take_duration(&at, &system_ns)) {
        run->steps.items[cycle->latest_pause].work.cpu_ns = user_ns + system_ns;
    } else if (cycle && take_text(&at, "Reclaimed:")) {
        int64_t bytes = UNKNOWN;
        for (at = skip_spaces(at); *at; at = skip_spaces(at + strcspn(at, " "))) {
            take_size(&at, &bytes);
        }
        if (bytes != UNKNOWN) {
            add_freed(cycle, bytes);
        }
    }
}

/* Is a line that cannot be taken apart one that should have given figures? */
static bool is_missed(const struct jvm_line *line, enum jvm_role role) {
    if (role == JVM_ROLE_NONE) {
        return line->tags == JVM_TAGS_GC_ALONE && strstr(line->message, "->");
    }
    bool may_be_detail = role == JVM_ROLE_CONCURRENT_PHASE || role == JVM_ROLE_PAUSE_PHASE;
    return !may_be_detail || line->tags != JVM_TAGS_ABSENT;
}

/* Only a log without the level decorator lets such lines through. */
static bool is_of_one_thread(const struct jvm_step *step) {
    struct slice remarks = step->remarks;
    struct slice first;
    return jvm_remark_take(&remarks, &first) && jvm_remark_classify(first) == JVM_REMARK_THREAD;
}

static enum line_verdict read_step(struct jvm_run *run, const struct jvm_line *line) {
    const struct jvm_title *title = jvm_title_find(line->message);
    struct jvm_step step;
    if (title->role == JVM_ROLE_NONE || !jvm_step_read(line->message, &step)) {
        return is_missed(line, title->role) ? LINE_UNREADABLE : LINE_READ;
    }
    if (is_of_one_thread(&step)) {
        return LINE_READ;
    }
    run->collector = run->collector ? run->collector : title->collector;
    bool is_pause = title->role == JVM_ROLE_COLLECTING_PAUSE || title->role == JVM_ROLE_PAUSE;
    if (title->role == JVM_ROLE_MARK_CYCLE || title->role == JVM_ROLE_Z_CYCLE) {
        read_cycle_line(run, line, &step, title);
    } else if (step.duration_ns == UNKNOWN) {
        bool is_cut =
            step.heap_before_bytes != UNKNOWN || (is_pause && line->tags == JVM_TAGS_GC_ALONE);
        return is_cut ? LINE_UNREADABLE : LINE_READ;
    } else if (is_pause) {
        run->has_pause = true;
        read_pause(run, line, &step, title->role == JVM_ROLE_COLLECTING_PAUSE);
    } else if (title->role == JVM_ROLE_CONCURRENT_PHASE) {
        read_concurrent_phase(run, line, &step, title->work);
    } else {
        /* G1 prints these after the fact, so none is placed. */
        step_add(run, cycle_get(run, line->id), step.title, step.duration_ns)->work.work =
            title->work;
    }
    return LINE_READ;
}

enum line_verdict jvm_run_read(struct jvm_run *run, const struct jvm_line *line) {
    if (jvm_is_stall(line->message)) {
        run->collector = run->collector ? run->collector : "ZGC";
        return read_stall(run, line->message);
    }
    if (jvm_is_trigger(line->message)) {
        read_trigger(run, line->message);
        return LINE_READ;
    }
    read_detail(run, line);
    return line->tags == JVM_TAGS_OTHER_GC ? LINE_READ : read_step(run, line);
}
