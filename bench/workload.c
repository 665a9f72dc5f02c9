/* Records a trace shaped like a server's, for timing the subcommands: two threads of requests with
 * nested spans and values, links, counters and a collector.
 *
 *     ETCH_OUTPUT=workload.etch bench_workload SPANS */
#include <etch/etch.h>
#include <etch/gc.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    THREADS = 2,
    STEPS = 6,
    SPANS_A_REQUEST = STEPS + 4,
    REQUESTS_A_CYCLE = 200,
    CYCLE_BYTES = 1 << 20
};

static etch_gc *heap;
static long requests_a_thread;

static void collect(void) {
    etch_gc_cycle cycle = etch_gc_cycle_begin(heap, "young", "alloc", 0);
    etch_gc_pause_begin(cycle);
    etch_gc_phase_begin(cycle, ETCH_GC_MARK, "roots");
    etch_gc_phase_end(cycle);
    etch_gc_pause_end(cycle);
    etch_gc_add(cycle, ETCH_GC_FREED_BYTES, CYCLE_BYTES);
    etch_gc_heap(cycle, 3 * CYCLE_BYTES, 2 * CYCLE_BYTES);
    etch_gc_cycle_end(cycle);
}

static uint64_t serve(long number, uint64_t link) {
    static const char *const routes[] = {"/search", "/item/details", "/cart", "/checkout/confirm"};
    ETCH_SCOPE("server", "request", "id", number, "route", routes[number % 4]);
    ETCH_LINK_IN("server", link);
    { ETCH_SCOPE("server", "parse", "bytes", 200 + number % 900); }
    {
        ETCH_SCOPE("db", "query", "table", "orders");
        for (int step = 0; step < STEPS; step++) {
            ETCH_SCOPE("db", "step");
        }
    }
    if (number % REQUESTS_A_CYCLE == 0) {
        collect();
        ETCH_COUNTER("server", "queue", number % 17);
    }
    ETCH_SCOPE("server", "reply");
    return number % 10 == 0 ? ETCH_LINK_OUT("server") : 0;
}

static void *work(void *unused) {
    uint64_t link = 0;
    for (long number = 0; number < requests_a_thread; number++) {
        link = serve(number, link);
    }
    return unused;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: bench_workload SPANS\n", stderr);
        return 2;
    }
    requests_a_thread = strtol(argv[1], NULL, 10) / SPANS_A_REQUEST / THREADS;
    heap = etch_gc_create("heap", 0);
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        pthread_create(&threads[i], NULL, work, NULL);
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    etch_gc_destroy(heap);
    return 0;
}
