/* What each kind of trace point costs the thread that reaches it.
 *
 *     bench_trace_points SESSIONS [NAME]...
 *
 * Each session is a ring of the default size, at N.etch in the working directory. BENCH_TRIGGER
 * gives each a trigger. */
#include "measure.h"

#include <etch/extension.h>
#include <etch/trace_event.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TEXT "01234567890123456789012345678901"

static char unknown_text[] = TEXT;
static const char *volatile c_string = unknown_text;
static const etch_name *interned;

BURST_OF(off, ETCH_SCOPE("disabled-by-default-bench", "off", "i", i))
BURST_OF(span, ETCH_SCOPE("bench", "span"))
BURST_OF(by_hand, ETCH_BEGIN("bench", "by_hand"); ETCH_END("bench"))
BURST_OF(integers, ETCH_SCOPE("bench", "integers", "i", i, "j", i + 1))
BURST_OF(string, ETCH_SCOPE("bench", "string", "s", etch_str(c_string, sizeof TEXT - 1)))
BURST_OF(measured_string, ETCH_SCOPE("bench", "measured_string", "s", c_string))
BURST_OF(instant, ETCH_INSTANT("bench", "instant"))
BURST_OF(counter, ETCH_COUNTER("bench", "counter", i))
BURST_OF(next, ETCH_NEXT("bench", "next"))
BURST_OF(async, ETCH_ASYNC_BEGIN("bench", "async", i); ETCH_ASYNC_END("bench", "async", i))
BURST_OF(run_time_name, etch_begin(interned, NULL, NULL, 0); etch_end(interned, NULL, 0))
BURST_OF(one_off_name, etch_begin(interned, c_string, NULL, 0); etch_end(interned, NULL, 0))
BURST_OF(three_values, ETCH_SCOPE("bench", "three_values", "i", i, "j", i + 1, "k", i + 2))
BURST_OF(trace_event_off, TRACE_EVENT0("disabled-by-default-bench", "off"))
BURST_OF(left_out, etch_begin_unless_shorter(interned, NULL, 0, 1000000000);
         etch_end(interned, NULL, 0))

static const struct kind {
    const char *name;
    void (*burst)(void);
} kinds[] = {
    {"off", off},
    {"span", span},
    {"by_hand", by_hand},
    {"integers", integers},
    {"string", string},
    {"measured_string", measured_string},
    {"instant", instant},
    {"counter", counter},
    {"next", next},
    {"async", async},
    {"run_time_name", run_time_name},
    {"one_off_name", one_off_name},
    {"three_values", three_values},
    {"trace_event_off", trace_event_off},
    {"left_out", left_out},
};

static void *measure_spans(void *cost) {
    *(struct cost *)cost = measure_bursts(span);
    return NULL;
}

/* The slower of two threads that record at once. */
static struct cost measure_two_threads(void) {
    struct cost mine;
    struct cost other;
    pthread_t thread;
    pthread_create(&thread, NULL, measure_spans, &other);
    measure_spans(&mine);
    pthread_join(thread, NULL);
    return mine.median > other.median ? mine : other;
}

static bool is_wanted(const char *name, int argc, char **argv) {
    for (int i = 2; i < argc; i++) {
        if (strcmp(argv[i], name) == 0) {
            return true;
        }
    }
    return argc <= 2;
}

int main(int argc, char **argv) {
    for (long i = 0; i < (argc > 1 ? strtol(argv[1], NULL, 10) : 1); i++) {
        char path[32];
        snprintf(path, sizeof path, "%ld.etch", i);
        int result = etch_start(
            &ETCH_OPTIONS(.path = path, .mode = ETCH_RING, .trigger = getenv("BENCH_TRIGGER")),
            NULL);
        if (result != 0) {
            fprintf(stderr, "%s: %s\n", path, strerror(-result));
            return 1;
        }
    }
    interned = etch_intern("bench", "call");
    ETCH_BEGIN("bench", "first"); /* for ETCH_NEXT to end */
    measure_bursts(span);         /* fills the ring */
    long events = 1 + (long)BURST * BURSTS;
    for (const struct kind *kind = kinds; kind < kinds + sizeof kinds / sizeof *kinds; kind++) {
        if (is_wanted(kind->name, argc, argv)) {
            print_cost(kind->name, measure_bursts(kind->burst));
            events +=
                kind->burst == off || kind->burst == trace_event_off ? 0 : (long)BURST * BURSTS;
        }
    }
    if (is_wanted("two_threads", argc, argv)) {
        print_cost("two_threads", measure_two_threads());
        events += 2L * BURST * BURSTS;
    }
    ETCH_END("bench");
    printf("events %ld\nread_ns %.3f\n", events, measure_read_ns());
    return 0;
}
