/* A host for the script's attach clients. */
#include "scenario.h"

#include <poll.h>
#include <unistd.h>

/* Until standard input closes. Then no client may have left a descriptor or a session behind. */
static void serve(void) {
    CHECK(etch_control_start() == 0);
    int descriptors = count_descriptors();
    report("ready", getpid());
    while (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 1) == 0) {
        tick(1);
    }
    for (int waited_ms = 0; count_descriptors() > descriptors || ETCH_ENABLED("app"); waited_ms++) {
        CHECK(waited_ms < 30000);
        sleep_ms(1);
    }
}

static void stay_closed(void) {
    wait_for_script();
}

static void close_socket_and_serve(void) {
    CHECK(etch_control_start() == 0);
    close_all_descriptors();
    report("ready", getpid());
    while (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 1) == 0) {
        tick(1);
    }
}

SCENARIOS(SCENARIO(serve), SCENARIO(stay_closed), SCENARIO(close_socket_and_serve));
