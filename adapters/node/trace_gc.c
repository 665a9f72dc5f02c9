/* A Node addon that moves the lines of --trace-gc from standard output to the logs of
 * format/gc_capture.h, with the trace's clock in place of V8's whole milliseconds.
 *
 * V8 prints each line with one call on C's stdout, on the thread that it paused, just after the
 * pause. JavaScript's output never goes through that stream. Whatever else does is passed on. */
#include "format/gc_capture.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

/* Node-API is a stable ABI, so building needs no Node. */
int napi_has_named_property(void *environment, void *object, const char *name, bool *result);
int napi_add_env_cleanup_hook(void *environment, void (*hook)(void *), void *argument);

static char recording[PATH_MAX / 2];
static FILE *real_stdout;
static bool program_wants_lines;

/* The log is opened each time, since a descriptor that was kept might become the program's. */
static void append_to_log(const struct iovec *pieces, int count) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s-node-%d-%d.log", recording, getpid(), gettid());
    int flags = O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC;
    int log = access(recording, F_OK) == 0 ? open(path, flags, 0600) : -1;
    if (log >= 0) {
        (void)!writev(log, pieces, count);
        close(log);
    }
}

static void note_alive(void *unused) {
    (void)unused;
    char line[64];
    int length =
        snprintf(line, sizeof line, GC_CAPTURE_ALIVE "%" PRId64 "\n", gc_capture_stamp_ns());
    append_to_log(&(struct iovec){line, (size_t)length}, 1);
}

/* "[7402:0x358b70d0]     1344 ms: Scavenge ..." */
static bool divert_line(const char *text, size_t length) {
    int64_t now_ns = gc_capture_stamp_ns();
    char opening[32];
    size_t opening_length = (size_t)snprintf(opening, sizeof opening, "[%d:0x", getpid());
    const char *bracket = memchr(text, ']', length);
    const char *unit = memmem(text, length, " ms: ", strlen(" ms: "));
    if (!bracket || !unit || length < opening_length ||
        memcmp(text, opening, opening_length) != 0) {
        return false;
    }
    char stamp[32];
    int stamp_length = snprintf(stamp, sizeof stamp, " %" PRId64 ".%06" PRId64, now_ns / 1000000,
                                now_ns % 1000000);
    struct iovec pieces[] = {
        {(void *)text, (size_t)(bracket + 1 - text)},
        {stamp, (size_t)stamp_length},
        {(void *)unit, length - (size_t)(unit - text)},
    };
    append_to_log(pieces, sizeof pieces / sizeof *pieces);
    return true;
}

static ssize_t write_stdout(void *unused, const char *text, size_t length) {
    (void)unused;
    if (divert_line(text, length) && !program_wants_lines) {
        return (ssize_t)length;
    }
    size_t written = fwrite(text, 1, length, real_stdout);
    fflush(real_stdout);
    return (ssize_t)written;
}

static void replace_stdout(void) {
    const char *path = getenv(GC_CAPTURE_VARIABLE);
    snprintf(recording, sizeof recording, "%s", path ? path : "");
    FILE *filter = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_stdout});
    if (filter) {
        setvbuf(filter, NULL, _IONBF, 0);
        filter->_fileno = fileno(stdout); /* for addons that ask whether it is a terminal */
        real_stdout = stdout;
        stdout = filter;
    }
}

/* process.exit() runs no cleanup hook. */
__attribute__((destructor)) static void note_exit(void) {
    note_alive(NULL);
}

/* Called on the main thread, and then on each worker's. */
__attribute__((visibility("default"))) void *napi_register_module_v1(void *environment,
                                                                     void *exports) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!real_stdout) {
        napi_has_named_property(environment, exports, "echo", &program_wants_lines);
    }
    pthread_once(&once, replace_stdout);
    note_alive(NULL);
    napi_add_env_cleanup_hook(environment, note_alive, NULL);
    return exports;
}
