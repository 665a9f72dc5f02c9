/* What each macro means. Also built as C++. */
#include "scenario.h"

#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

static void scopes(void) {
    ETCH_SCOPE("app", "outer");
    for (int i = 0;; i++) {
        ETCH_SCOPE("app", "turn");
        if (i == 1) {
            break;
        }
        ETCH_INSTANT("app", "point");
    }
    ETCH_SCOPE("io", "last");
}

static void end_by_category(void) {
    ETCH_BEGIN("app", "first");
    ETCH_BEGIN("io", "second");
    ETCH_END("app", "ended", "first");
    ETCH_END("io", "ended", "second");
}

static void end_passes_over_scopes(void) {
    ETCH_BEGIN("app", "by_hand");
    ETCH_SCOPE("app", "scope");
    ETCH_END("app", "ended", "by_hand");
}

static void nothing_open(void) {
    ETCH_SCOPE("io", "other");
    ETCH_END("app");
    ETCH_NEXT("app", "next");
    ETCH_ARGS("app", "key", 1);
    CHECK(ETCH_LINK_OUT("app") == 0);
    ETCH_LINK_IN("app", 1234);
}

static void next(void) {
    ETCH_BEGIN("app", "parse");
    ETCH_NEXT("app", "plan", "rows", 2);
    ETCH_NEXT("app", "run");
    ETCH_END("app");
}

static void late_values(void) {
    ETCH_SCOPE("app", "outer", "early", 1);
    ETCH_SCOPE("io", "inner");
    ETCH_ARGS("app", "late", 2);
    ETCH_ARGS("io", "late", 3);
}

static void counters(void) {
    CHECK(etch_counter_define("heap", "bytes") == 0);
    ETCH_COUNTER("app", "heap", -5);
    ETCH_COUNTER("app", "load", 0.25);
    ETCH_COUNTER("app", "heap", 1ULL << 40);
}

static void *end_first_request(void *context) {
    ETCH_ASYNC_END("app", "request", context, "ended", 1);
    return NULL;
}

static void async_spans(void) {
    static int requests[3];
    for (int i = 0; i < 3; i++) {
        ETCH_ASYNC_BEGIN("app", "request", &requests[i], "begun", i + 1);
    }
    run_thread(end_first_request, &requests[0]);
    ETCH_ASYNC_END("app", "request", &requests[2], "ended", 3);
}

static void *follow_link(void *link) {
    ETCH_SCOPE("app", "effect");
    ETCH_SCOPE("io", "bystander");
    ETCH_LINK_IN("app", *(uint64_t *)link);
    ETCH_LINK_IN("io", 0);
    return NULL;
}

static void links(void) {
    ETCH_SCOPE("app", "cause");
    ETCH_SCOPE("io", "bystander");
    uint64_t link = ETCH_LINK_OUT("app");
    CHECK(link != 0);
    run_thread(follow_link, &link);
    pid_t child = fork();
    if (child == 0) {
        follow_link(&link);
        _exit(0);
    }
    wait_for_child(child);
}

static void objects(void) {
    ETCH_OBJECT_CREATED("app", "Layer", 7);
    ETCH_OBJECT_SNAPSHOT("app", "PictureLayer", 7, "width", 640);
    ETCH_OBJECT_DELETED("app", "Layer", 7);
    ETCH_OBJECT_CREATED("app", "Layer", 7);
}

static int evaluations;

static int counted(void) {
    return ++evaluations;
}

enum {
    COUNTED_VALUES = 16
};

static void use_every_macro(void) {
    ETCH_SCOPE("app", "scope", "a", counted(), "b", counted());
    ETCH_BEGIN("app", "begin", "a", counted());
    ETCH_NEXT("app", "next", "a", counted());
    ETCH_ARGS("app", "b", counted());
    ETCH_END("app", "c", counted());
    ETCH_INSTANT("app", "instant", "a", counted() ? "text" : "");
    ETCH_COUNTER("app", "counter", counted());
    ETCH_ASYNC_BEGIN("app", "async", counted(), "a", counted());
    ETCH_ASYNC_END("app", "async", counted());
    uint64_t link = ETCH_LINK_OUT("app");
    ETCH_LINK_IN("app", link + (uint64_t)counted());
    ETCH_OBJECT_CREATED("app", "Type", counted());
    ETCH_OBJECT_SNAPSHOT("app", "Type", counted(), "a", counted());
    ETCH_OBJECT_DELETED("app", "Type", counted());
}

/* The first use of a trace point takes another path than the later ones. */
static void evaluation(void) {
    bool is_on = number_argument(0);
    for (int round = 1; round <= 3; round++) {
        CHECK(ETCH_ENABLED("app") == is_on);
        use_every_macro();
        CHECK(evaluations == (is_on ? round * COUNTED_VALUES : 0));
    }
}

static void *check_errno_survives(void *unused) {
    for (int i = 0; i < 3000; i++) {
        errno = EDOM;
        etch_thread_name("keeper");
        use_every_macro();
        etch_unwind(etch_depth());
        etch_instant(etch_intern("app", "made"), "sub", NULL, 0);
        CHECK(errno == EDOM);
    }
    return unused;
}

/* The limit makes system calls fail inside events. */
static void errno_is_kept(void) {
    struct rlimit no_descriptors = {0, 0};
    struct rlimit before;
    /* Until it has lost its descriptor, the file must not grow past its header. With room that the
     * library's thread had reserved, the stream would become a ring and drop nothing. */
    struct rlimit any_size;
    CHECK(getrlimit(RLIMIT_FSIZE, &any_size) == 0);
    struct rlimit only_header = {8192, any_size.rlim_max};
    CHECK(setrlimit(RLIMIT_FSIZE, &only_header) == 0);
    etch_session *session = start_stream("t.etch", NULL);
    CHECK(getrlimit(RLIMIT_NOFILE, &before) == 0);
    no_descriptors.rlim_max = before.rlim_max;
    CHECK(setrlimit(RLIMIT_NOFILE, &no_descriptors) == 0);
    close_all_descriptors();
    CHECK(setrlimit(RLIMIT_FSIZE, &any_size) == 0);
    run_thread(check_errno_survives, NULL);
    run_thread(check_errno_survives, NULL);
    errno = EDOM;
    CHECK(etch_snapshot(session, "snapshot.etch") == -EMFILE);
    CHECK(etch_set_categories(session, "-") == -EINVAL);
    CHECK(etch_stop(session) == 0);
    CHECK(errno == EDOM);
    CHECK(setrlimit(RLIMIT_NOFILE, &before) == 0);
}

SCENARIOS(SCENARIO(scopes), SCENARIO(end_by_category), SCENARIO(end_passes_over_scopes),
          SCENARIO(nothing_open), SCENARIO(next), SCENARIO(late_values), SCENARIO(counters),
          SCENARIO(async_spans), SCENARIO(links), SCENARIO(objects), SCENARIO(evaluation),
          SCENARIO(errno_is_kept));
