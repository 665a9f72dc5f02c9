/* A server to watch. One thread serves requests, and the main one hangs in a read of its standard
 * input. When that ends, so does the program.
 *
 *   live_subject [BURST]   each request holds BURST more spans, to turn a ring over
 */
#include <etch/etch.h>
#include <etch/gc.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static atomic_bool is_stopping;
static long burst;

static void collect(etch_gc *gc) {
    etch_gc_cycle cycle = etch_gc_cycle_begin(gc, "young", "alloc", 0);
    etch_gc_pause_begin(cycle);
    usleep(500);
    etch_gc_pause_end(cycle);
    etch_gc_cycle_end(cycle);
}

static void serve_request(int number) {
    ETCH_SCOPE("app", "request", "number", number);
    for (long i = 0; i < burst; i++) {
        ETCH_SCOPE("app", "step \033[31m");
    }
    ETCH_SCOPE("db", "query");
    usleep(number % 50 == 7 ? 30000 : 1000);
}

static void *serve(void *unused) {
    etch_thread_name("worker");
    etch_gc *gc = etch_gc_create("heap", 0);
    for (int number = 0; !is_stopping; number++) {
        serve_request(number);
        if (number % 20 == 0) {
            collect(gc);
        }
        if (number == 10) {
            puts("ready");
            fflush(stdout);
        }
    }
    etch_gc_destroy(gc);
    return unused;
}

int main(int argc, char **argv) {
    burst = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    etch_category_define("db", "calls to the database", "storage");
    etch_thread_name("main");
    ETCH_SCOPE("app", "stuck", "peer", "stdin");
    pthread_t worker;
    pthread_create(&worker, NULL, serve, NULL);
    int status = getchar() == EOF ? 0 : 3;
    is_stopping = true;
    pthread_join(worker, NULL);
    return status;
}
