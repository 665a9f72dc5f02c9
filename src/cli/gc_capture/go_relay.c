/* The relay is a process of its own, which lasts until the last writer has gone, so a daemon's
 * messages still arrive after the recording has ended.
 *
 * Go prints a line of gctrace with one write for each figure and each piece of text between them,
 * and the program's own writes may fall among those. The pipe keeps writes apart (O_DIRECT), so
 * each can be sent its own way. */
#include "cli/gc_capture/go_relay.h"

#include "base/memory.h"
#include "cli/gc_capture/go_logs.h"
#include "format/gc_capture.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* Each write takes a page of the pipe, and a line of gctrace some fifty. */
    PIPE_BYTES = 1 << 20,
    PIPE_WRITES = PIPE_BYTES / PIPE_BUF,
    LONGEST_PIECE_BYTES = 24,
};

struct go_relay {
    int real_stderr;
    int control; /* each side ends its half when it is done */
};

struct relaying {
    int pipe;
    struct go_logs *logs; /* NULL once the recording has ended */
    struct text line;     /* of gctrace, so far */
    int64_t line_ns;
};

static void pass_on(const char *bytes, size_t length) {
    while (length > 0) {
        ssize_t written = write(STDERR_FILENO, bytes, length);
        if (written < 0 && errno != EAGAIN) {
            _exit(0); /* the program then meets a closed pipe, as it would have */
        }
        if (written < 0) {
            poll(&(struct pollfd){STDERR_FILENO, POLLOUT, 0}, 1, -1);
        } else {
            bytes += written;
            length -= (size_t)written;
        }
    }
}

/* A program's own message nearly always ends a line, or is longer. */
static bool is_piece_of_line(const char *bytes, size_t length) {
    return length <= LONGEST_PIECE_BYTES && (length == 1 || !memchr(bytes, '\n', length));
}

static void take_write(struct relaying *self, const char *bytes, size_t length) {
    bool opens_line = length == strlen("gc ") && memcmp(bytes, "gc ", length) == 0;
    if (!opens_line && !(self->line.count && is_piece_of_line(bytes, length))) {
        pass_on(bytes, length);
        return;
    }
    self->line_ns = self->line.count ? self->line_ns : gc_capture_stamp_ns();
    text_append(&self->line, bytes, length);
    if (bytes[0] != '\n') {
        return;
    }
    if (!strstr(text_string(&self->line), " ms clock, ")) {
        pass_on(self->line.items, self->line.count);
    } else if (self->logs) {
        go_logs_add(self->logs, text_string(&self->line), self->line_ns);
    }
    self->line.count = 0;
}

/* Takes what the pipe holds now, though not all that a busy writer may add. Returns false if no
 * writer is left. */
static bool drain(struct relaying *self) {
    char bytes[PIPE_BUF];
    for (int i = 0; i < PIPE_WRITES; i++) {
        ssize_t count = read(self->pipe, bytes, sizeof bytes);
        if (count <= 0) {
            return count < 0;
        }
        take_write(self, bytes, (size_t)count);
    }
    return true;
}

static _Noreturn void relay_run(int pipe, int control, const char *marker) {
    setsid();
    dup2(pipe, STDIN_FILENO);
    dup2(control, STDOUT_FILENO);
    closefrom(STDERR_FILENO + 1);
    signal(SIGPIPE, SIG_IGN);
    fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK);
    struct relaying self = {STDIN_FILENO, .logs = go_logs_create(marker, STDIN_FILENO)};
    struct pollfd awaited[] = {{STDIN_FILENO, POLLIN, 0}, {STDOUT_FILENO, POLLIN, 0}};
    while (awaited[0].fd >= 0 || self.logs) {
        poll(awaited, COUNT_OF(awaited), -1);
        awaited[0].fd = drain(&self) ? self.pipe : -1;
        if (self.logs && awaited[1].revents) {
            go_logs_finish(self.logs);
            self.logs = NULL;
            close(awaited[1].fd);
            awaited[1].fd = -1;
        }
    }
    pass_on(self.line.items, self.line.count);
    _exit(0);
}

/* By way of a child that ends at once, so that no one need wait for the relay. */
static bool detach_relay(int pipe, int control, const char *marker) {
    pid_t child = fork();
    if (child == 0) {
        pid_t relay = fork();
        if (relay == 0) {
            relay_run(pipe, control, marker);
        }
        _exit(relay < 0);
    }
    int status = 0;
    if (child > 0) {
        waitpid(child, &status, 0);
    }
    return child > 0 && status == 0;
}

struct go_relay *go_relay_start(const char *marker, struct error *error) {
    int ends[2];
    int control[2];
    if (pipe2(ends, O_DIRECT | O_CLOEXEC) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, control) != 0 ||
        !detach_relay(ends[0], control[1], marker)) {
        error_set(error, "--gc: Go's log cannot be relayed: %s", strerror(errno));
        return NULL;
    }
    fcntl(ends[1], F_SETPIPE_SZ, PIPE_BYTES);
    struct go_relay *relay = memory_allocate(1, sizeof *relay);
    *relay = (struct go_relay){fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0), control[0]};
    dup2(ends[1], STDERR_FILENO);
    close(ends[0]);
    close(ends[1]);
    close(control[1]);
    return relay;
}

void go_relay_stop(struct go_relay *relay) {
    dup2(relay->real_stderr, STDERR_FILENO);
    close(relay->real_stderr);
    shutdown(relay->control, SHUT_WR);
    char nothing;
    while (read(relay->control, &nothing, 1) < 0 && errno == EINTR) {
    }
    close(relay->control);
    memory_free(relay);
}
