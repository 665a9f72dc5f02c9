/* Records each pass of an event loop, from the return of one wait for events to the next call.
 *
 * Not every such wait is the loop's: a client library may poll() for one reply in the middle of a
 * pass. That is an ordinary call, whose time belongs to the pass. A wait by epoll is always a
 * loop's. One by poll() or select() is taken to lie inside the pass if the pass began with epoll,
 * or if it is made within a span that began in the pass. */
#include "functions.h"
#include "libc_function.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

enum {
    /* After this many in one pass, the thread has left its old loop for good. */
    MOST_INNER_WAITS = 1000
};

enum wait_kind {
    WAIT_BY_POLL,
    WAIT_BY_EPOLL,
};

/* Where a pass begins. */
struct wait_place {
    const void *call_site;
    int depth; /* of the spans around the wait */
};

struct loop {
    bool is_in_pass;
    bool has_repeated; /* a pass has ended where it began */
    enum wait_kind kind;
    struct wait_place place;
    int inner_wait_count;
    /* The host has a span around the wait here, whose end would cut every pass short. */
    struct wait_place wrapped_place;
};

static _Thread_local struct loop loop;
static const etch_name *_Atomic loop_name;

__attribute__((constructor)) static void intern_name(void) {
    atomic_store(&loop_name, etch_intern("auto.loop", "loop"));
}

static bool is_inside_pass(enum wait_kind kind, int host_depth) {
    return kind == WAIT_BY_POLL && loop.inner_wait_count < MOST_INNER_WAITS &&
           (loop.kind == WAIT_BY_EPOLL || host_depth > loop.place.depth ||
            (loop.has_repeated && functions_open_count() > 0));
}

/* Returns false, and ends nothing, for a wait that is not the loop's. */
static bool end_pass(enum wait_kind kind, const void *call_site) {
    int own_count = functions_open_count() + libc_calls_open_count();
    int depth = etch_depth();
    int host_depth = depth - own_count - loop.is_in_pass;
    if (loop.is_in_pass && host_depth < loop.place.depth) {
        loop.wrapped_place = loop.place;
    } else if (loop.is_in_pass && is_inside_pass(kind, host_depth)) {
        loop.inner_wait_count++;
        return false;
    }
    /* These spans would cross the pass's end. Unwinding them must not take one of the host's. */
    if (own_count > 0 && host_depth == (loop.is_in_pass ? loop.place.depth : 0)) {
        etch_unwind(depth - own_count);
    }
    libc_calls_forget();
    functions_leave_out_open();
    loop.has_repeated = loop.is_in_pass && loop.place.call_site == call_site;
    loop.is_in_pass = false;
    etch_end(atomic_load(&loop_name), NULL, 0);
    return true;
}

static void begin_pass(enum wait_kind kind, const void *call_site, int event_count) {
    struct wait_place place = {call_site, etch_depth()};
    if (place.call_site == loop.wrapped_place.call_site && place.depth > 0 &&
        place.depth == loop.wrapped_place.depth) {
        return;
    }
    etch_arg events = etch_arg_int("events", event_count);
    etch_begin(atomic_load(&loop_name), NULL, &events, 1);
    loop.is_in_pass = etch_depth() > place.depth;
    loop.kind = kind;
    loop.place = place;
    loop.inner_wait_count = 0;
}

/* A session may start during a wait, so a pass begins whether or not one was listening before. */
#define WAIT(span_name, kind, symbol, parameters, arguments)                                      \
    LIBC_FUNCTION(symbol, span_name)                                                              \
    INTERPOSER int symbol parameters {                                                            \
        const void *call_site = __builtin_return_address(0);                                      \
        bool is_of_loop = thread_is_of_host() && end_pass(kind, call_site);                       \
        bool has_span = !is_of_loop && libc_call_begin(&real_##symbol, call_site, (etch_arg){0}); \
        int result = REAL(symbol) arguments; /* NOLINT(bugprone-*) */                             \
        if (has_span) {                                                                           \
            libc_call_end(&real_##symbol);                                                        \
        } else if (is_of_loop) {                                                                  \
            begin_pass(kind, call_site, result);                                                  \
        }                                                                                         \
        return result;                                                                            \
    }

/* clang-format off */
WAIT("poll", WAIT_BY_POLL, poll, (struct pollfd *files, nfds_t count, int timeout),
     (files, count, timeout))
WAIT("poll", WAIT_BY_POLL, __poll_chk,
     (struct pollfd *files, nfds_t count, int timeout, size_t room), (files, count, timeout, room))
WAIT("ppoll", WAIT_BY_POLL, ppoll,
     (struct pollfd *files, nfds_t count, const struct timespec *timeout, const sigset_t *mask),
     (files, count, timeout, mask))
WAIT("ppoll", WAIT_BY_POLL, __ppoll_chk,
     (struct pollfd *files, nfds_t count, const struct timespec *timeout, const sigset_t *mask,
      size_t room),
     (files, count, timeout, mask, room))
WAIT("select", WAIT_BY_POLL, select,
     (int count, fd_set *reads, fd_set *writes, fd_set *errors, struct timeval *timeout),
     (count, reads, writes, errors, timeout))
WAIT("pselect", WAIT_BY_POLL, pselect,
     (int count, fd_set *reads, fd_set *writes, fd_set *errors, const struct timespec *timeout,
      const sigset_t *mask),
     (count, reads, writes, errors, timeout, mask))
WAIT(NULL, WAIT_BY_EPOLL, epoll_wait, (int fd, struct epoll_event *events, int count, int timeout),
     (fd, events, count, timeout))
WAIT(NULL, WAIT_BY_EPOLL, epoll_pwait,
     (int fd, struct epoll_event *events, int count, int timeout, const sigset_t *mask),
     (fd, events, count, timeout, mask))
#if __GLIBC_PREREQ(2, 35)
WAIT(NULL, WAIT_BY_EPOLL, epoll_pwait2,
     (int fd, struct epoll_event *events, int count, const struct timespec *timeout,
      const sigset_t *mask),
     (fd, events, count, timeout, mask))
#endif
/* clang-format on */
