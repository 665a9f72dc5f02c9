/* A program that uses libgc, and prints the collector's own counters as JSON. Its arguments say
 * what it does, in order. Unless LINKS_ADAPTER is defined it knows nothing of etch. */
#define GC_THREADS
#include <gc/gc.h>

#ifdef LINKS_ADAPTER
#include <etch/boehm.h>
#endif

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static long stop_count; /* as this program's own callback counts them */

static void count_stops(GC_EventType event) {
    stop_count += event == GC_EVENT_POST_START_WORLD;
}

static void set_callback(void) {
    if (GC_get_on_collection_event() != NULL) {
        abort();
    }
    GC_set_on_collection_event(count_stops);
    if (GC_get_on_collection_event() != count_stops) {
        abort();
    }
}

static void init(void) {
    GC_INIT();
}

static void allocate(void) {
    void **volatile kept = NULL;
    for (int i = 0; i < 200000; i++) {
        void **cell = GC_MALLOC(64);
        *cell = i % 2000 ? kept : NULL;
        kept = cell;
    }
}

static void finalize(void *object, void *unused) {
    (void)object;
    (void)unused;
}

static void allocate_with_finalizers(void) {
    for (int i = 0; i < 50000; i++) {
        GC_REGISTER_FINALIZER(GC_MALLOC(64), finalize, NULL, NULL, NULL);
    }
}

static void finalize_on_demand(void) {
    GC_set_finalize_on_demand(1);
    allocate_with_finalizers();
    if (GC_invoke_finalizers() == 0) {
        abort();
    }
}

static void *allocate_in_thread(void *unused) {
    allocate();
    return unused;
}

static void allocate_in_two_threads(void) {
    pthread_t other;
    pthread_create(&other, NULL, allocate_in_thread, NULL);
    allocate();
    pthread_join(other, NULL);
}

static int gives_up_once_stopped(void) {
    return stop_count < 0;
}

static void note_the_stop(GC_EventType event) {
    stop_count -= event == GC_EVENT_MARK_START;
}

static void abort_a_collection(void) {
    GC_set_on_collection_event(note_the_stop);
    if (GC_try_to_collect(gives_up_once_stopped)) {
        abort();
    }
    GC_set_on_collection_event(NULL);
}

/* Only the child goes on. */
static void fork_and_wait(void) {
    GC_atfork_prepare();
    pid_t child = fork();
    if (child == 0) {
        GC_atfork_child();
        return;
    }
    GC_atfork_parent();
    int status;
    exit(waitpid(child, &status, 0) == child && status == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

static void allow_fork(void) {
    GC_set_handle_fork(-1);
}

static void collect(void) {
    GC_gcollect();
}

static const struct {
    const char *name;
    void (*run)(void);
} steps[] = {
    {"callback", set_callback},
    {"init", init},
    {"allocate", allocate},
    {"threads", allocate_in_two_threads},
    {"collect", collect},
    {"incremental", GC_enable_incremental},
    {"abort", abort_a_collection},
    {"allow-fork", allow_fork},
    {"fork", fork_and_wait},
    {"finalizers", allocate_with_finalizers},
    {"on-demand", finalize_on_demand},
};

int main(int argc, char **argv) {
#ifdef LINKS_ADAPTER
    if (etch_boehm_start() != 0 || etch_start(&ETCH_OPTIONS(.path = "t.etch"), NULL) != 0) {
        return EXIT_FAILURE;
    }
#endif
    /* A sanitizer's static data counts among the roots, and would make collections rare. */
    GC_set_free_space_divisor(12);
    for (int word = 1; word < argc; word++) {
        for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
            if (strcmp(argv[word], steps[i].name) == 0) {
                steps[i].run();
            }
        }
    }
    struct GC_prof_stats_s stats;
    GC_get_prof_stats(&stats, sizeof stats);
    printf("{\"cycles\": %lu, \"stops\": %ld, \"reclaimed_bytes\": %lu}\n",
           (unsigned long)stats.gc_no, stop_count,
           (unsigned long)(stats.reclaimed_bytes_before_gc + stats.bytes_reclaimed_since_gc));
    return EXIT_SUCCESS;
}
