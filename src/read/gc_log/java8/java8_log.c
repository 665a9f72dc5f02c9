/* Reads the GC log of Java 8 and earlier: Serial, Parallel, CMS and G1, with or without details.
 *
 *     0.249: [GC (Allocation Failure) 0.249: [ParNew: 17472K->2175K(19648K), 0.0594 secs]
 *     17472K->17002K(63360K), 0.0595 secs] [Times: user=0.01 sys=0.02, real=0.06 secs]
 *
 * A pause is an outermost bracket, which is stamped at its start and ends in its time. The brackets
 * inside it are its phases. A concurrent step's bracket may land anywhere, even inside a pause's.
 */
#include "read/gc_log/java8/java8_events.h"
#include "read/gc_log/java8/java8_line.h"
#include "read/gc_log/log_text.h"

enum {
    MAX_DEPTH = 8
};

enum generation {
    GENERATION_NONE,
    GENERATION_YOUNG,
    GENERATION_OLD, /* a pause that collects it is a full one, whatever it began as */
};

/* The first row that fits is used. */
static const struct inner_bracket {
    const char *title;
    enum generation generation;
    enum gc_work work;
    const char *collector; /* the only one that writes it, or NULL */
} inner_brackets[] = {
    {"ParNew", GENERATION_YOUNG, GC_WORK_COMPACT, "CMS"},
    {"ASParNew", GENERATION_YOUNG, GC_WORK_COMPACT, "CMS"},
    {"DefNew", GENERATION_YOUNG, GC_WORK_COMPACT, NULL},
    {"PSYoungGen", GENERATION_YOUNG, GC_WORK_COMPACT, "Parallel"},
    {"CMS Perm", GENERATION_NONE, GC_WORK_OTHER, NULL},
    {"CMS", GENERATION_OLD, GC_WORK_COMPACT, "CMS"},
    {"Tenured", GENERATION_OLD, GC_WORK_COMPACT, "Serial"},
    {"Rescan", GENERATION_NONE, GC_WORK_MARK, "CMS"},
    {"weak refs processing", GENERATION_NONE, GC_WORK_OTHER, NULL},
    {"class unloading", GENERATION_NONE, GC_WORK_OTHER, NULL},
    {"scrub symbol table", GENERATION_NONE, GC_WORK_OTHER, NULL},
    {"scrub string table", GENERATION_NONE, GC_WORK_OTHER, NULL},
    {"Finalize Marking", GENERATION_NONE, GC_WORK_MARK, "G1"},
    {"GC ref-proc", GENERATION_NONE, GC_WORK_OTHER, "G1"},
    {"Unloading", GENERATION_NONE, GC_WORK_OTHER, NULL},
};

static const struct {
    const char *flag;
    const char *collector;
} collector_flags[] = {
    {"+UseG1GC", "G1"},
    {"+UseConcMarkSweepGC", "CMS"},
    {"+UseParallel", "Parallel"},
    {"+UseSerialGC", "Serial"},
};

struct bracket {
    const struct inner_bracket *meaning; /* or NULL */
    int64_t duration_ns;
};

struct java8_reading {
    struct java8_events events;
    const struct log_line *line;
    const struct log_line *opening_line;
    struct java8_pause pause;
    bool has_lone_size; /* the pause gave the heap's size, but no change in it */
    bool has_young_bracket;
    struct bracket open[MAX_DEPTH];
    size_t depth;
    bool follows_pause; /* and so may be given its details */
};

static void learn_collector(struct java8_reading *self, const char *collector) {
    struct jvm_run *run = &self->events.run;
    run->collector = run->collector ? run->collector : collector;
}

/* On the clock that the run's pauses are on. */
static int64_t time_before(const struct java8_reading *self, const char *bracket) {
    struct java8_stamp stamp;
    java8_stamp_before(self->line->text, bracket, &stamp);
    bool is_dated = self->line->time_ns >= LEAST_UNIX_TIME_NS;
    return is_dated ? stamp.date_ns : stamp.uptime_ns;
}

static void read_remark(struct java8_reading *self, const char *remark, size_t length) {
    struct java8_pause *pause = &self->pause;
    if (starts_with(remark, "mixed)") || starts_with(remark, "partial)")) {
        pause->kind = JAVA8_MIXED;
    } else if (starts_with(remark, "initial-mark)")) {
        pause->starts_marking = true;
    } else if (starts_with(remark, "CMS Initial Mark")) {
        pause->kind = JAVA8_INITIAL_MARK;
    } else if (starts_with(remark, "CMS Final Remark")) {
        pause->kind = JAVA8_REMARK;
    } else if (!pause->cause && remark[0] >= 'A' && remark[0] <= 'Z') {
        struct log_writer *writer = self->events.run.writer;
        pause->cause = starts_with(remark, "System)") ? log_intern_text(writer, "System.gc()")
                                                      : log_intern(writer, remark, length);
    }
}

/* Returns what follows the title and its remarks. */
static const char *open_pause(struct java8_reading *self, const char *bracket) {
    if (self->depth) {
        log_warn_unreadable(self->events.run.log, self->opening_line);
    }
    int64_t start_ns = time_before(self, bracket);
    self->pause = (struct java8_pause){
        .start_ns = start_ns == UNKNOWN ? self->line->time_ns : start_ns,
        .heap = {UNKNOWN, UNKNOWN},
        .young = {UNKNOWN, UNKNOWN},
    };
    self->opening_line = self->line;
    self->open[0] = (struct bracket){NULL, UNKNOWN};
    self->depth = 1;
    self->has_lone_size = false;
    self->has_young_bracket = false;
    self->follows_pause = false;

    const char *at = bracket + 1;
    if (take_text(&at, "Full GC")) {
        self->pause.kind = JAVA8_FULL;
    } else if (take_text(&at, "GC remark")) {
        self->pause.kind = JAVA8_REMARK;
    } else if (take_text(&at, "GC cleanup")) {
        self->pause.kind = JAVA8_CLEANUP;
    } else if (take_text(&at, "GC pause")) {
        learn_collector(self, "G1");
    } else {
        take_text(&at, "GC");
    }
    for (at = skip_spaces(at); *at == '('; at = skip_spaces(at)) {
        const char *remark = at + 1;
        if (!take_text(&at, "(System.gc())") && !take_through(&at, ")")) {
            break;
        }
        read_remark(self, remark, (size_t)(at - 1 - remark));
    }
    return at;
}

static void open_inner(struct java8_reading *self, const char *title) {
    const struct inner_bracket *meaning = NULL;
    for (size_t i = 0; i < COUNT_OF(inner_brackets) && !meaning; i++) {
        meaning = starts_with(title, inner_brackets[i].title) ? &inner_brackets[i] : NULL;
    }
    if (starts_with(title, "1 CMS-initial-mark")) {
        self->pause.kind = JAVA8_INITIAL_MARK;
    } else if (starts_with(title, "YG occupancy") || starts_with(title, "1 CMS-remark")) {
        self->pause.kind = JAVA8_REMARK;
    }
    if (meaning) {
        learn_collector(self, meaning->collector);
        self->has_young_bracket |= meaning->generation == GENERATION_YOUNG;
        if (meaning->generation == GENERATION_OLD && self->pause.kind == JAVA8_YOUNG) {
            self->pause.kind = JAVA8_FULL;
        }
    }
    if (self->depth < MAX_DEPTH) {
        self->open[self->depth] = (struct bracket){meaning, UNKNOWN};
    }
    self->depth++;
}

static void close_pause(struct java8_reading *self) {
    struct java8_pause *pause = &self->pause;
    pause->duration_ns = self->open[0].duration_ns;
    if (pause->duration_ns == UNKNOWN) {
        log_warn_unreadable(self->events.run.log, self->opening_line);
        return;
    }
    /* Without details or causes, CMS's two pauses look alike, and come in turn. */
    if (pause->kind == JAVA8_YOUNG && self->has_lone_size && pause->heap.before_bytes == UNKNOWN) {
        bool is_marking = self->events.concurrent_cycle != NONE && !self->events.has_remarked;
        pause->kind = is_marking ? JAVA8_REMARK : JAVA8_INITIAL_MARK;
    }
    if (pause->kind == JAVA8_INITIAL_MARK) {
        self->events.run.collector = "CMS";
    }
    java8_add_pause(&self->events, pause);
    self->follows_pause = true;
}

static void close_bracket(struct java8_reading *self) {
    if (--self->depth == 0) {
        close_pause(self);
        return;
    }
    struct java8_pause *pause = &self->pause;
    const struct bracket *closed = self->depth < MAX_DEPTH ? &self->open[self->depth] : NULL;
    if (closed && closed->meaning && closed->duration_ns != UNKNOWN &&
        pause->phase_count < JAVA8_MAX_PHASES) {
        pause->phases[pause->phase_count++] = (struct java8_phase){
            closed->meaning->title, closed->meaning->work, closed->duration_ns};
    }
}

/* "17472K->2175K(19648K)", or G1's "7168.0K(65536.0K)->6974.5K(65536.0K)". */
static bool take_heap_change(const char **at, struct java8_heap *heap) {
    const char *next = *at;
    struct java8_heap found;
    if (!take_size(&next, &found.before_bytes) || (*next == '(' && !take_through(&next, ")")) ||
        !take_text(&next, "->") || !take_size(&next, &found.after_bytes)) {
        return false;
    }
    *heap = found;
    *at = next;
    return true;
}

/* Returns what follows the figure. */
static const char *read_figure(struct java8_reading *self, const char *at) {
    const char *end = skip_number(at);
    if (self->depth > MAX_DEPTH) {
        return end;
    }
    struct bracket *bracket = &self->open[self->depth - 1];
    if (starts_with(end, " secs]")) {
        take_seconds(&at, &bracket->duration_ns);
        return end;
    }
    bool is_young = bracket->meaning && bracket->meaning->generation == GENERATION_YOUNG;
    if (self->depth == 1 || is_young) {
        if (take_heap_change(&at, is_young ? &self->pause.young : &self->pause.heap)) {
            return at;
        }
        self->has_lone_size |=
            self->depth == 1 && starts_with(end, "K(") && !self->has_young_bracket;
    }
    return end;
}

/* "[Times: ...]" follows any pause, and G1 adds lines of its own. */
static void read_detail(struct java8_reading *self, const char *at) {
    struct jvm_run *run = &self->events.run;
    int64_t user_ns;
    int64_t ns;
    struct java8_heap heap;
    if (take_text(&at, "Times: user=")) {
        if (take_seconds(&at, &user_ns) && take_text(&at, " sys=") && take_seconds(&at, &ns)) {
            jvm_run_set_cpu_time(run, run->latest_pause, user_ns + ns);
        }
        self->follows_pause = false;
    } else if (take_text(&at, "Parallel Time: ")) {
        at = skip_spaces(at);
        if (take_milliseconds(&at, &ns)) {
            java8_add_late_phase(&self->events,
                                 (struct java8_phase){"Parallel Time", GC_WORK_COMPACT, ns});
        }
    } else if (take_text(&at, "Other: ")) {
        at = skip_spaces(at);
        if (take_milliseconds(&at, &ns)) {
            java8_add_late_phase(&self->events, (struct java8_phase){"Other", GC_WORK_OTHER, ns});
        }
    } else if (starts_with(at, "Eden: ") && take_through(&at, "Heap: ") &&
               take_heap_change(&at, &heap)) {
        struct jvm_cycle *cycle = &run->cycles.items[run->steps.items[run->latest_pause].cycle];
        cycle->told.heap_before_bytes = UNKNOWN;
        cycle->told.amounts[GC_FREED_BYTES] = UNKNOWN;
        jvm_cycle_add_heap(cycle, heap.before_bytes, heap.after_bytes, true);
    }
}

/* Returns what follows the step's bracket. Another thread's text may have landed inside it. */
static const char *read_concurrent_step(struct java8_reading *self, const char *bracket) {
    const char *at = bracket;
    learn_collector(self, bracket[1] == 'G' ? "G1" : "CMS");
    take_through(&at, "concurrent-");
    java8_add_concurrent_step(&self->events, at, time_before(self, bracket));
    at += strcspn(at, "[]");
    if (take_text(&at, "] [Times: ")) {
        take_through(&at, "]");
        return at;
    }
    return *at == ']' ? at + 1 : at;
}

/* Returns where to go on. */
static const char *read_bracket(struct java8_reading *self, const char *bracket) {
    enum java8_bracket kind = java8_bracket_classify(self->line->text, bracket);
    if (kind == JAVA8_CONCURRENT) {
        return read_concurrent_step(self, bracket);
    }
    /* CMS may collect the young generation inside its remark. */
    bool is_inside =
        self->depth && (self->line == self->opening_line ||
                        (self->pause.kind == JAVA8_REMARK && self->pause.phase_count == 0));
    if (kind == JAVA8_PAUSE && !is_inside) {
        return open_pause(self, bracket);
    }
    if (self->depth) {
        open_inner(self, bracket + 1);
    } else if (self->follows_pause) {
        read_detail(self, bracket + 1);
    }
    return bracket + 1;
}

static void read_other_line(struct java8_reading *self) {
    struct jvm_run *run = &self->events.run;
    const char *text = self->line->text;
    const char *stopped = find_text(text, JVM_STOPPED_MESSAGE);
    if (stopped && self->depth == 0) {
        int64_t time_ns = time_before(self, stopped);
        jvm_run_advance(run, time_ns == UNKNOWN ? run->now_ns : time_ns);
        jvm_run_read_stopped(run, stopped);
    }
    for (size_t i = 0; starts_with(text, JAVA8_FLAGS_LINE) && i < COUNT_OF(collector_flags); i++) {
        if (run->cycles.count == 0 && find_text(text, collector_flags[i].flag)) {
            learn_collector(self, collector_flags[i].collector);
        }
    }
}

static void read_line(struct java8_reading *self) {
    const char *at = self->line->text;
    if (!strpbrk(at, "[]")) {
        read_other_line(self);
    }
    while (*at) {
        if (*at == '[') {
            at = read_bracket(self, at);
        } else if (self->depth == 0) {
            at = strchrnul(at, '[');
        } else if (is_digit(*at)) {
            at = read_figure(self, at);
        } else if (starts_with(at, "(initial-mark)") || starts_with(at, "(mixed)")) {
            read_remark(self, ++at, 0);
        } else if (*at++ == ']') {
            close_bracket(self);
        }
    }
}

static void read_run(const struct log_run *log) {
    struct java8_reading self = {.events = {jvm_run_create(log), .concurrent_cycle = NONE}};
    struct jvm_run *run = &self.events.run;
    jvm_run_advance(run, run->is_timed ? log_run_start_ns(log) : 0);
    for (self.line = log->lines; self.line < log->lines + log->line_count; self.line++) {
        read_line(&self);
    }
    if (self.depth) {
        log_warn_unreadable(log, self.opening_line);
    }
    jvm_run_finish(run);
}

const struct log_dialect java8_log_dialect = {
    .format = "java8-log",
    .how_to_log = "Java 8 (-Xloggc:FILE -XX:+PrintGCDetails)",
    .recognise = java8_line_recognise,
    .read = read_run,
};
