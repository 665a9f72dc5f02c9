/* Records more spans than explain reads whole: four for each request. One request in 10,000 has
 * the key 77, and a rebuild that takes a millisecond.
 *
 *     explain_large REQUESTS */
#include <etch/etch.h>

#include <stdlib.h>
#include <time.h>

enum {
    REQUESTS_PER_REBUILD = 10000,
    REBUILD_NS = 1000000,
};

static int64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static void rebuild(void) {
    ETCH_SCOPE("app", "rebuild");
    int64_t end_ns = now_ns() + REBUILD_NS;
    while (now_ns() < end_ns) {
    }
}

static void serve(long id) {
    long key = id % REQUESTS_PER_REBUILD;
    ETCH_SCOPE("app", "request", "id", id);
    ETCH_BEGIN("app", "parse");
    ETCH_NEXT("app", "lookup", "key", key);
    if (key == 77) {
        rebuild();
    }
    ETCH_NEXT("app", "render");
    ETCH_END("app");
}

int main(int argc, char **argv) {
    long count = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    for (long id = 0; id < count; id++) {
        serve(id);
    }
    return 0;
}
