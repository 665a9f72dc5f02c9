#include "read/perfetto/system/system.h"

#include "format/perfetto_system.h"

static const struct system_warning all_is_well = {0};
static const struct system_warning damaged = {"damaged", "a packet is damaged, and is left out"};

void system_start(struct system *system, struct builder *builder, struct tracks *tracks,
                  struct clocks *clocks) {
    *system = (struct system){
        .builder = builder,
        .clocks = clocks,
        .wants_samples = builder_wants_stack_samples(builder),
        .tasks.tracks = tracks,
        .scheduler.is_wanted = builder_wants_thread_states(builder),
        .atrace.strings = &tracks->catalog->strings,
        .ftrace = {.scheduler = &system->scheduler,
                   .atrace = &system->atrace,
                   .clocks = clocks,
                   .tasks = &system->tasks},
        .samples.callstacks.catalog = tracks->catalog,
    };
}

bool system_reads(uint64_t content_tag) {
    switch (content_tag) {
    case PACKET_FTRACE:
    case PACKET_PROCESS_TREE:
    case PACKET_TASK_TREE:
    case PACKET_TASK_STATE:
    case PACKET_PERF_SAMPLE:
    case PACKET_STACK_SAMPLE:
    case PACKET_STREAMING_PROFILE:
    case PACKET_MODULE_SYMBOLS:
        return true;
    default:
        return false;
    }
}

static struct system_warning read_bundle(struct system *system, struct sequence *sequence,
                                         struct wire bundle) {
    sequence->has_ftrace = true;
    struct bundle_findings findings = ftrace_read_bundle(&system->ftrace, bundle);
    if (findings.is_damaged) {
        return damaged;
    }
    if (findings.follows_loss) {
        return (struct system_warning){"lost_scheduler_events",
                                       "the kernel lost events; the waits at that time are left "
                                       "out, and the spans are incomplete"};
    }
    if (findings.has_other_events) {
        return (struct system_warning){
            "skipped_packet", "ftrace events other than the scheduler's and atrace's are skipped"};
    }
    return all_is_well;
}

static struct system_warning read_samples(struct system *system, struct sequence *sequence,
                                          uint64_t tag, struct wire content,
                                          struct clock_time time) {
    static const struct system_warning warnings[] = {
        [SAMPLE_INCOMPLETE] = {"incomplete_sample",
                               "a stack sample lacks its thread or its stack, and is left out"},
        [SAMPLE_NOT_OF_TIME] = {"skipped_packet",
                                "stack samples that count something other than time are skipped"},
        [SAMPLE_TELLS_OF_LOSS] = {"lost_samples", "the profiler lost stack samples"},
    };
    struct samples *samples = &system->samples;
    enum sample_result result;
    if (tag == PACKET_PERF_SAMPLE) {
        result = samples_read_perf(samples, sequence, content, time);
    } else if (tag == PACKET_STACK_SAMPLE) {
        result = samples_read_generic(samples, sequence, content, time);
    } else if (tag == PACKET_STREAMING_PROFILE) {
        result = samples_read_streaming(samples, sequence, system->tasks.tracks, content);
    } else {
        result =
            callstacks_read_symbols(&samples->callstacks, content) ? SAMPLE_READ : SAMPLE_DAMAGED;
    }
    return result == SAMPLE_DAMAGED ? damaged : warnings[result];
}

struct system_warning system_read(struct system *system, struct sequence *sequence,
                                  uint64_t content_tag, struct wire content,
                                  struct clock_time time) {
    switch (content_tag) {
    case PACKET_FTRACE:
        return read_bundle(system, sequence, content);
    case PACKET_PROCESS_TREE:
    case PACKET_TASK_TREE:
        return tasks_read_tree(&system->tasks, content_tag, content) ? all_is_well : damaged;
    case PACKET_TASK_STATE:
        /* Those that etch writes repeat its state tracks, which say more. */
        if (sequence->is_from_etch) {
            return all_is_well;
        }
        return scheduler_read_task_state(&system->scheduler, &system->tasks, content, time)
                   ? all_is_well
                   : damaged;
    default:
        return system->wants_samples ? read_samples(system, sequence, content_tag, content, time)
                                     : all_is_well;
    }
}

void system_note_loss(struct system *system, const struct sequence *sequence) {
    if (!sequence || sequence->has_ftrace) {
        ftrace_note_lost_packets(&system->ftrace);
    }
}

void system_hand_on(struct system *system) {
    struct clocks *clocks = system->clocks;
    tasks_settle(&system->tasks);
    struct gaps *gaps = &system->ftrace.gaps;
    gaps_settle(gaps, clocks);
    atrace_hand_on(&system->atrace, &system->tasks, clocks, gaps, system->builder);
    scheduler_hand_on(&system->scheduler, &system->tasks, clocks, gaps, system->builder);
    samples_hand_on(&system->samples, &system->tasks, clocks, system->builder);
}

void system_free(struct system *system) {
    tasks_free(&system->tasks);
    scheduler_free(&system->scheduler);
    atrace_free(&system->atrace);
    ftrace_free(&system->ftrace);
    samples_free(&system->samples);
}
