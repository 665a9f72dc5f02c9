/* Categories, and the filters that choose among them. */
#include "scenario.h"

#include <errno.h>
#include <stdio.h>

/* The arguments are cases of three: a filter, a category and its tags. */
static void decide(void) {
    etch_session *session = start_ring(NULL);
    for (int i = 0; argument(i); i += 3) {
        char label[16];
        snprintf(label, sizeof label, "%d", i / 3);
        CHECK(etch_category_define(argument(i + 1), "", argument(i + 2)) == 0);
        CHECK(etch_set_categories(session, argument(i)) == 0);
        report(label, etch_enabled(etch_intern(argument(i + 1), NULL)));
    }
}

static void bad_filters(void) {
    etch_session *session = start_stream("t.etch", "app");
    CHECK(etch_set_categories(session, "io,-") == -EINVAL);
    CHECK(etch_set_categories(session, "tag:") == -EINVAL);
    CHECK(ETCH_ENABLED("app") && !ETCH_ENABLED("io"));
    CHECK(etch_start(&ETCH_OPTIONS(.path = "u.etch", .categories = "-tag:"), NULL) == -EINVAL);
    CHECK(etch_category_define("a,b", "", "") == -EINVAL);
}

static void groups(void) {
    etch_session *session = start_stream("t.etch", "net");
    CHECK(ETCH_ENABLED("disk,net") && ETCH_ENABLED("net,disk") && !ETCH_ENABLED("disk,tape"));
    CHECK(etch_set_categories(session, "-net") == 0);
    CHECK(ETCH_ENABLED("disk,net"));
    CHECK(etch_set_categories(session, "-net,-disk") == 0);
    CHECK(!ETCH_ENABLED("disk,net"));
}

static void late_tags(void) {
    start_stream("t.etch", NULL);
    for (int is_slow = 0; is_slow < 2; is_slow++) {
        CHECK(ETCH_ENABLED("sql") == !is_slow);
        CHECK(ETCH_ENABLED("sql,disabled-by-default-sql") == !is_slow);
        CHECK(etch_category_define("sql", "every statement", "db,slow") == 0);
    }
    CHECK(etch_category_define("sql", NULL, NULL) == 0);
    CHECK(ETCH_ENABLED("sql"));
}

static void record_in_each_category(long count) {
    for (long i = 0; i < count; i++) {
        char category[32];
        snprintf(category, sizeof category, "c%ld", i);
        etch_instant(etch_intern(category, "point"), NULL, NULL, 0);
    }
}

static void many_categories(void) {
    etch_session *session = start_stream("t.etch", "c*7");
    record_in_each_category(number_argument(0));
    CHECK(etch_set_categories(session, "c?") == 0);
    record_in_each_category(number_argument(0));
}

static void live_change(void) {
    etch_session *session = start_stream("t.etch", "app");
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 3; i++) {
            ETCH_INSTANT("app", "app", "round", round);
            ETCH_INSTANT("io", "io", "round", round);
        }
        CHECK(etch_set_categories(session, "io") == 0);
    }
}

SCENARIOS(SCENARIO(decide), SCENARIO(bad_filters), SCENARIO(groups), SCENARIO(late_tags),
          SCENARIO(many_categories), SCENARIO(live_change));
