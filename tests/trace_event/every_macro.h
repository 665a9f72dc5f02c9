/* Code as Chromium, Skia and Perfetto's users write it, valid as C and as C++. */
#ifndef TESTS_EVERY_MACRO_H
#define TESTS_EVERY_MACRO_H

#include <etch/trace_event.h>

#include <stdio.h>

static int evaluations;

static const char *evaluate(void) {
    evaluations++;
    return "evaluated";
}

/* Inlined twice, with a different constant each time. */
static inline __attribute__((always_inline)) void span_called(const char *name) {
    TRACE_EVENT0("names", name);
}

static void use_names(void) {
    span_called("first");
    span_called("second");
    for (int i = 0; i < 2; i++) {
        char name[16];
        snprintf(name, sizeof name, "made %d", i);
        TRACE_EVENT1("names", TRACE_STR_COPY(name), name, TRACE_STR_COPY(name));
        name[0] = '?';
    }
    TRACE_EVENT0("function", TRACE_FUNC);
}

static void use_spans(void) {
    TRACE_EVENT0("spans", "scope0");
    TRACE_EVENT1("spans", "scope1", "a", 1);
    TRACE_EVENT2("spans", "scope2", "a", -2.5, "b", TRACE_STR_STATIC("text"));
    TRACE_EVENT("spans", "scope3", "a", 1, "b", 2, "c", 3);
    TRACE_EVENT_BEGIN0("spans", "hand0");
    TRACE_EVENT_BEGIN1("spans", "hand1", "a", 1);
    TRACE_EVENT_BEGIN2("spans", "hand2", "a", 1, "b", 2);
    TRACE_EVENT_BEGIN("spans", "hand3");
    TRACE_EVENT_END("spans", "y", 8);
    TRACE_EVENT_END2("spans", "hand2", "y", 8, "z", 9);
    TRACE_EVENT_END1("spans", "hand1", "y", 8);
    TRACE_EVENT_END0("spans", "hand0");
}

static void use_instants(void) {
    TRACE_EVENT_INSTANT("instants", "plain", "a", 1);
    TRACE_EVENT_INSTANT0("instants", "scoped0", TRACE_EVENT_SCOPE_THREAD);
    TRACE_EVENT_INSTANT1("instants", "scoped1", TRACE_EVENT_SCOPE_PROCESS, "a", 1);
    TRACE_EVENT_INSTANT2("instants", "scoped2", TRACE_EVENT_SCOPE_GLOBAL, "a", 1, "b", 2);
    TRACE_EVENT_INSTANT0("instants", "old0");
    TRACE_EVENT_INSTANT1("instants", "old1", "a", 1);
    TRACE_EVENT_INSTANT2("instants", "old2", "a", 1, "b", 2);
}

static void use_async(void) {
    TRACE_EVENT_ASYNC_BEGIN0("async", "async0", &evaluations);
    TRACE_EVENT_ASYNC_BEGIN1("async", "async1", 1, "a", 1);
    TRACE_EVENT_NESTABLE_ASYNC_BEGIN2("async", "async2", TRACE_ID_LOCAL(2), "a", 1, "b", 2);
    TRACE_EVENT_ASYNC_STEP_INTO0("steps", "into", 1, "connect");
    TRACE_EVENT_ASYNC_STEP_PAST1("steps", "past", 1, "send", "a", 1);
    TRACE_EVENT_ASYNC_END0("async", "async0", &evaluations);
    TRACE_EVENT_ASYNC_END2("async", "async1", 1, "y", 8, "z", 9);
    TRACE_EVENT_NESTABLE_ASYNC_END1("async", "async2", TRACE_ID_LOCAL(2), "y", 8);
}

static void use_counters_and_objects(void) {
    char name[] = "made";
    TRACE_COUNTER("counters", "plain", 0.5);
    TRACE_COUNTER1("counters", "one", -1);
    TRACE_COUNTER2("counters", "two", "a", 2, "b", 3.5);
    TRACE_COUNTER_ID1("counters", "each", 0xab, 4);
    TRACE_COUNTER_ID2("counters", name, 0, "a", 5, "b", 6);

    TRACE_EVENT_OBJECT_CREATED_WITH_ID("objects", "Layer", 7);
    TRACE_EVENT_OBJECT_SNAPSHOT_WITH_ID("objects", "Layer", 7, "{}");
    TRACE_EVENT_OBJECT_DELETED_WITH_ID("objects", "Layer", 7);
}

static void use_every_macro(void) {
    use_names();
    use_spans();
    use_instants();
    use_async();
    use_counters_and_objects();

    bool is_on;
    TRACE_EVENT_CATEGORY_GROUP_ENABLED(TRACE_DISABLED_BY_DEFAULT("slow"), &is_on);
    TRACE_EVENT1(TRACE_DISABLED_BY_DEFAULT("slow"), evaluate(), "a", evaluate());
    printf("slow %d, spans %d, evaluations %d\n", is_on, TRACE_EVENT_CATEGORY_ENABLED("spans"),
           evaluations);
}

#endif
