/* Names that are made at run time. */
#include "scenario.h"

#include <stdio.h>
#include <string.h>

static void interning(void) {
    char category[] = "lua";
    char text[] = "call";
    const etch_name *name = etch_intern(category, text);
    category[0] = text[0] = 'x';
    CHECK(name && name == etch_intern("lua", "call"));
    CHECK(name != etch_intern("lua", "cal") && name != etch_intern("luac", "all"));
    CHECK(etch_enabled(name) && !etch_enabled(etch_intern("off", "call")));
    etch_instant(name, NULL, NULL, 0);
}

static void sub_names(void) {
    const etch_name *call = etch_intern("lua", "call");
    uint64_t scope = etch_scope_begin(call, "main", NULL, 0);
    etch_begin(call, NULL, NULL, 0);
    etch_next(call, "print", NULL, 0);
    etch_instant(etch_intern("lua", NULL), "whole", NULL, 0);
    ETCH_END("lua");
    etch_scope_end(scope);
}

static void values(void) {
    const etch_name *name = etch_intern("lua", "call");
    etch_arg args[] = {
        etch_arg_bool("a", true),       etch_arg_int("b", -1),       etch_arg_uint("c", 2),
        etch_arg_double("d", 0.5),      etch_arg_pointer("e", NULL), etch_arg_string("f", "text"),
        etch_arg_str("g", "abcdef", 2), etch_arg_u128("h", 0, 1),    etch_arg_int("ninth", 9),
    };
    etch_instant(name, "all", args, sizeof args / sizeof *args);
    etch_begin(name, "late", args, 1);
    etch_args(name, args + 1, 1);
    etch_end(name, args + 2, 1);
}

static void other_kinds(void) {
    const etch_name *name = etch_intern("lua", "vm");
    etch_counter_int(name, "objects", 3);
    etch_counter_double(name, "load", 0.5);
    etch_async_begin(name, "wait", 1, NULL, 0);
    etch_async_end(name, "wait", 1, NULL, 0);
    etch_object_created(name, "Table", 9);
    etch_object_snapshot(name, "Table", 9, NULL, 0);
    etch_object_deleted(name, "Table", 9);
    etch_begin(name, "cause", NULL, 0);
    uint64_t link = etch_link_out(name);
    etch_next(name, "effect", NULL, 0);
    etch_link_in(name, link);
    etch_end(name, NULL, 0);
}

static void null_handles(void) {
    CHECK(!etch_intern(NULL, "name") && !etch_enabled(NULL) && etch_link_out(NULL) == 0);
    etch_scope_end(etch_scope_begin(NULL, "sub", NULL, 0));
    etch_begin(NULL, "sub", NULL, 0);
    etch_counter_int(NULL, "sub", 1);
    etch_fiber_destroy(NULL);
}

static void given_name(void) {
    etch_instant(etch_intern("app", argument(0)), NULL, NULL, 0);
    etch_instant(etch_intern("app", NULL), argument(0), NULL, 0);
}

static void *be_named(void *name) {
    CHECK(pthread_setname_np(pthread_self(), "from system") == 0);
    tick(1);
    if (name) {
        etch_thread_name(name);
    }
    return NULL;
}

static void thread_names(void) {
    run_thread(be_named, NULL);
    run_thread(be_named, "a given name of over 16 bytes");
}

/* Interns so many names of this length that later ones get no place in the table or in the file. */
static void full_table(void) {
    long count = number_argument(0);
    int width = (int)number_argument(1);
    etch_session *session = start_ring("t.etch");
    char text[1000];
    for (long i = 0; i < count; i++) {
        snprintf(text, sizeof text, "%0*ld", width, i);
        CHECK(etch_intern("app", text));
    }
    {
        ETCH_SCOPE("late", "open");
        tick(WRAPPING_TICKS);
        for (int i = 0; i < 2; i++) {
            ETCH_SCOPE("late", "macro", "key", i);
            etch_instant(etch_intern("late", "interned"), "sub", NULL, 0);
        }
    }
    stop(session);
}

static void defined_again(void) {
    etch_counter_define("size", "bytes");
    etch_counter_define("size", "pages");
    etch_counter_define("size", "bytes");
    ETCH_COUNTER("app", "size", 1);
}

SCENARIOS(SCENARIO(defined_again), SCENARIO(interning), SCENARIO(sub_names), SCENARIO(values),
          SCENARIO(other_kinds), SCENARIO(null_handles), SCENARIO(given_name),
          SCENARIO(thread_names), SCENARIO(full_table));
