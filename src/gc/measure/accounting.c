/* Counts the phases' time once.
 *
 * On a thread, each moment belongs to the phase that began last among those still running. Each
 * such stretch is then laid over the collector's pauses, to tell what kind of time it was. */
#include "gc/measure/steps.h"

/* The pauses that a stretch is compared with, in this order. */
enum pause_set {
    PAUSES_ON_THIS_THREAD,
    PAUSES_OF_THE_PROCESS,
    PAUSES_OF_THE_THREAD_HELPED,
    PAUSE_SET_COUNT,
};

struct running_phase {
    struct gc_phase *phase;
    int64_t end_ns;
    bool is_stalled; /* it is a stall, or is inside one */
    int64_t time_ns[GC_TIME_COUNT];
};

struct accounting {
    struct gc_draft *draft;
    struct gc_model *model;
    struct intervals thread_pauses;  /* by collector and the track where they were recorded */
    struct intervals process_pauses; /* by collector and NONE */
    size_t cursors[PAUSE_SET_COUNT];
    VECTOR(struct running_phase) stack;
    int64_t now_ns;
};

static void index_pauses(struct accounting *self) {
    for (size_t i = 0; i < self->model->pauses.count; i++) {
        const struct gc_pause *pause = &self->model->pauses.items[i];
        if (pause->start_ns == UNKNOWN) {
            continue;
        }
        struct interval interval = {
            .key = map_pair(pause->collector, pause->track),
            .start_ns = pause->start_ns,
            .end_ns = pause->start_ns + pause->duration_ns,
        };
        intervals_add(&self->thread_pauses, interval);
        if (!(pause->flags & GC_THREAD_LOCAL)) {
            interval.key = map_pair(pause->collector, NONE);
            intervals_add(&self->process_pauses, interval);
        }
    }
    intervals_finish(&self->thread_pauses);
    intervals_finish(&self->process_pauses);
}

static bool is_counted(const struct accounting *self, const struct gc_phase *phase) {
    return !(self->draft->options->exclude_forced && phase->flags & GC_FORCED);
}

static void charge(struct accounting *self, struct running_phase *running, enum gc_time time,
                   int64_t ns, bool is_work) {
    const struct gc_phase *phase = running->phase;
    running->time_ns[time] += ns;
    if (!is_counted(self, phase)) {
        return;
    }
    if (phase->collector == NONE) {
        gc_add_known(&self->model->unattributed_ns, ns);
        return;
    }
    struct gc_collector *collector = &self->model->collectors.items[phase->collector];
    if (time != GC_TIME_PAUSE) {
        gc_add_known(&collector->time_ns[time], ns);
    }
    if (time == GC_TIME_PAUSE && is_work) {
        gc_add_known(&collector->unphased_ns, -ns);
    }
    if (phase->work == GC_WORK_SAFEPOINT && (is_work || collector->flags & GC_PARTIAL)) {
        gc_add_known(&collector->safepoint_ns, ns);
    }
    /* Work that the source does not break down stays unknown, unless it is known to be partial. */
    enum gc_work work = phase->work == GC_WORK_SAFEPOINT ? GC_WORK_OTHER : phase->work;
    if (is_work && work != GC_WORK_STALL &&
        (collector->work_ns[work] != UNKNOWN || collector->flags & GC_PARTIAL)) {
        gc_add_known(&collector->work_ns[work], ns);
    }
}

static enum gc_time time_outside_pauses(const struct running_phase *running) {
    if (running->is_stalled) {
        return GC_TIME_STALL;
    }
    const struct gc_phase *phase = running->phase;
    if (phase->flags & GC_CONCURRENT) {
        return GC_TIME_CONCURRENT;
    }
    bool stops_world = phase->work == GC_WORK_SAFEPOINT || phase->flags & GC_STOPS_WORLD;
    return stops_world ? GC_TIME_SAFEPOINT : GC_TIME_INCREMENTAL;
}

static void charge_outside_pauses(struct accounting *self, struct running_phase *running,
                                  int64_t from_ns, int64_t to_ns) {
    const struct gc_phase *phase = running->phase;
    enum gc_time time = time_outside_pauses(running);
    charge(self, running, time, to_ns - from_ns, true);
    if (time != GC_TIME_CONCURRENT && phase->collector != NONE && is_counted(self, phase)) {
        bool is_local = time != GC_TIME_SAFEPOINT || phase->flags & GC_THREAD_LOCAL ||
                        self->model->collectors.items[phase->collector].thread != NONE;
        struct gc_mutator_work work = {
            .delay = {from_ns, to_ns, phase->collector, time},
            .track = is_local ? phase->track : NONE,
        };
        VECTOR_PUSH(&self->draft->mutator_work, work);
    }
}

/* Did another thread's pause stop this phase, or was the phase helping with it? */
static bool was_stopped(const struct accounting *self, const struct running_phase *running,
                        const struct interval *pause) {
    const struct gc_phase *phase = running->phase;
    if (phase->work == GC_WORK_STALL || phase->work == GC_WORK_SAFEPOINT ||
        self->model->collectors.items[phase->collector].flags & GC_PARTIAL) {
        return true;
    }
    return !(phase->flags & GC_CONCURRENT) && phase->start_ns < pause->start_ns &&
           running->end_ns > pause->end_ns;
}

/* The one thread that this phase works for, if its collector's pauses are local. */
static track_id thread_helped(const struct gc_model *model, const struct gc_phase *phase) {
    if (phase->cycle != NONE && model->cycles.items[phase->cycle].flags & GC_THREAD_LOCAL) {
        return model->cycles.items[phase->cycle].track;
    }
    return model->collectors.items[phase->collector].thread;
}

/* Charges what lies inside one set of pauses, and hands the gaps on to the next set. */
static void charge_stretch(struct accounting *self, struct running_phase *running,
                           enum pause_set set, int64_t from_ns, int64_t to_ns) {
    const struct gc_phase *phase = running->phase;
    if (from_ns >= to_ns) {
        return;
    }
    if (set == PAUSE_SET_COUNT || phase->collector == NONE) {
        charge_outside_pauses(self, running, from_ns, to_ns);
        return;
    }
    const track_id tracks[PAUSE_SET_COUNT] = {phase->track, NONE,
                                              thread_helped(self->model, phase)};
    const struct intervals *all =
        tracks[set] == NONE ? &self->process_pauses : &self->thread_pauses;
    struct interval_slice pauses = intervals_within_next(
        all, &self->cursors[set], map_pair(phase->collector, tracks[set]), from_ns, to_ns);
    for (size_t i = 0; i < pauses.count; i++) {
        struct interval shared = interval_cut(pauses.items[i], from_ns, to_ns);
        charge_stretch(self, running, set + 1, from_ns, shared.start_ns);
        bool is_stopped =
            set == PAUSES_OF_THE_PROCESS && was_stopped(self, running, &pauses.items[i]);
        bool is_pause = is_stopped || set == PAUSES_ON_THIS_THREAD;
        charge(self, running, is_pause ? GC_TIME_PAUSE : GC_TIME_PARALLEL,
               shared.end_ns - shared.start_ns, !is_stopped);
        from_ns = shared.end_ns;
    }
    charge_stretch(self, running, set + 1, from_ns, to_ns);
}

static void conclude(const struct running_phase *running) {
    struct gc_phase *phase = running->phase;
    phase->time = time_outside_pauses(running);
    phase->self_ns = 0;
    for (enum gc_time time = 0; time < GC_TIME_COUNT; time++) {
        phase->self_ns += running->time_ns[time];
        if (running->time_ns[time] > running->time_ns[phase->time]) {
            phase->time = time;
        }
    }
}

static void advance(struct accounting *self, int64_t to_ns) {
    while (self->stack.count) {
        struct running_phase *top = VECTOR_LAST(&self->stack);
        int64_t end_ns = time_min(top->end_ns, to_ns);
        charge_stretch(self, top, PAUSES_ON_THIS_THREAD, self->now_ns, end_ns);
        self->now_ns = time_max(self->now_ns, end_ns);
        if (top->end_ns > to_ns) {
            break;
        }
        conclude(top);
        self->stack.count--;
    }
    self->now_ns = to_ns;
}

/* The CPU time of a phase is its own to add only if no span around it has added it. */
static void add_cpu_time(struct accounting *self, const struct gc_phase *phase) {
    if (phase->collector == NONE || phase->cpu_ns == UNKNOWN || !is_counted(self, phase)) {
        return;
    }
    struct interval_slice pauses =
        intervals_within_next(&self->thread_pauses, &self->cursors[PAUSES_ON_THIS_THREAD],
                              map_pair(phase->collector, phase->track), phase->start_ns,
                              phase->start_ns + time_max(1, phase->duration_ns));
    if (self->stack.count == 0 && pauses.count == 0) {
        gc_add_known(&self->model->collectors.items[phase->collector].cpu_ns, phase->cpu_ns);
    }
}

/* A source that cannot place a phase logs it as part of a pause, unless it says otherwise. */
static void account_unplaced(struct accounting *self, struct running_phase *running) {
    bool is_outside = running->is_stalled || running->phase->work == GC_WORK_SAFEPOINT ||
                      running->phase->flags & (GC_CONCURRENT | GC_INCREMENTAL | GC_STOPS_WORLD);
    enum gc_time time = is_outside ? time_outside_pauses(running) : GC_TIME_PAUSE;
    charge(self, running, time, running->phase->duration_ns, true);
    conclude(running);
    running->phase->time = time;
}

void gc_account_time(struct gc_draft *draft) {
    struct gc_model *model = draft->model;
    struct accounting self = {.draft = draft, .model = model};
    index_pauses(&self);
    for (size_t i = 0; i < model->phases.count; i++) {
        struct gc_phase *phase = &model->phases.items[i];
        struct running_phase running = {.phase = phase, .is_stalled = phase->work == GC_WORK_STALL};
        if (i && phase->track != phase[-1].track) {
            advance(&self, INT64_MAX);
        }
        if (phase->start_ns == UNKNOWN) {
            account_unplaced(&self, &running);
            continue;
        }
        advance(&self, phase->start_ns);
        add_cpu_time(&self, phase);
        running.end_ns = phase->start_ns + phase->duration_ns;
        running.is_stalled |= self.stack.count && VECTOR_LAST(&self.stack)->is_stalled;
        VECTOR_PUSH(&self.stack, running);
    }
    advance(&self, INT64_MAX);
    VECTOR_FREE(&self.stack);
    VECTOR_FREE(&self.thread_pauses);
    VECTOR_FREE(&self.process_pauses);
}
