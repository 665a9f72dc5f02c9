/* The program that recorded the traces in version_1/, with libetch 1.0.0:
 *
 *     make_traces clean|crashed|wrapped|full PATH
 *
 * Those files are never made again, since old files are what they stand for. */
#include <etch/etch.h>
#include <etch/gc.h>

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum {
    SMALLEST_FILE_BYTES = 256 << 10,
    FLOOD_COUNT = 5000,
};

static void sleep_ms(long ms) {
    nanosleep(&(struct timespec){.tv_nsec = ms * 1000000}, NULL);
}

static void record_values(void) {
    static char long_text[100000];
    memset(long_text, 'x', sizeof long_text - 1);
    ETCH_SCOPE("values", "typed", "bool", (bool)true, "int", -7, "uint", UINT64_MAX, "double", 2.5,
               "pointer", (void *)0x1234, "string", "caf\xc3\xa9", "part", etch_str("abcdef", 3),
               "u128", etch_u128(1, 2));
    ETCH_ARGS("values", "late", 1, "null", (const char *)NULL);
    ETCH_INSTANT("values", "cut", "text", long_text);
}

static void record_spans(void) {
    ETCH_BEGIN("spans", "first", "at_begin", 1);
    ETCH_NEXT("spans", "second");
    sleep_ms(20);
    ETCH_END("spans", "at_end", 2);

    ETCH_BEGIN("cpu", "asleep");
    sleep_ms(20);
    ETCH_END("cpu");

    int depth = etch_depth();
    ETCH_BEGIN("spans", "unwound");
    etch_unwind(depth);

    etch_arg arg = etch_arg_string("key", "value");
    etch_scope_end(etch_scope_begin(etch_intern("spans", "call"), "sub", &arg, 1));
    etch_instant(etch_intern("spans", NULL), "one-off", NULL, 0);
}

static void record_counters_and_objects(void) {
    etch_counter_define("heap", "bytes");
    ETCH_COUNTER("counters", "heap", 4096);
    ETCH_COUNTER("counters", "load", 0.25);
    ETCH_OBJECT_CREATED("objects", "Layer", 7);
    ETCH_OBJECT_SNAPSHOT("objects", "PictureLayer", 7, "width", 640);
    ETCH_OBJECT_DELETED("objects", "Layer", 7);
}

struct handover {
    uint64_t link;
    etch_fiber *fiber;
};

static void *take_over(void *argument) {
    const struct handover *handover = argument;
    etch_thread_name("helper");
    ETCH_SCOPE("threads", "effect");
    ETCH_LINK_IN("threads", handover->link);
    ETCH_ASYNC_END("threads", "in flight", 9, "status", 200);
    etch_fiber_switch(handover->fiber);
    ETCH_END("threads");
    etch_fiber_switch(NULL);
    return NULL;
}

static void record_across_threads(void) {
    ETCH_SCOPE("threads", "cause");
    struct handover handover = {ETCH_LINK_OUT("threads"), etch_fiber_create("coroutine")};
    ETCH_ASYNC_BEGIN("threads", "in flight", 9);
    etch_fiber_switch(handover.fiber);
    ETCH_BEGIN("threads", "migrates");
    etch_fiber_switch(NULL);
    pthread_t thread;
    if (pthread_create(&thread, NULL, take_over, &handover) == 0) {
        pthread_join(thread, NULL);
    }
    etch_fiber_destroy(handover.fiber);
}

static void record_collection(void) {
    etch_gc *gc = etch_gc_create("heap", 0);
    etch_gc_cycle cycle = etch_gc_cycle_begin(gc, "young", "asked", ETCH_GC_FORCED);
    etch_gc_pause_begin(cycle);
    etch_gc_phase_begin(cycle, ETCH_GC_MARK, "roots");
    etch_gc_phase_end(cycle);
    etch_gc_pause_end(cycle);
    etch_gc_heap(cycle, 3000, 1000);
    etch_gc_cycle_end(cycle);
    etch_gc_add(cycle, ETCH_GC_FREED_BYTES, 2000);
    etch_gc_destroy(gc);
}

static void record_switched_off(etch_session *session) {
    ETCH_SCOPE("switched", "switched off");
    etch_set_categories(session, "-switched");
}

static void record_every_kind(etch_session *session) {
    etch_category_define("values", "every type of value", "test");
    record_values();
    record_spans();
    record_counters_and_objects();
    record_across_threads();
    record_collection();
    record_switched_off(session);
}

/* Long records fill the file with few timestamps, so it compresses well. */
static void flood(void) {
    char padding[200] = {0};
    memset(padding, '.', sizeof padding - 1);
    for (int i = 0; i < FLOOD_COUNT; i++) {
        ETCH_SCOPE("flood", "step", "i", i, "padding", padding);
    }
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: make_traces clean|crashed|wrapped|full PATH\n", stderr);
        return 2;
    }
    bool wraps = strcmp(argv[1], "wrapped") == 0;
    bool floods = wraps || strcmp(argv[1], "full") == 0;
    etch_session *session;
    if (etch_start(&ETCH_OPTIONS(.path = argv[2], .mode = wraps ? ETCH_RING : ETCH_STREAM,
                                 .max_bytes = floods ? SMALLEST_FILE_BYTES : 0, .cpu_time = "cpu"),
                   &session) != 0) {
        return 1;
    }
    etch_thread_name("main");
    ETCH_BEGIN("app", "outer");
    if (floods) {
        flood();
    } else {
        record_every_kind(session);
    }
    if (strcmp(argv[1], "crashed") == 0) {
        raise(SIGKILL);
    }
    ETCH_END("app");
    return etch_stop(session) != 0;
}
