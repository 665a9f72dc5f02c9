#include "read/perfetto/system/scheduler.h"

#include "base/sort.h"
#include "format/perfetto_system.h"

void scheduler_add(struct scheduler *scheduler, int64_t tid, struct clock_time time,
                   enum sched_change change, bool ends_a_run) {
    /* Each CPU's idle task has tid 0. */
    if (tid != 0 && scheduler->is_wanted) {
        scheduler->has_wakeups |= change == SCHED_WAKES;
        VECTOR_PUSH(&scheduler->events,
                    (struct sched_event){tid, time.ns, time.clock_id, change, ends_a_run});
    }
}

bool scheduler_read_task_state(struct scheduler *scheduler, struct tasks *tasks, struct wire event,
                               struct clock_time time) {
    static const enum sched_change changes[] = {
        [TASK_UNKNOWN] = SCHED_IS_GONE,      [TASK_CREATED] = SCHED_IS_GONE,
        [TASK_RUNNABLE] = SCHED_IS_RUNNABLE, [TASK_RUNNING] = SCHED_RUNS,
        [TASK_SLEEPING] = SCHED_SLEEPS,      [TASK_UNINTERRUPTIBLE] = SCHED_SLEEPS_UNINTERRUPTIBLY,
        [TASK_STOPPED] = SCHED_SLEEPS,       [TASK_DEAD] = SCHED_IS_GONE,
        [TASK_DESTROYED] = SCHED_IS_GONE,
    };
    uint64_t state = wire_number(event, TASK_STATE);
    if (!wire_is_whole(event) || state >= COUNT_OF(changes)) {
        return false;
    }
    int64_t tid = (int64_t)wire_number(event, TASK_TID);
    tasks_name(tasks, tid, wire_bytes(event, TASK_NAME));
    scheduler_add(scheduler, tid, time, changes[state], false);
    return true;
}

/* One thread's events, played in order. */
struct replay {
    struct builder *builder;
    const struct gaps *gaps;
    track_id thread;
    enum sched_change doing;
    int64_t since_ns;
    bool is_asleep;    /* by ftrace's account, which tells of a wakeup only if it was asked to */
    bool lacks_wakeup; /* it went straight from such a sleep to running */
    /* An uninterruptible sleep is held back, since its reason is told after it ends. */
    bool has_held_sleep;
    struct thread_state held_sleep;
    enum thread_activity sleep_reason; /* of the uninterruptible sleep that is under way */
};

static void hand_on_held_sleep(struct replay *replay) {
    if (replay->has_held_sleep) {
        builder_add_thread_state(replay->builder, &replay->held_sleep);
    }
    replay->has_held_sleep = false;
}

/* A wait during which events were lost is left out, since the thread may have run. */
static void end_state(struct replay *replay, int64_t end_ns, unsigned flags) {
    if (replay->doing == SCHED_RUNS || replay->doing == SCHED_IS_GONE ||
        end_ns <= replay->since_ns || gaps_meet(replay->gaps, replay->since_ns, end_ns)) {
        return;
    }
    struct thread_state state = {
        .thread = replay->thread,
        .activity = replay->doing == SCHED_IS_RUNNABLE ? THREAD_CPU_WAIT : THREAD_BLOCKED,
        .start_ns = replay->since_ns,
        .end_ns = end_ns,
        .holder = NONE,
        .flags = flags,
    };
    if (replay->doing == SCHED_SLEEPS_UNINTERRUPTIBLY) {
        state.activity = replay->sleep_reason;
        replay->held_sleep = state;
        replay->has_held_sleep = true;
    } else {
        hand_on_held_sleep(replay);
        builder_add_thread_state(replay->builder, &state);
    }
}

static void replay_event(struct replay *replay, const struct sched_event *event) {
    enum sched_change change = event->change;
    if (change == SCHED_WAITED_FOR_IO || change == SCHED_WAITED_FOR_OTHER) {
        replay->sleep_reason = change == SCHED_WAITED_FOR_IO ? THREAD_IO : THREAD_BLOCKED;
        replay->held_sleep.activity = replay->sleep_reason;
        return;
    }
    if (change == SCHED_WAKES) {
        if (replay->doing == SCHED_RUNS || replay->doing == SCHED_IS_RUNNABLE) {
            return;
        }
        change = SCHED_IS_RUNNABLE;
    }
    replay->lacks_wakeup |= change == SCHED_RUNS && replay->is_asleep;
    replay->is_asleep =
        event->ends_a_run && (change == SCHED_SLEEPS || change == SCHED_SLEEPS_UNINTERRUPTIBLY);
    if (!event->ends_a_run) {
        end_state(replay, event->time_ns, 0);
    }
    if (change == SCHED_SLEEPS_UNINTERRUPTIBLY) {
        hand_on_held_sleep(replay);
        replay->sleep_reason = THREAD_IO; /* as most are, unless the kernel says otherwise */
    }
    replay->doing = change;
    replay->since_ns = event->time_ns;
}

static bool event_before(const void *a_item, const void *b_item, const void *context) {
    (void)context;
    const struct sched_event *a = a_item;
    const struct sched_event *b = b_item;
    return a->tid != b->tid ? a->tid < b->tid : a->time_ns < b->time_ns;
}

void scheduler_hand_on(struct scheduler *scheduler, struct tasks *tasks, struct clocks *clocks,
                       const struct gaps *gaps, struct builder *builder) {
    struct sched_event *events = scheduler->events.items;
    size_t count = scheduler->events.count;
    struct extent life = {0};
    for (size_t i = 0; i < count; i++) {
        events[i].time_ns = clocks_convert_or_keep(
            clocks, (struct clock_time){events[i].clock_id, events[i].time_ns});
        extent_include(&life, events[i].time_ns);
    }
    VECTOR_SORT(&scheduler->events, event_before, NULL);
    struct catalog *catalog = builder_catalog(builder);
    bool lacks_wakeups = false;
    for (size_t i = 0; i < count;) {
        int64_t tid = events[i].tid;
        struct replay replay = {builder, gaps, tasks_thread(tasks, UNKNOWN, tid),
                                .doing = SCHED_IS_GONE};
        catalog->processes.items[catalog_track(catalog, replay.thread)->process].context =
            CONTEXT_NO_CALLS;
        for (; i < count && events[i].tid == tid; i++) {
            replay_event(&replay, &events[i]);
        }
        end_state(&replay, life.last_ns, STATE_ONGOING);
        hand_on_held_sleep(&replay);
        lacks_wakeups |= replay.lacks_wakeup;
    }
    if (lacks_wakeups && !scheduler->has_wakeups) {
        warnings_note(builder_warnings(builder), "no_wakeups",
                      "%s: sched/sched_waking was not recorded, so a thread's wait for a CPU after "
                      "it wakes counts as part of its sleep",
                      catalog_text(catalog, builder_source(builder)->name));
    }
}

void scheduler_free(struct scheduler *scheduler) {
    VECTOR_FREE(&scheduler->events);
}
