/* Puts the messages of a unified log together into cycles and steps. */
#include "read/gc_log/jvm/jvm_messages.h"

#include "read/gc_log/jvm/jvm_phases.h"
#include "read/gc_log/log_text.h"

static string_id intern(struct jvm_run *run, struct slice slice) {
    return log_intern(run->writer, slice.text, slice.length);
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
    return jvm_run_add_step(run, cycle, intern(run, label), duration_ns);
}

static void read_heap(struct jvm_cycle *cycle, const struct jvm_step *step, bool is_brief) {
    jvm_cycle_add_heap(cycle, step->heap_before_bytes, step->heap_after_bytes, is_brief);
}

/* Some releases of Serial run a full collection inside the young one that failed, and log the
 * young one last, with the time of both. They are one pause, which stays the full one's. */
static bool widen_inner_pause(struct jvm_run *run, struct jvm_cycle *young,
                              const struct jvm_step *step) {
    if (run->latest_pause == NONE || !slice_is(step->title, "Pause Young")) {
        return false;
    }
    struct jvm_placed_step *inner = &run->steps.items[run->latest_pause];
    struct log_time *time = &inner->work.time;
    if (run->cycles.items[inner->cycle].told.id <= young->told.id ||
        inner->work.label != log_intern_text(run->writer, "Pause Full") ||
        time->duration_ns > step->duration_ns) {
        return false;
    }
    if (run->is_timed) {
        int64_t full_start_ns = time->start_ns;
        int64_t start_ns = full_start_ns - (step->duration_ns - time->duration_ns);
        time->start_ns =
            start_ns > run->earlier_pause_end_ns ? start_ns : run->earlier_pause_end_ns;
        run->lane_end_ns[JVM_LANE_PAUSES] = time->start_ns + step->duration_ns;
        jvm_cycle_include(young, start_ns, full_start_ns);
        jvm_cycle_include(&run->cycles.items[inner->cycle], time->start_ns,
                          run->lane_end_ns[JVM_LANE_PAUSES]);
    }
    time->duration_ns = step->duration_ns;
    young->latest_pause = run->latest_pause;
    return true;
}

static void read_pause(struct jvm_run *run, const struct jvm_line *line,
                       const struct jvm_step *step, bool collects) {
    struct jvm_cycle *cycle = jvm_run_cycle(run, line->id);
    if (!widen_inner_pause(run, cycle, step)) {
        jvm_run_add_pause(run, cycle, intern(run, step->title), step->duration_ns, collects);
        read_heap(cycle, step, true);
    }
    if (collects) {
        read_kind_and_cause(run, cycle, step);
    }
}

static void read_concurrent_phase(struct jvm_run *run, const struct jvm_line *line,
                                  const struct jvm_step *step, enum gc_work work) {
    struct jvm_cycle *cycle = jvm_run_cycle(run, line->id);
    /* In G1 this one is the sum of steps that have lines of their own. */
    if (cycle->has_marked_from_roots && slice_is(step->title, "Concurrent Mark")) {
        return;
    }
    cycle->has_marked_from_roots |= slice_is(step->title, "Concurrent Mark From Roots");
    cycle->has_concurrent_step = true;
    read_heap(cycle, step, slice_is(step->title, "Concurrent cleanup"));
    /* With no clock, nothing says how much of it was a pause's time. */
    if (!run->is_timed) {
        return;
    }
    struct jvm_placed_step *phase = step_add(run, cycle, step->title, step->duration_ns);
    phase->work.work = work;
    phase->work.flags = GC_CONCURRENT;
    phase->lane = line->generation == 'O' ? JVM_LANE_OLD_GENERATION : JVM_LANE_CONCURRENT;
    jvm_run_place(run, cycle, phase);
}

static void read_cycle_line(struct jvm_run *run, const struct jvm_line *line,
                            const struct jvm_step *step, const struct jvm_title *title) {
    struct jvm_cycle *cycle = jvm_run_cycle(run, line->id);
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
        if (run->is_timed) {
            jvm_cycle_include(cycle, run->now_ns - step->duration_ns, run->now_ns);
        }
    } else if (run->is_timed && (cycle->is_open || cycle->told.time.start_ns != UNKNOWN)) {
        jvm_cycle_include(cycle, run->now_ns, run->now_ns);
    }
}

static struct jvm_placed_step *stall_add(struct jvm_run *run, struct slice label,
                                         struct slice thread, int64_t duration_ns) {
    struct jvm_placed_step *stall = step_add(run, NULL, label, duration_ns);
    stall->work.work = GC_WORK_STALL;
    stall->thread = thread.length ? intern(run, thread) : log_intern_text(run->writer, "unnamed");
    return stall;
}

/* ZGC: "Allocation Stall (main) 13.899ms" */
static bool read_stall(struct jvm_run *run, const char *message) {
    const char *name = strchr(message, '(') + 1;
    const char *close = strrchr(name, ')');
    const char *at = close ? skip_spaces(close + 1) : "";
    int64_t duration_ns;
    if (!take_duration(&at, &duration_ns)) {
        return false;
    }
    run->collector = run->collector ? run->collector : "ZGC";
    struct slice label = {message, (size_t)(name - strlen(" (") - message)};
    struct jvm_placed_step *stall =
        stall_add(run, label, (struct slice){name, (size_t)(close - name)}, duration_ns);
    stall->work.time.start_ns = run->is_timed ? run->now_ns - duration_ns : UNKNOWN;
    return true;
}

/* Shenandoah: "17 of 222 ms (7.8%): main" is how long a thread was held back since the last such
 * table. Returns the thread's name; NULL for any other line, and for the table's sums. */
static const char *parse_pacing(const char *at, int64_t *paced_ns, int64_t *window_ns) {
    if (!take_milliseconds(&at, paced_ns) || !take_text(&at, " of ")) {
        return NULL;
    }
    at = skip_spaces(at);
    bool is_row =
        take_milliseconds(&at, window_ns) && take_text(&at, " ms (") && take_through(&at, "%): ");
    return is_row && *at != '<' ? at : NULL;
}

static void read_pacing(struct jvm_run *run, const char *message) {
    int64_t paced_ns;
    int64_t window_ns;
    const char *thread = parse_pacing(message, &paced_ns, &window_ns);
    if (thread && paced_ns) {
        struct slice label = {"Pacing", strlen("Pacing")};
        stall_add(run, label, (struct slice){thread, strlen(thread)}, paced_ns)->work.window_ns =
            run->is_timed ? window_ns : 0;
    }
}

/* Safepoint "G1CollectFull", ... Reaching safepoint: 1603 ns, ... Total: 7234496 ns */
static bool read_safepoint(struct jvm_run *run, const char *at) {
    take_text(&at, "Safepoint \"");
    bool is_of_collector = jvm_is_collector_operation(at);
    int64_t reaching_ns;
    int64_t total_ns;
    if (!take_through(&at, "Reaching safepoint: ") || !take_count(&at, &reaching_ns) ||
        !take_through(&at, "Total: ") || !take_count(&at, &total_ns) || !take_text(&at, " ns") ||
        reaching_ns > total_ns || total_ns > 366 * DAY_NS) {
        return false;
    }
    jvm_run_add_safepoint(run, reaching_ns, total_ns, is_of_collector);
    return true;
}

/* Shenandoah: "Trigger: Average GC time (3.30 ms) is above ...". The words before the figures. */
static void read_trigger(struct jvm_run *run, const char *message) {
    const char *words = find_text(message, ": ");
    words = words ? words + strlen(": ") : "";
    size_t length = strcspn(words, "(0123456789");
    while (length && words[length - 1] == ' ') {
        length--;
    }
    const char *forced = jvm_forced_cause_in(words);
    run->next_cause =
        forced ? log_intern_text(run->writer, forced) : log_intern(run->writer, words, length);
}

/* "User=0.01s Sys=0.00s Real=0.01s" follows a pause, and a row of ZGC's table tells what it freed.
 */
static void read_detail(struct jvm_run *run, const struct jvm_line *line) {
    struct jvm_cycle *cycle = jvm_run_find_cycle(run, line->id);
    const char *at = line->message;
    int64_t user_ns;
    int64_t system_ns;
    if (cycle && cycle->latest_pause != NONE && take_text(&at, "User=") &&
        take_duration(&at, &user_ns) && take_text(&at, " Sys=") && take_duration(&at, &system_ns)) {
        jvm_run_set_cpu_time(run, cycle->latest_pause, user_ns + system_ns);
    } else if (cycle && take_text(&at, "Reclaimed:")) {
        int64_t bytes = UNKNOWN;
        for (at = skip_spaces(at); *at; at = skip_spaces(at + strcspn(at, " "))) {
            take_size(&at, &bytes);
        }
        if (bytes != UNKNOWN) {
            jvm_cycle_add_freed(cycle, bytes);
        }
    }
}

/* Is a line that cannot be taken apart one that should have given figures? */
static bool is_missed(const struct jvm_line *line, enum jvm_role role) {
    if (role == JVM_ROLE_NONE) {
        return line->tags == JVM_TAGS_GC_ALONE && find_text(line->message, "->");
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

static bool read_step(struct jvm_run *run, const struct jvm_line *line) {
    const struct jvm_title *title = jvm_title_at(line->title);
    struct jvm_step step;
    if (title->role == JVM_ROLE_NONE || !jvm_step_read(line->message, &step)) {
        return !is_missed(line, title->role);
    }
    if (is_of_one_thread(&step)) {
        return true;
    }
    run->collector = run->collector ? run->collector : title->collector;
    bool is_pause = title->role == JVM_ROLE_COLLECTING_PAUSE || title->role == JVM_ROLE_PAUSE;
    if (title->role == JVM_ROLE_MARK_CYCLE || title->role == JVM_ROLE_Z_CYCLE) {
        read_cycle_line(run, line, &step, title);
    } else if (step.duration_ns == UNKNOWN) {
        bool is_cut =
            step.heap_before_bytes != UNKNOWN || (is_pause && line->tags == JVM_TAGS_GC_ALONE);
        return !is_cut;
    } else if (is_pause) {
        read_pause(run, line, &step, title->role == JVM_ROLE_COLLECTING_PAUSE);
    } else if (title->role == JVM_ROLE_CONCURRENT_PHASE) {
        read_concurrent_phase(run, line, &step, title->work);
    } else {
        /* G1 prints these after the fact, so none is placed. */
        jvm_run_add_pause_phase(run, jvm_run_cycle(run, line->id), intern(run, step.title),
                                title->work, step.duration_ns);
    }
    return true;
}

/* Without an id, or with one that only shows what cycle was running. */
static enum jvm_message classify_stray(const char *message) {
    int64_t ignored;
    if (starts_with(message, "Allocation Stall (") || starts_with(message, "Relocation Stall (")) {
        return JVM_MESSAGE_STALL;
    }
    if (starts_with(message, "Trigger: ") || starts_with(message, "Trigger (")) {
        return JVM_MESSAGE_TRIGGER;
    }
    if (take_text(&message, "Safepoint \"")) {
        return jvm_is_unrelated_operation(message) ? JVM_MESSAGE_OTHER : JVM_MESSAGE_SAFEPOINT;
    }
    if (starts_with(message, JVM_STOPPED_MESSAGE)) {
        return JVM_MESSAGE_STOPPED;
    }
    if (!is_digit(message[0])) {
        return starts_with(message, "Using ") && jvm_collector_announced(message)
                   ? JVM_MESSAGE_COLLECTOR
                   : JVM_MESSAGE_OTHER;
    }
    if (starts_with(skip_digits(message), " messages dropped due to async logging")) {
        return JVM_MESSAGE_DROPPED;
    }
    return parse_pacing(message, &ignored, &ignored) ? JVM_MESSAGE_PACING : JVM_MESSAGE_OTHER;
}

enum jvm_message jvm_message_classify(struct jvm_line *line) {
    if (line->is_verbose) {
        return JVM_MESSAGE_OTHER;
    }
    enum jvm_message kind = classify_stray(line->message);
    if (kind != JVM_MESSAGE_OTHER || line->id == UNKNOWN) {
        return kind;
    }
    if (starts_with(line->message, "User=") || starts_with(line->message, "Reclaimed:")) {
        return JVM_MESSAGE_DETAIL;
    }
    if (line->tags == JVM_TAGS_OTHER_GC) {
        return JVM_MESSAGE_OTHER;
    }
    line->title = jvm_title_find(line->message);
    enum jvm_role role = jvm_title_at(line->title)->role;
    return role != JVM_ROLE_NONE || is_missed(line, role) ? JVM_MESSAGE_STEP : JVM_MESSAGE_OTHER;
}

bool jvm_message_read(struct jvm_run *run, const struct jvm_line *line, enum jvm_message kind) {
    switch (kind) {
    case JVM_MESSAGE_STEP:
        return read_step(run, line);
    case JVM_MESSAGE_STALL:
        return read_stall(run, line->message);
    case JVM_MESSAGE_SAFEPOINT:
        return read_safepoint(run, line->message);
    case JVM_MESSAGE_STOPPED:
        return jvm_run_read_stopped(run, line->message);
    case JVM_MESSAGE_COLLECTOR:
        run->collector = jvm_collector_announced(line->message);
        return true;
    case JVM_MESSAGE_DETAIL:
        read_detail(run, line);
        return true;
    case JVM_MESSAGE_TRIGGER:
        read_trigger(run, line->message);
        return true;
    case JVM_MESSAGE_PACING:
        read_pacing(run, line->message);
        return true;
    default:
        return true;
    }
}
