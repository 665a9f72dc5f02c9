/* Serves requests, a few of which stall for a reason that no span declares. Those have the value
 * planted=true, so that a test can choose them however busy the machine is.
 *
 *     explain_causes CAUSE        each process records to run/PID.etch */
#include <etch/etch.h>

#include <err.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    REQUESTS = 60,
    REQUESTS_PER_STALL = 20,
    STALL_US = 100000,
    FAULTS = 8192,
};

struct cause {
    const char *name;
    void (*before)(void);            /* just before a request that stalls */
    void (*during)(void);            /* inside its lookup */
    void (*other)(uint64_t message); /* on the janitor's thread, for each message */
    bool has_own_process;            /* the janitor has */
};

static const struct cause *cause;
static pthread_mutex_t table = PTHREAD_MUTEX_INITIALIZER;
static int sockets[2]; /* the server's end, and the janitor's */

static void send_to(int socket, uint64_t message) {
    if (write(socket, &message, sizeof message) != sizeof message) {
        err(1, "write");
    }
}

static bool receive_from(int socket, uint64_t *message) {
    return read(socket, message, sizeof *message) == sizeof *message;
}

static void call_janitor(uint64_t message) {
    send_to(sockets[0], message);
    if (!receive_from(sockets[0], &message)) {
        errx(1, "the janitor has gone");
    }
}

static void wake_janitor(void) {
    call_janitor(0);
}

static void call_with_link(void) {
    call_janitor(ETCH_LINK_OUT("app"));
}

static void take_lock(void) {
    pthread_mutex_lock(&table);
    pthread_mutex_unlock(&table);
}

static void stall(void) {
    usleep(STALL_US);
}

static void touch_pages(void) {
    size_t page_bytes = (size_t)getpagesize();
    size_t bytes = FAULTS * page_bytes;
    char *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) {
        err(1, "mmap");
    }
    madvise(pages, bytes, MADV_NOHUGEPAGE);
    for (size_t offset = 0; offset < bytes; offset += page_bytes) {
        *(volatile char *)(pages + offset) = 1;
    }
    munmap(pages, bytes);
}

static void compact(uint64_t message) {
    ETCH_SCOPE("app", "compact");
    pthread_mutex_lock(&table);
    send_to(sockets[1], message);
    stall();
    pthread_mutex_unlock(&table);
}

static void reply_late(uint64_t message) {
    stall();
    send_to(sockets[1], message);
}

static void serve_after_housekeeping(uint64_t link) {
    ETCH_BEGIN("app", "housekeeping");
    stall();
    ETCH_NEXT("app", "serve");
    ETCH_LINK_IN("app", link);
    ETCH_END("app");
    send_to(sockets[1], 0);
}

static void serve_slowly(uint64_t link) {
    ETCH_BEGIN("app", "serve");
    ETCH_LINK_IN("app", link);
    stall();
    ETCH_END("app");
    send_to(sockets[1], 0);
}

static const struct cause causes[] = {
    {"lock", .before = wake_janitor, .during = take_lock, .other = compact},
    {"read", .during = wake_janitor, .other = reply_late},
    {"sleep", .during = stall},
    {"faults", .during = touch_pages},
    {"queue", .during = call_with_link, .other = serve_after_housekeeping},
    {"remote", .during = call_with_link, .other = serve_slowly, .has_own_process = true},
};

static void *run_janitor(void *unused) {
    etch_thread_name("janitor");
    for (uint64_t message; receive_from(sockets[1], &message);) {
        cause->other(message);
    }
    return unused;
}

static void serve_requests(void) {
    for (int id = 1; id <= REQUESTS; id++) {
        bool is_planted = id % REQUESTS_PER_STALL == 0;
        if (is_planted && cause->before) {
            cause->before();
        }
        ETCH_SCOPE("app", "request", "planted", is_planted);
        ETCH_SCOPE("app", "lookup");
        if (is_planted) {
            cause->during();
        }
    }
    shutdown(sockets[0], SHUT_WR);
}

/* Only after the fork: gcc 12's sanitizer hangs in a child that was forked while the library's
 * thread was starting. */
static void start_recording(void) {
    etch_session *session;
    if (etch_start(&ETCH_OPTIONS(.path = "run/%p.etch"), &session) != 0) {
        errx(1, "cannot record");
    }
}

int main(int argc, char **argv) {
    for (size_t i = 0; argc == 2 && i < sizeof causes / sizeof *causes; i++) {
        cause = strcmp(argv[1], causes[i].name) == 0 ? &causes[i] : cause;
    }
    if (!cause || socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets) != 0) {
        errx(2, "usage: explain_causes CAUSE");
    }
    bool is_child = cause->has_own_process && fork() == 0;
    start_recording();
    if (is_child) {
        close(sockets[0]);
        run_janitor(NULL);
        return 0;
    }
    if (cause->has_own_process) {
        serve_requests();
        return wait(NULL) < 0;
    }
    pthread_t janitor;
    if (pthread_create(&janitor, NULL, run_janitor, NULL) != 0) {
        errx(1, "cannot start the janitor");
    }
    serve_requests();
    return pthread_join(janitor, NULL);
}
