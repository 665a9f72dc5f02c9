/* One thread serves all clients and never blocks on any, so a stuck one costs only its own place.
 * It sleeps in poll(), and touches the descriptors only under the control lock. */
#include "record/control/attach.h"

#include "format/attach.h"
#include "record/control/housekeeper.h"
#include "record/control/lock.h"
#include "record/control/sessions.h"
#include "record/os/clock.h"
#include "record/os/thread.h"
#include "record/state/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_CLIENTS = 16,
    POLL_MS = 500,
    REQUEST_PATIENCE_NS = 2000000000,
    MOST_PASSED_FILES = 4
};

struct client {
    bool is_connected;
    struct descriptor socket;
    int64_t connected_ns;
    uint64_t session; /* its number, or 0 before the request */
};

static struct {
    bool is_wanted;
    bool is_running;
    pthread_t thread;
    struct descriptor listener;
    struct client clients[MOST_CLIENTS];
    struct attach_request request;
} server;

static int open_listener(void) {
    int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0) {
        return -errno;
    }
    server.listener = descriptor_keep(listener);
    struct sockaddr_un address;
    socklen_t length = attach_address(getpid(), &address);
    if (bind(server.listener.number, (struct sockaddr *)&address, length) != 0 ||
        listen(server.listener.number, MOST_CLIENTS) != 0) {
        int error = -errno;
        descriptor_close(&server.listener);
        return error;
    }
    return 0;
}

static void answer(int socket, int32_t result) {
    send(socket, &result, sizeof result, MSG_DONTWAIT | MSG_NOSIGNAL);
}

static bool is_allowed(int socket) {
    struct ucred peer;
    socklen_t length = sizeof peer;
    return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &length) == 0 &&
           (peer.uid == geteuid() || peer.uid == 0);
}

static void accept_client(void) {
    int socket = accept4(server.listener.number, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (socket < 0) {
        if (errno == EMFILE || errno == ENFILE) {
            descriptor_close(&server.listener); /* or it would stay readable, and poll would spin */
        }
        return;
    }
    struct client *client = server.clients;
    while (client < server.clients + MOST_CLIENTS && client->is_connected) {
        client++;
    }
    if (!is_allowed(socket) || client == server.clients + MOST_CLIENTS) {
        answer(socket, is_allowed(socket) ? -EBUSY : -EPERM);
        file_close(socket);
        return;
    }
    *client = (struct client){true, descriptor_keep(socket), clock_monotonic_ns(), 0};
}

static void drop_client(struct client *client) {
    struct session *session = client->session ? session_find(client->session) : NULL;
    if (session) {
        session_stop(session);
    }
    descriptor_close(&client->socket);
    client->is_connected = false;
}

/* Returns the one descriptor that came with a well-formed request, or -errno. */
static int receive_request(int socket, struct attach_request *request) {
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(MOST_PASSED_FILES * sizeof(int))];
    } passed = {0};
    struct iovec content = {request, sizeof *request};
    struct msghdr message = {.msg_iov = &content,
                             .msg_iovlen = 1,
                             .msg_control = &passed,
                             .msg_controllen = sizeof passed};
    ssize_t length = recvmsg(socket, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    int files[MOST_PASSED_FILES];
    size_t count = 0;
    if (length >= 0 && message.msg_controllen >= CMSG_LEN(0) &&
        passed.header.cmsg_type == SCM_RIGHTS) {
        count = lesser((passed.header.cmsg_len - CMSG_LEN(0)) / sizeof(int), MOST_PASSED_FILES);
        memcpy(files, CMSG_DATA(&passed.header), count * sizeof(int));
    }
    if (count == 1 && length == sizeof *request &&
        !(message.msg_flags & (MSG_TRUNC | MSG_CTRUNC)) && request->magic == ATTACH_MAGIC &&
        request->mode <= ETCH_RING &&
        memchr(request->categories, '\0', sizeof request->categories) &&
        memchr(request->cpu_time, '\0', sizeof request->cpu_time)) {
        return files[0];
    }
    while (count > 0) {
        file_close(files[--count]);
    }
    return -EPROTO;
}

static int start_for_client(struct client *client) {
    int file = receive_request(client->socket.number, &server.request);
    if (file < 0) {
        return file;
    }
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size != 0 ||
        (fcntl(file, F_GETFL) & O_ACCMODE) != O_RDWR) {
        file_close(file);
        return -EBADF;
    }
    etch_options options = {
        .mode = (uint32_t)server.request.mode,
        .max_bytes = server.request.max_bytes,
        .categories = server.request.categories,
        .cpu_time = server.request.cpu_time,
    };
    return session_start(&(struct session_request){options, file}, &client->session);
}

/* Anything from a client that has a session, even its death, ends the session. */
static void serve_client(struct client *client, bool has_spoken) {
    bool is_late =
        !client->session && clock_monotonic_ns() - client->connected_ns > REQUEST_PATIENCE_NS;
    if (!descriptor_is_ours(&client->socket) || (has_spoken ? client->session != 0 : is_late)) {
        drop_client(client);
    } else if (has_spoken) {
        int result = start_for_client(client);
        answer(client->socket.number, result);
        if (result != 0) {
            drop_client(client);
        }
    }
}

/* Acts on what poll() found, and sets up the next one. The listener's place is the last. */
static void serve_round(struct pollfd *polled) {
    for (size_t i = 0; i < MOST_CLIENTS; i++) {
        if (server.clients[i].is_connected) {
            serve_client(&server.clients[i], polled[i].revents != 0);
        }
    }
    if (!descriptor_is_ours(&server.listener)) {
        server.listener.number = -1;
        open_listener(); /* the host has closed it; if this fails, the next round tries again */
    } else if (polled[MOST_CLIENTS].revents) {
        accept_client();
    }
    for (size_t i = 0; i < MOST_CLIENTS; i++) {
        int socket = server.clients[i].is_connected ? server.clients[i].socket.number : -1;
        polled[i] = (struct pollfd){.fd = socket, .events = POLLIN};
    }
    polled[MOST_CLIENTS] = (struct pollfd){.fd = server.listener.number, .events = POLLIN};
}

static RARE void *serve(void *unused) {
    struct pollfd polled[MOST_CLIENTS + 1] = {{0}};
    helper_begin(HELPER_PREFIX "attach");
    while (!helper_is_orphaned()) {
        control_lock();
        bool has_ended = sessions_are_shut_down();
        if (!has_ended) {
            serve_round(polled);
        }
        epoch_collect(writers_oldest_epoch);
        housekeeper_adjust_and_unlock();
        if (has_ended) {
            break;
        }
        poll(polled, MOST_CLIENTS + 1, POLL_MS);
    }
    return unused;
}

RARE int attach_listen(void) {
    if (server.is_running) {
        return 0;
    }
    int result = sessions_are_shut_down() ? -ESHUTDOWN : open_listener();
    if (result == 0 && (result = helper_start(&server.thread, serve, NULL)) != 0) {
        descriptor_close(&server.listener);
    }
    server.is_running = result == 0;
    server.is_wanted = result == 0;
    return result;
}

void attach_resume(void) {
    if (server.is_wanted) {
        attach_listen();
    }
}

static void close_sockets(void) {
    descriptor_close(&server.listener);
    for (struct client *client = server.clients; client < server.clients + MOST_CLIENTS; client++) {
        if (client->is_connected) {
            descriptor_close(&client->socket);
            client->is_connected = false;
        }
    }
    server.is_running = false;
}

void attach_reset_after_fork(void) {
    if (server.is_running) {
        close_sockets();
    }
}

void attach_shut_down(void) {
    if (!server.is_running) {
        return;
    }
    if (descriptor_is_ours(&server.listener)) {
        shutdown(server.listener.number, SHUT_RDWR); /* wakes the poll */
    }
    if (!pthread_equal(server.thread, pthread_self())) {
        pthread_join(server.thread, NULL);
    }
    close_sockets();
}
