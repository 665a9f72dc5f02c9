#include "cli/session/client.h"

#include "format/attach.h"

#include <etch/etch.h>

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum {
    PATIENCE_S = 10
};

static void explain_refusal(pid_t pid, struct error *error) {
    if (errno != ECONNREFUSED) {
        error_set(error, "pid %d: cannot connect: %s", pid, strerror(errno));
    } else if (kill(pid, 0) != 0 && errno == ESRCH) {
        error_set(error, "there is no process with pid %d", pid);
    } else {
        error_set(error, "pid %d does not accept attach; start it with ETCH_CONTROL=1", pid);
    }
}

/* Anyone can take an abstract address, and must not be handed the file. */
static bool is_served_by(int socket, pid_t pid) {
    struct ucred peer;
    socklen_t length = sizeof peer;
    return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &length) == 0 && peer.pid == pid;
}

int client_connect(pid_t pid, struct error *error) {
    struct sockaddr_un address;
    socklen_t length = attach_address(pid, &address);
    struct timeval patience = {.tv_sec = PATIENCE_S};
    int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (connection < 0) {
        error_set(error, "cannot make a socket: %s", strerror(errno));
        return -1;
    }
    setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    if (connect(connection, (struct sockaddr *)&address, length) != 0) {
        explain_refusal(pid, error);
    } else if (!is_served_by(connection, pid)) {
        error_set(error, "pid %d: its attach socket belongs to another process", pid);
    } else {
        return connection;
    }
    close(connection);
    return -1;
}

static bool copy_filter(char *field, size_t capacity, const char *filter, struct error *error) {
    return (size_t)snprintf(field, capacity, "%s", filter ? filter : "") < capacity ||
           error_set(error, "a filter for attach can have at most %zu bytes", capacity - 1);
}

/* A failure shows in the answer: a process that refuses says why, and then hangs up. */
static void send_request(int socket, struct attach_request *request, int file) {
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof file)];
    } passed = {0};
    passed.header.cmsg_len = CMSG_LEN(sizeof file);
    passed.header.cmsg_level = SOL_SOCKET;
    passed.header.cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(&passed.header), &file, sizeof file);
    struct iovec content = {request, sizeof *request};
    struct msghdr message = {.msg_iov = &content,
                             .msg_iovlen = 1,
                             .msg_control = &passed,
                             .msg_controllen = sizeof passed};
    sendmsg(socket, &message, MSG_NOSIGNAL);
}

static bool receive_answer(int socket, pid_t pid, struct error *error) {
    int32_t result;
    ssize_t length = recv(socket, &result, sizeof result, 0);
    if (length < 0 && errno == ECONNRESET) { /* it hung up with the request unread */
        length = recv(socket, &result, sizeof result, 0);
    }
    if (length != sizeof result) {
        return error_set(error, "pid %d does not answer; is it stopped?", pid);
    }
    if (result == -EPERM) {
        return error_set(error, "pid %d admits only its own user and root", pid);
    }
    if (result == -EBUSY) {
        return error_set(error, "pid %d has as many sessions as it can run", pid);
    }
    return result == 0 || error_set(error, "pid %d could not start a session: %s", pid,
                                    strerror(result < 0 && result > INT32_MIN ? -result : EPROTO));
}

bool client_start(int socket, pid_t pid, int file, const struct session_settings *settings,
                  struct error *error) {
    struct attach_request request = {
        .magic = ATTACH_MAGIC,
        .mode = settings->ring_bytes ? ETCH_RING : ETCH_STREAM,
        .max_bytes = settings->ring_bytes,
    };
    if (!copy_filter(request.categories, sizeof request.categories, settings->categories, error) ||
        !copy_filter(request.cpu_time, sizeof request.cpu_time, settings->cpu_time, error)) {
        return false;
    }
    send_request(socket, &request, file);
    return receive_answer(socket, pid, error);
}

enum client_outcome client_finish(int socket, int64_t duration_ns) {
    sigset_t enders;
    sigemptyset(&enders);
    sigaddset(&enders, SIGINT);
    sigaddset(&enders, SIGTERM);
    sigaddset(&enders, SIGHUP);
    sigprocmask(SIG_BLOCK, &enders, NULL);
    struct pollfd polled[] = {
        {.fd = socket, .events = POLLIN},
        {.fd = signalfd(-1, &enders, SFD_CLOEXEC), .events = POLLIN},
    };
    struct timespec duration = {duration_ns / 1000000000, duration_ns % 1000000000};
    ppoll(polled, COUNT_OF(polled), duration_ns == UNKNOWN ? NULL : &duration, NULL);
    close(polled[1].fd);
    if (polled[0].revents) {
        return CLIENT_PROCESS_GONE;
    }
    shutdown(socket, SHUT_WR);
    return poll(polled, 1, PATIENCE_S * 1000) > 0 ? CLIENT_STOPPED : CLIENT_NO_ANSWER;
}
