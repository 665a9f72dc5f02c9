// Built with -finstrument-functions. usage: auto_functions_subject SCENARIO
#include "subject.h"

#include <poll.h>
#include <setjmp.h>

namespace shop {

struct Cart {
    NOT_INLINED static void add() {
        KEEP_FRAME();
    }
};

} // namespace shop

static jmp_buf escape;

NOT_INLINED static void handle() {
    shop::Cart::add();
    shop::Cart::add();
}

NOT_INLINED static void fail() {
    longjmp(escape, 1);
}

NOT_INLINED static void attempt() {
    if (setjmp(escape) == 0) {
        fail();
    }
}

static void call() {
    attempt();
    handle();
}

NOT_INLINED static void wait_for_events() {
    poll(nullptr, 0, 0);
}

static void serve() {
    for (int pass = 0; pass < 10; pass++) {
        wait_for_events();
        handle();
    }
    wait_for_events();
}

int main(int argc, char **argv) {
    static const scenario scenarios[] = {{"call", call}, {"serve", serve}, {nullptr, nullptr}};
    return run_scenario(scenarios, argv[argc > 0]);
}
