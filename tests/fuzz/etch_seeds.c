/* Records the inputs that the .etch fuzzer starts from, into the current folder: a closed trace
 * with every kind of event, a snapshot of a ring, and a trace whose writer never closed it. */
#include <etch/etch.h>

#include <pthread.h>
#include <stdbool.h>
#include <unistd.h>

static void *work(void *link) {
    etch_thread_name("worker");
    ETCH_SCOPE("app", "task");
    ETCH_LINK_IN("app", *(const uint64_t *)link);
    ETCH_ASYNC_END("app", "request", 7, "status", 200);
    return NULL;
}

static void record_spans(void) {
    ETCH_SCOPE("app,io", "values", "bool", (bool)true, "int", -1, "real", 0.5, "text", "é",
               "pointer", (void *)&record_spans, "wide", etch_u128(1, 2));
    ETCH_BEGIN("vm", "parse");
    ETCH_ARGS("vm", "lines", 3U);
    ETCH_NEXT("vm", "run");
    int depth = etch_depth();
    ETCH_BEGIN("vm", "thrown");
    etch_unwind(depth);
    ETCH_END("vm", "result", "ok");
}

static void record_points(void) {
    etch_counter_define("heap", "bytes");
    ETCH_COUNTER("vm", "heap", 4096);
    ETCH_COUNTER("vm", "load", 0.25);
    ETCH_INSTANT("app", "tick", "number", 1);
    ETCH_OBJECT_CREATED("app", "Node", 1);
    ETCH_OBJECT_SNAPSHOT("app", "Leaf", 1, "size", 2);
    ETCH_OBJECT_DELETED("app", "Node", 1);
}

static void record_other_tracks(void) {
    ETCH_SCOPE("app", "post");
    ETCH_ASYNC_BEGIN("app", "request", 7);
    uint64_t link = ETCH_LINK_OUT("app");
    pthread_t worker;
    if (pthread_create(&worker, NULL, work, &link) == 0) {
        pthread_join(worker, NULL);
    }
    etch_fiber *fiber = etch_fiber_create("coroutine");
    etch_fiber_switch(fiber);
    ETCH_BEGIN("vm", "yield");
    etch_fiber_switch(NULL);
    etch_fiber_switch(fiber);
    ETCH_END("vm");
    etch_fiber_switch(NULL);
    etch_fiber_destroy(fiber);
}

int main(void) {
    etch_session *closed;
    etch_session *ring;
    etch_session *crashed;
    if (etch_start(&ETCH_OPTIONS(.path = "closed.etch", .cpu_time = "vm"), &closed) != 0 ||
        etch_start(&ETCH_OPTIONS(.mode = ETCH_RING, .max_bytes = 256 << 10), &ring) != 0 ||
        etch_start(&ETCH_OPTIONS(.path = "crashed.etch"), &crashed) != 0) {
        return 1;
    }
    ETCH_BEGIN("app", "open", "key", "value");
    record_spans();
    record_points();
    record_other_tracks();
    _exit(etch_snapshot(ring, "snapshot.etch") != 0 || etch_stop(closed) != 0);
}
