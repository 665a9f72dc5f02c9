/* What `etch attach` and a process say to each other, over a Unix socket of type SOCK_SEQPACKET.
 *
 * The client sends one request, with the descriptor of an empty file. The process answers with an
 * int32_t: 0 or -errno. The session ends when the client shuts down its side or dies, and the
 * process closes the connection once the file is complete. */
#ifndef ETCH_FORMAT_ATTACH_H
#define ETCH_FORMAT_ATTACH_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>

#define ATTACH_MAGIC 0x3148435445U /* "ETCH1" */

struct attach_request {
    uint64_t magic;
    uint64_t mode;
    uint64_t max_bytes;
    char categories[4096]; /* each text ends in a NUL, and is empty for the default */
    char cpu_time[1024];
};

/* The abstract address of a process's socket, which leaves nothing in the file system. */
static inline socklen_t attach_address(long pid, struct sockaddr_un *address) {
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    int length = snprintf(address->sun_path + 1, sizeof address->sun_path - 1, "etch.%ld", pid);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

#endif
