#include "support/random_trace.h"

#include "model/build/ordered.h"
#include "support/random_context.h"
#include "support/testing.h"

#include <stdio.h>

enum {
    STEPS_A_TRACK = 40,
    THREAD_COUNT = 4,
    LINK_ID_COUNT = 30
};

struct maker {
    uint64_t seed;
    struct builder *builder;
    struct catalog *catalog;
    track_id threads[THREAD_COUNT];
    int64_t epoch_ns;
    bool is_recordable; /* only what libetch can record */
    unsigned name_count;
    VECTOR(struct arg) args;
};

static uint64_t pick(struct maker *maker, uint64_t bound) {
    return random_below(&maker->seed, bound);
}

static string_id intern(struct maker *maker, const char *text) {
    return string_intern_text(&maker->catalog->strings, text);
}

static string_id pick_text(struct maker *maker) {
    static const char *const texts[] = {"io", "a,b", "é😀", "\"\\\n\x1b", "</script>"};
    return intern(maker, texts[pick(maker, COUNT_OF(texts))]);
}

static string_id fresh_name(struct maker *maker) {
    char name[16];
    snprintf(name, sizeof name, "n%u", maker->name_count++);
    return intern(maker, name);
}

static track_id pick_thread(struct maker *maker) {
    return maker->threads[pick(maker, THREAD_COUNT)];
}

static struct arg pick_scalar(struct maker *maker, string_id key) {
    struct arg choices[] = {
        {key, ARG_BOOL, .integer = 1},
        {key, ARG_INT, .integer = INT64_MIN},
        {key, ARG_INT, .integer = 42},
        {key, ARG_UINT, .natural = UINT64_MAX},
        {key, ARG_DOUBLE, .real = 2},
        {key, ARG_DOUBLE, .real = -1e-300 / 3},
        {key, ARG_STRING, .text = pick_text(maker)},
        {key, ARG_NULL, .integer = 0},
    };
    return choices[pick(maker, COUNT_OF(choices))];
}

static struct arg_list pick_args(struct maker *maker) {
    maker->args.count = 0;
    for (uint64_t left = pick(maker, 3); left > 0; left--) {
        uint32_t type = (uint32_t[]){ARG_OBJECT, ARG_ARRAY, ARG_NULL, ARG_NULL}[pick(maker, 4)];
        type = maker->is_recordable ? ARG_NULL : type;
        string_id key = fresh_name(maker);
        if (type != ARG_NULL) {
            VECTOR_PUSH(&maker->args, (struct arg){.key = key, .type = type});
        }
        VECTOR_PUSH(&maker->args, pick_scalar(maker, type == ARG_ARRAY ? 0 : key));
        if (type != ARG_NULL) {
            VECTOR_PUSH(&maker->args, (struct arg){.type = ARG_CLOSE});
        }
    }
    return (struct arg_list){maker->args.items, maker->args.count};
}

static struct event start_event(struct maker *maker, enum event_kind kind, track_id track,
                                int64_t offset_ns) {
    struct event event = {.kind = kind, .track = track, .time_ns = maker->epoch_ns + offset_ns};
    event.category = pick_text(maker);
    event.name = fresh_name(maker);
    event.args = pick_args(maker);
    event.duration_ns = UNKNOWN;
    event.cpu_ns = UNKNOWN;
    return event;
}

/* A track has begins and ends, or whole spans, which may overlap or lack their duration. */
static enum event_kind pick_span_kind(struct maker *maker, bool has_pairs, size_t *depth) {
    if (pick(maker, 4) == 0) {
        return pick(maker, 2) ? EVENT_INSTANT : EVENT_LINK;
    }
    if (!has_pairs) {
        return EVENT_COMPLETE;
    }
    bool ends = *depth > 0 && pick(maker, 2);
    *depth += ends ? (size_t)-1 : 1;
    return ends ? EVENT_END : EVENT_BEGIN;
}

static void add_spans(struct maker *maker, track_id track) {
    bool has_pairs = pick(maker, 2);
    bool has_cpu = pick(maker, 2);
    size_t depth = 0;
    int64_t now_ns = 0;
    for (int step = 0; step < STEPS_A_TRACK; step++) {
        now_ns += (int64_t)pick(maker, 3);
        struct event event =
            start_event(maker, pick_span_kind(maker, has_pairs, &depth), track, now_ns);
        if (event.kind == EVENT_COMPLETE && pick(maker, 10)) {
            event.duration_ns = (int64_t)pick(maker, 8);
        }
        if (has_cpu) {
            event.cpu_ns = has_pairs ? now_ns / 2 : event.duration_ns;
        }
        if (event.kind == EVENT_INSTANT) {
            event.flags = (unsigned[]){0, EVENT_PROCESS_WIDE, EVENT_GLOBAL}[pick(maker, 3)];
        }
        struct link_end end = {.id = {pick(maker, LINK_ID_COUNT), .is_global = true}};
        end.role = pick(maker, 2) ? LINK_OUT : LINK_IN;
        event.links = &end;
        event.link_count = event.kind == EVENT_LINK || pick(maker, 4) == 0;
        if (event.kind == EVENT_LINK) {
            event.category = event.name = intern(maker, "flow");
        }
        builder_add(maker->builder, &event);
    }
}

/* As the recorder's spans come: in order, and some of them abandoned by a longjmp. JSON
 * cannot tell on which side of an abandoned span's edge an event of the same time lies. */
static void add_ordered_spans(struct maker *maker, track_id track) {
    struct span_stack *stack = stack_create(maker->builder, track);
    bool abandons = pick(maker, 2);
    int64_t now_ns = 0;
    for (int step = 0; step < STEPS_A_TRACK; step++) {
        now_ns += abandons + (int64_t)pick(maker, 2);
        struct event event = start_event(maker, EVENT_BEGIN, track, now_ns);
        uint64_t choice = pick(maker, stack_depth(stack) > 0 ? 8 : 4);
        if (choice == 0) {
            stack_instant(stack, &event);
        } else if (choice < 4) {
            stack_begin(stack, &event, 0);
        } else if (choice == 4 && abandons) {
            stack_abandon(stack, 0);
        } else {
            stack_end(stack, 0, &event);
        }
    }
    stack_free(stack);
}

static struct event_id pick_id(struct maker *maker) {
    struct event_id choices[] = {
        {.value = UINT64_MAX},
        {.value = 1, .is_global = true},
        {.value = intern(maker, "text"), .is_text = true, .is_global = true},
        {.value = 1, .scope = intern(maker, "scope")},
    };
    return choices[maker->is_recordable ? 0 : pick(maker, COUNT_OF(choices))];
}

static void add_async_spans(struct maker *maker) {
    for (int i = 0; i < STEPS_A_TRACK; i++) {
        enum event_kind kind =
            maker->is_recordable || pick(maker, 5) ? EVENT_ASYNC_BEGIN : EVENT_ASYNC_INSTANT;
        track_id thread = pick_thread(maker);
        struct event event = start_event(maker, kind, thread, (int64_t)pick(maker, 50));
        event.id = pick_id(maker);
        builder_add(maker->builder, &event);
        if (kind == EVENT_ASYNC_BEGIN && pick(maker, 10)) {
            event.kind = EVENT_ASYNC_END;
            event.time_ns += (int64_t)pick(maker, 10);
            event.track = event.id.is_global ? pick_thread(maker) : thread;
            builder_add(maker->builder, &event);
        }
    }
}

static void add_counters(struct maker *maker, process_id process) {
    string_id name = pick_text(maker);
    track_id counters[4];
    counters[0] = catalog_counter(maker->catalog, process, name, 0);
    counters[1] = catalog_counter(maker->catalog, process, name, intern(maker, "value"));
    counters[2] = catalog_counter(maker->catalog, process, name, intern(maker, "used"));
    counters[3] = catalog_add_track(maker->catalog, TRACK_COUNTER, NONE);
    catalog_track(maker->catalog, counters[0])->unit = intern(maker, "bytes");
    catalog_track(maker->catalog, counters[3])->name = name;
    for (int i = 0; i < STEPS_A_TRACK; i++) {
        struct sample sample = {counters[pick(maker, COUNT_OF(counters))],
                                maker->epoch_ns + i,
                                {.type = ARG_INT, .integer = i - 5}};
        if (pick(maker, 2)) {
            sample.value = (struct arg){.type = ARG_DOUBLE, .real = i / 3.0};
        }
        builder_add_sample(maker->builder, &sample, NONE);
    }
}

static void add_objects(struct maker *maker) {
    static const enum event_kind kinds[] = {EVENT_OBJECT_CREATED, EVENT_OBJECT_SNAPSHOT,
                                            EVENT_OBJECT_DELETED};
    for (int i = 0; i < STEPS_A_TRACK; i++) {
        enum event_kind kind = kinds[pick(maker, COUNT_OF(kinds))];
        /* A recording has no order for events of one time on different threads. */
        int64_t offset_ns = maker->is_recordable ? i : i / 2;
        struct event event = start_event(maker, kind, pick_thread(maker), offset_ns);
        event.id = pick_id(maker);
        event.name = intern(maker, event.id.is_global ? "Node" : "Edge");
        if (kind == EVENT_OBJECT_SNAPSHOT && !maker->is_recordable && pick(maker, 2)) {
            event.base_type = event.name;
            event.name = intern(maker, "Derived");
        }
        builder_add(maker->builder, &event);
    }
}

static void add_threads(struct maker *maker) {
    struct catalog *catalog = maker->catalog;
    struct identity pids[THREAD_COUNT] = {{7, 0}, {7, 0}, {7, 0}, {0, intern(maker, "gpu")}};
    struct identity tids[THREAD_COUNT] = {{7, 0}, {(int64_t)1 << 40, 0}, {7, 0}, {-1, 0}};
    static const uint64_t instances[THREAD_COUNT] = {1, 1, UINT64_MAX, 0};
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        process_id process = catalog_process(catalog, pids[i], instances[i]);
        catalog->processes.items[process].name = fresh_name(maker);
        catalog->processes.items[process].crashed = pick(maker, 2);
        maker->threads[i] = catalog_thread(catalog, process, tids[i]);
        catalog_track(catalog, maker->threads[i])->name = fresh_name(maker);
        catalog_track(catalog, maker->threads[i])->exited = pick(maker, 2);
        (i == 1 || maker->is_recordable ? add_ordered_spans : add_spans)(maker, maker->threads[i]);
    }
}

static void add_other_tracks(struct maker *maker, track_id thread) {
    struct catalog *catalog = maker->catalog;
    process_id process = catalog_track(catalog, thread)->process;
    track_id fiber = catalog_fiber(catalog, process, 7);
    catalog_track(catalog, fiber)->name = fresh_name(maker);
    add_spans(maker, fiber);
    struct fiber_run run = {fiber, thread, maker->epoch_ns, maker->epoch_ns + 9};
    builder_add_fiber_run(maker->builder, &run);

    track_id queue = catalog_add_track(catalog, TRACK_ASYNC, process);
    catalog_track(catalog, queue)->name = fresh_name(maker);
    catalog_track(catalog, queue)->parent = thread;
    add_spans(maker, queue);
    add_counters(maker, process);
}

struct trace *random_trace_create(uint64_t seed, bool is_recordable) {
    /* A recording counts from the machine's start, and a reader takes up to 36 years of that. */
    const int64_t epochs_ns[] = {0, -20, is_recordable ? 1000000000000000990 : 1790000000000000990};
    static const struct selection everything;
    struct trace *trace = trace_create();
    struct warnings warnings = {0};
    struct maker maker = {
        .seed = seed,
        .builder = builder_create(&trace->catalog, &everything, &trace->sink, &warnings),
        .catalog = &trace->catalog,
        .is_recordable = is_recordable,
        .epoch_ns = epochs_ns[seed % COUNT_OF(epochs_ns)],
    };
    builder_begin_source(maker.builder, "random", "random");
    struct source *source = builder_source(maker.builder);
    source->state = pick(&maker, 2) ? SOURCE_CLEAN : SOURCE_CRASHED;
    source->dropped = pick(&maker, 3);
    source->overwritten = pick(&maker, 3);
    add_threads(&maker);
    if (!is_recordable) {
        add_other_tracks(&maker, maker.threads[0]);
        random_context_add(maker.builder, seed, maker.epoch_ns, maker.threads[0], maker.threads[1]);
    }
    add_async_spans(&maker);
    add_objects(&maker);
    struct metadata metadata = {maker.threads[0], fresh_name(&maker), {0}};
    metadata.args = pick_args(&maker);
    builder_add_metadata(maker.builder, &metadata);
    builder_end_source(maker.builder);
    builder_finish(maker.builder);
    VECTOR_FREE(&maker.args);
    warnings_free(&warnings);
    return trace;
}
