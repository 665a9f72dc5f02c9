/* From before main to after exit. Also linked statically, which changes the order of both. */
#include "scenario.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

__attribute__((constructor(101))) static void construct(void) {
    ETCH_INSTANT("edges", "constructor");
}

__attribute__((destructor(101))) static void destruct(void) {
    ETCH_INSTANT("edges", "destructor");
}

static void at_exit(void) {
    ETCH_INSTANT("edges", "atexit");
}

static void edges(void) {
    atexit(at_exit);
    ETCH_SCOPE("edges", "main");
}

static pthread_key_t key;

/* It asks to be called again, so that some calls come after the library's own destructor. */
static void destroy_value(void *value) {
    ETCH_SCOPE("app", "destructor");
    pthread_setspecific(key, (long)value > 1 ? (void *)((long)value - 1) : NULL);
}

static void *set_value(void *records_first) {
    tick((long)records_first);
    pthread_setspecific(key, (void *)3);
    return NULL;
}

static void thread_destructors(void) {
    CHECK(pthread_key_create(&key, destroy_value) == 0);
    for (long i = 0; i < 10; i++) {
        run_thread(set_value, (void *)(i % 2));
    }
}

static void *outlive_main(void *unused) {
    sleep_ms(30);
    ETCH_SCOPE("app", "last_thread");
    return unused;
}

static void main_leaves_first(void) {
    pthread_detach(start_thread(outlive_main, NULL));
    pthread_exit(NULL);
}

static void *tick_for_ever(void *unused) {
    for (;;) {
        tick(1000);
    }
    return unused;
}

static void exit_while_threads_record(void) {
    for (int i = 0; i < 3; i++) {
        pthread_detach(start_thread(tick_for_ever, NULL));
    }
    sleep_ms(20);
}

static void descriptors_closed_and_reused(void) {
    tick(1);
    sleep_ms(20); /* past the library's own start */
    close_all_descriptors();
    int mine = open("mine", O_RDWR | O_CREAT, 0600);
    for (int descriptor = mine + 1; descriptor < 300; descriptor++) {
        CHECK(dup2(mine, descriptor) == descriptor);
    }
    tick(number_argument(0) - 1);
    for (int descriptor = mine; descriptor < 300; descriptor++) {
        struct stat status;
        CHECK(fstat(descriptor, &status) == 0 && status.st_size == 0);
    }
}

static void directory_changed(void) {
    CHECK(mkdir("elsewhere", 0700) == 0 && chdir("elsewhere") == 0);
    close_all_descriptors();
    ETCH_SCOPE("app", "request");
    tick(number_argument(0));
}

SCENARIOS(SCENARIO(edges), SCENARIO(thread_destructors), SCENARIO(main_leaves_first),
          SCENARIO(exit_while_threads_record), SCENARIO(descriptors_closed_and_reused),
          SCENARIO(directory_changed));
