/* Writes thread states twice. A state track under each thread has all that is known of each wait,
 * and etch reads that back. Kernel task states fill Perfetto's own thread_state table.
 *
 * A running task must be on a CPU, which the trace does not know. So each stretch of running gets
 * the lowest number that is free. */
#include "write/perfetto/emitter.h"

#include "base/sort.h"
#include "format/perfetto_system.h"
#include "write/viewer/timeline.h"

/* From this time on, a thread is in a state. TASK_UNKNOWN ends its timeline. */
struct transition {
    int64_t time_ns;
    track_id thread;
    enum task_state state;
};

struct walk {
    struct emitter *emitter;
    track_id thread;
    uint64_t state_uuid;
    int64_t reached_ns;
    bool is_wait_shown; /* the state track has not been cleared since its last state */
    bool is_ongoing;
    VECTOR(struct transition) transitions;
};

static void emit_state_event(struct walk *walk, int64_t time_ns, const struct note *note) {
    struct emitter *emitter = walk->emitter;
    emit_event_open(emitter, walk->state_uuid, time_ns);
    encode_number(&emitter->packet, TRACK_EVENT_TYPE, TYPE_STATE);
    if (note) {
        emit_literal(emitter, TRACK_EVENT_NAME_IID, INTERNED_EVENT_NAME, note->name);
        emit_note_values(emitter, note);
    }
    emit_event_close(emitter);
}

/* Also between two waits of one name, which Perfetto would join. */
static void clear_state_track(struct walk *walk) {
    if (walk->is_wait_shown) {
        emit_state_event(walk, walk->reached_ns, NULL);
    }
    walk->is_wait_shown = false;
}

static void add_transition(struct walk *walk, int64_t time_ns, enum task_state state) {
    const struct transition *last =
        walk->transitions.count ? VECTOR_LAST(&walk->transitions) : NULL;
    bool goes_on = last && last->thread == walk->thread && last->state == state;
    if (!goes_on || state != TASK_RUNNING) {
        VECTOR_PUSH(&walk->transitions, (struct transition){time_ns, walk->thread, state});
    }
}

/* Only a running thread can be left with no state, so one that waited runs for a nanosecond. */
static void finish_thread(struct walk *walk) {
    if (walk->thread != NONE && !walk->is_ongoing) {
        clear_state_track(walk);
        size_t count = walk->transitions.count;
        add_transition(walk, walk->reached_ns, TASK_RUNNING);
        add_transition(walk, walk->reached_ns + (walk->transitions.count > count), TASK_UNKNOWN);
    }
    walk->is_wait_shown = false;
}

static void take_interval(void *context, const struct timeline_interval *interval) {
    static const enum task_state task_states[] = {
        [SCHEDULER_RUNNING] = TASK_RUNNING,
        [SCHEDULER_RUNNABLE] = TASK_RUNNABLE,
        [SCHEDULER_SLEEPING] = TASK_SLEEPING,
        [SCHEDULER_UNINTERRUPTIBLE] = TASK_UNINTERRUPTIBLE,
    };
    struct walk *walk = context;
    if (interval->thread != walk->thread) {
        finish_thread(walk);
        walk->thread = interval->thread;
        walk->state_uuid = emit_state_descriptor(walk->emitter, interval->thread);
    }
    clear_state_track(walk);
    const struct thread_state *state = interval->state;
    if (state) {
        struct note note = note_of_state(walk->emitter->catalog, state, interval->start_ns);
        emit_state_event(walk, interval->start_ns, &note);
    }
    if (interval->start_ns < interval->end_ns) {
        add_transition(walk, interval->start_ns, task_states[interval->scheduler_state]);
    }
    walk->reached_ns = interval->end_ns;
    walk->is_wait_shown = state != NULL;
    walk->is_ongoing = state && state->flags & STATE_ONGOING;
}

static void emit_task_state(struct emitter *emitter, int64_t time_ns, int64_t tid, size_t cpu,
                            enum task_state state) {
    emit_timed_packet_open(emitter, time_ns);
    encode_open(&emitter->packet, PACKET_TASK_STATE);
    encode_number(&emitter->packet, TASK_CPU, cpu);
    encode_number(&emitter->packet, TASK_TID, (uint64_t)tid);
    encode_number(&emitter->packet, TASK_STATE, state);
    encode_close(&emitter->packet);
    emit_packet_close(emitter, 0);
}

struct cpus {
    bool is_busy[PERFETTO_CPU_LIMIT];
    uint32_t *of_thread; /* by track: one more than the CPU that it is running on, or 0 */
};

static void start_running(struct emitter *emitter, struct cpus *cpus, int64_t time_ns,
                          track_id thread) {
    size_t cpu = 0;
    while (cpu < PERFETTO_CPU_LIMIT && cpus->is_busy[cpu]) {
        cpu++;
    }
    if (cpu < PERFETTO_CPU_LIMIT) {
        cpus->is_busy[cpu] = true;
        cpus->of_thread[thread] = (uint32_t)cpu + 1;
        emit_task_state(emitter, time_ns, emitter->threads[thread].tid, cpu, TASK_RUNNING);
    }
}

static void emit_transition(struct emitter *emitter, struct cpus *cpus, struct transition next) {
    if (next.state == TASK_RUNNING) {
        start_running(emitter, cpus, next.time_ns, next.thread);
        return;
    }
    bool was_running = cpus->of_thread[next.thread] != 0;
    size_t cpu = was_running ? cpus->of_thread[next.thread] - 1 : 0;
    if (was_running) {
        cpus->is_busy[cpu] = false;
        cpus->of_thread[next.thread] = 0;
    }
    if (next.state != TASK_UNKNOWN) {
        emit_task_state(emitter, next.time_ns, emitter->threads[next.thread].tid, cpu, next.state);
    } else if (was_running) {
        /* When the idle task takes its CPU, Perfetto gives a thread no state. */
        emit_task_state(emitter, next.time_ns, 0, cpu, TASK_RUNNING);
    }
}

static bool is_earlier(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct transition *)a)->time_ns < ((const struct transition *)b)->time_ns;
}

void emit_thread_states(struct emitter *emitter) {
    struct walk walk = {.emitter = emitter, .thread = NONE};
    timeline_visit(emitter->trace, take_interval, &walk);
    finish_thread(&walk);

    VECTOR_SORT(&walk.transitions, is_earlier, NULL);
    struct cpus cpus = {.of_thread =
                            memory_allocate(emitter->catalog->tracks.count, sizeof(uint32_t))};
    for (size_t i = 0; i < walk.transitions.count; i++) {
        emit_transition(emitter, &cpus, walk.transitions.items[i]);
    }
    memory_free(cpus.of_thread);
    VECTOR_FREE(&walk.transitions);
}
