#include "read/perfetto/system/samples.h"

#include "format/perfetto_system.h"

enum {
    NS_PER_S = 1000000000,
};

static enum sample_result add_sample(struct samples *samples, struct waiting_sample sample) {
    if (sample.node == NONE) {
        return SAMPLE_INCOMPLETE;
    }
    VECTOR_PUSH(&samples->waiting, sample);
    return SAMPLE_READ;
}

static int64_t bounded_weight(uint64_t count, uint64_t unit_ns) {
    uint64_t weight_ns;
    bool overflows = __builtin_mul_overflow(count, unit_ns, &weight_ns);
    return overflows || weight_ns > TIME_LIMIT_NS ? WEIGHT_OF_INTERVAL : (int64_t)weight_ns;
}

/* UNKNOWN if the samples do not measure time. */
static int64_t weight_of_perf_sample(struct wire timebase) {
    uint64_t counter = wire_number(timebase, PERF_COUNTER);
    bool is_other =
        wire_bytes(timebase, PERF_TRACEPOINT).at || wire_bytes(timebase, PERF_RAW_EVENT).at;
    bool is_clock =
        counter == 0 || counter == PERF_COUNTER_CPU_CLOCK || counter == PERF_COUNTER_TASK_CLOCK;
    bool is_work = counter == PERF_COUNTER_CYCLES || counter == PERF_COUNTER_INSTRUCTIONS ||
                   counter == PERF_COUNTER_REFERENCE_CYCLES;
    if (is_other || !(is_clock || is_work)) {
        return UNKNOWN;
    }
    uint64_t frequency = wire_number(timebase, PERF_FREQUENCY);
    uint64_t period = wire_number(timebase, PERF_PERIOD);
    if (frequency) {
        return (int64_t)(NS_PER_S / frequency);
    }
    return period && is_clock ? bounded_weight(period, 1) : WEIGHT_OF_INTERVAL;
}

enum sample_result samples_read_perf(struct samples *samples, struct sequence *sequence,
                                     struct wire sample, struct clock_time time) {
    if (!wire_is_whole(sample)) {
        return SAMPLE_DAMAGED;
    }
    if (wire_number(sample, PERF_RECORDS_LOST)) {
        return SAMPLE_TELLS_OF_LOSS;
    }
    /* The profiler also writes packets about itself, and about processes outside its scope. */
    uint64_t iid = wire_number(sample, PERF_CALLSTACK_IID);
    int64_t tid = (uint32_t)wire_number(sample, PERF_TID);
    if (iid == 0 || tid == 0) {
        return SAMPLE_READ;
    }
    struct wire defaults = sequence_default_message(sequence, DEFAULTS_PERF_SAMPLE);
    struct waiting_sample waiting = {
        .time = time,
        .pid = (uint32_t)wire_number(sample, PERF_PID),
        .tid = tid,
        .weight_ns = weight_of_perf_sample(wire_bytes(defaults, PERF_DEFAULTS_TIMEBASE)),
        .node = callstacks_interned(&samples->callstacks, sequence, iid),
    };
    return waiting.weight_ns == UNKNOWN ? SAMPLE_NOT_OF_TIME : add_sample(samples, waiting);
}

/* A part of a StackSample, which is given in place or by iid. */
static struct wire part_of(const struct sequence *sequence, struct wire sample, uint64_t tag,
                           uint64_t iid_tag, uint64_t interned_tag) {
    struct wire part = wire_bytes(sample, tag);
    return part.at ? part : sequence_message(sequence, interned_tag, wire_number(sample, iid_tag));
}

/* UNKNOWN if the samples do not measure time. */
static int64_t weight_of_generic_sample(const struct sequence *sequence, struct wire sample) {
    struct wire timebase =
        part_of(sequence, sample, SAMPLE_TIMEBASE, SAMPLE_TIMEBASE_IID, INTERNED_TIMEBASE);
    if (!timebase.at) {
        timebase = wire_bytes(sequence_default_message(sequence, DEFAULTS_STACK_SAMPLE),
                              SAMPLE_DEFAULTS_TIMEBASE);
    }
    uint64_t unit = wire_number(timebase, TIMEBASE_UNIT);
    if (unit > TIMEBASE_UNIT_INSTRUCTIONS || wire_bytes(timebase, TIMEBASE_UNIT_NAME).at) {
        return UNKNOWN;
    }
    struct field weight;
    if (unit != TIMEBASE_UNIT_NS || !wire_find(&sample, SAMPLE_WEIGHT, &weight)) {
        return WEIGHT_OF_INTERVAL;
    }
    uint64_t multiplier = wire_number(timebase, TIMEBASE_MULTIPLIER);
    return bounded_weight(weight.value, multiplier ? multiplier : 1);
}

enum sample_result samples_read_generic(struct samples *samples, struct sequence *sequence,
                                        struct wire sample, struct clock_time time) {
    if (!wire_is_whole(sample)) {
        return SAMPLE_DAMAGED;
    }
    struct wire task =
        part_of(sequence, sample, SAMPLE_TASK, SAMPLE_TASK_IID, INTERNED_TASK_CONTEXT);
    /* Either may be 0. */
    struct field pid = {0};
    struct field tid = {0};
    bool has_pid = wire_find(&(struct wire){task.at, task.end}, SAMPLE_TASK_PID, &pid);
    if (!wire_find(&task, SAMPLE_TASK_TID, &tid)) {
        return SAMPLE_INCOMPLETE;
    }
    struct wire stack = wire_bytes(sample, SAMPLE_CALLSTACK);
    struct waiting_sample waiting = {
        .time = time,
        .pid = has_pid ? (int32_t)pid.value : UNKNOWN,
        .tid = (int64_t)tid.value,
        .weight_ns = weight_of_generic_sample(sequence, sample),
        .node = stack.at ? callstacks_inline(&samples->callstacks, stack)
                         : callstacks_interned(&samples->callstacks, sequence,
                                               wire_number(sample, SAMPLE_CALLSTACK_IID)),
        /* Other writers may just not know the context. */
        .is_off_cpu = sequence->is_from_etch && !wire_bytes(sample, SAMPLE_EXECUTION).at,
    };
    return waiting.weight_ns == UNKNOWN ? SAMPLE_NOT_OF_TIME : add_sample(samples, waiting);
}

enum sample_result samples_read_streaming(struct samples *samples, struct sequence *sequence,
                                          const struct tracks *tracks, struct wire packet) {
    if (!numbers_collect(&samples->iids, packet, STREAMING_CALLSTACK_IID) ||
        !numbers_collect(&samples->deltas_us, packet, STREAMING_TIME_DELTA_US) ||
        samples->iids.count > samples->deltas_us.count) {
        return SAMPLE_DAMAGED;
    }
    if (sequence->thread == NONE) {
        return SAMPLE_INCOMPLETE;
    }
    const struct catalog *catalog = tracks->catalog;
    const struct track *thread = catalog_track(catalog, tracks_at(tracks, sequence->thread)->track);
    enum sample_result result = SAMPLE_READ;
    for (size_t i = 0; i < samples->deltas_us.count; i++) {
        int64_t *time_us = &sequence->reference.time_us;
        *time_us = add_saturating(*time_us, (int64_t)samples->deltas_us.items[i]);
        if (i >= samples->iids.count) {
            continue;
        }
        struct waiting_sample waiting = {
            .time = {CLOCK_ID_MONOTONIC, multiply_saturating(*time_us, NS_PER_US)},
            .pid = catalog->processes.items[thread->process].pid.number,
            .tid = thread->tid.number,
            .weight_ns = WEIGHT_UNTIL_NEXT,
            .node = callstacks_interned(&samples->callstacks, sequence, samples->iids.items[i]),
        };
        result = add_sample(samples, waiting) == SAMPLE_READ ? result : SAMPLE_INCOMPLETE;
    }
    return result;
}

void samples_hand_on(struct samples *samples, struct tasks *tasks, struct clocks *clocks,
                     struct builder *builder) {
    struct sample_set set = {0};
    uint32_t *frames = callstacks_make_frames(&samples->callstacks, &set);
    for (size_t i = 0; i < samples->waiting.count; i++) {
        const struct waiting_sample *waiting = &samples->waiting.items[i];
        struct stack_sample sample = {
            .thread = tasks_thread(tasks, waiting->pid, waiting->tid),
            .frame = frames[waiting->node],
            .time_ns = clocks_convert_or_keep(clocks, waiting->time),
            .weight_ns = waiting->weight_ns,
            .is_off_cpu = waiting->is_off_cpu,
        };
        sample_set_add(&set, sample);
    }
    sample_set_hand_on(&set, builder);
    sample_set_free(&set);
    memory_free(frames);
}

void samples_free(struct samples *samples) {
    callstacks_free(&samples->callstacks);
    VECTOR_FREE(&samples->waiting);
    VECTOR_FREE(&samples->iids);
    VECTOR_FREE(&samples->deltas_us);
}
