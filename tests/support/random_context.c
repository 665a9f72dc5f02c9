#include "support/random_context.h"

#include "support/testing.h"

enum {
    STATES_A_THREAD = 8,
    FRAME_COUNT = 12,
    SAMPLES_A_THREAD = 10,
};

struct maker {
    uint64_t seed;
    struct builder *builder;
    struct catalog *catalog;
    int64_t epoch_ns;
};

static int64_t pick(struct maker *maker, int64_t bound) {
    return (int64_t)random_below(&maker->seed, (uint64_t)bound);
}

static string_id pick_text(struct maker *maker) {
    static const char *const texts[] = {"fsync", "/lib/a b.so", "é\"\\", "operator<"};
    return string_intern_text(&maker->catalog->strings, texts[pick(maker, COUNT_OF(texts))]);
}

static string_id pick_text_or_none(struct maker *maker) {
    return pick(maker, 3) ? pick_text(maker) : 0;
}

static void add_states(struct maker *maker, track_id thread, track_id other) {
    int64_t now_ns = maker->epoch_ns;
    for (int i = 0; i < STATES_A_THREAD; i++) {
        struct thread_state state = {.thread = thread, .start_ns = now_ns + pick(maker, 2)};
        state.end_ns = now_ns = state.start_ns + 1 + pick(maker, 4);
        state.activity = (enum thread_activity)pick(maker, THREAD_OFF_CPU + 1);
        state.call = pick_text_or_none(maker);
        state.target = pick_text_or_none(maker);
        state.holder = state.activity == THREAD_LOCK ? other : NONE;
        state.page_faults = (uint32_t)pick(maker, 3);
        state.flags = state.activity == THREAD_CPU_WAIT && pick(maker, 2) ? STATE_THROTTLED : 0;
        if (i + 1 == STATES_A_THREAD && pick(maker, 2)) {
            state.flags |= STATE_ONGOING;
        }
        builder_add_thread_state(maker->builder, &state);
    }
}

static void add_frames(struct maker *maker) {
    for (int i = 0; i < FRAME_COUNT; i++) {
        struct stack_frame frame = {.caller = i < 2 ? NONE : (uint32_t)pick(maker, i)};
        frame.line = (uint32_t)pick(maker, 3);
        frame.function = pick_text(maker);
        frame.file = pick_text_or_none(maker);
        frame.module = pick_text_or_none(maker);
        frame.is_inlined = frame.caller != NONE && pick(maker, 2);
        VECTOR_PUSH(&maker->catalog->frames, frame);
    }
}

static void add_samples(struct maker *maker, track_id thread) {
    for (int i = 0; i < SAMPLES_A_THREAD; i++) {
        struct stack_sample sample = {.thread = thread,
                                      .time_ns = maker->epoch_ns + (int64_t)i * 4};
        sample.frame = (uint32_t)pick(maker, FRAME_COUNT);
        sample.weight_ns = 1 + pick(maker, 5);
        sample.is_off_cpu = pick(maker, 2);
        builder_add_stack_sample(maker->builder, &sample);
    }
}

static void add_notes(struct maker *maker, track_id thread) {
    struct catalog *catalog = maker->catalog;
    process_id id = catalog_track(catalog, thread)->process;
    struct process *process = &catalog->processes.items[id];
    process->context = (enum context_coverage)pick(maker, CONTEXT_FULL + 1);
    process->ending = (enum process_ending)pick(maker, ENDING_DAEMONISED + 1);
    process->exit_status = (int)pick(maker, 3);
    process->stopped_early = pick(maker, 2);
    process->last_alive_ns = maker->epoch_ns + 99;

    struct source *source = builder_source(maker->builder);
    source->too_short = (uint64_t)pick(maker, 3);
    source->dropped_parts = (uint64_t)pick(maker, 3);
    source->missed_triggers = (uint64_t)pick(maker, 3);
    source->stopped_early = pick(maker, 2);

    struct loss loss = {thread, maker->epoch_ns + 5, maker->epoch_ns + 5 + pick(maker, 4)};
    VECTOR_PUSH(&catalog->losses, loss);
    string_id category = pick_text(maker);
    string_id name = pick_text(maker);
    struct firing firing = {id, thread, category, name, maker->epoch_ns + 3, 7, 5};
    firing.track = pick(maker, 2) ? thread : NONE;
    firing.duration_ns = pick(maker, 2) ? 7 : UNKNOWN;
    VECTOR_PUSH(&catalog->firings, firing);
    VECTOR_PUSH(&catalog->locations, (struct span_location){category, name, pick_text(maker), 12});
    VECTOR_PUSH(&catalog->descriptions, (struct category_description){category, name, 0});
}

void random_context_add(struct builder *builder, uint64_t seed, int64_t epoch_ns, track_id thread,
                        track_id other) {
    struct maker maker = {seed, builder, builder_catalog(builder), epoch_ns};
    add_states(&maker, thread, other);
    add_states(&maker, other, thread);
    add_frames(&maker);
    add_samples(&maker, thread);
    add_samples(&maker, other);
    add_notes(&maker, thread);
}
