/* Hides short writes, interruptions and non-blocking descriptors. */
#include "base/descriptor.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

bool descriptor_should_retry(int descriptor, short events) {
    if (errno == EAGAIN) {
        struct pollfd wanted = {.fd = descriptor, .events = events};
        return poll(&wanted, 1, -1) >= 0 || errno == EINTR;
    }
    return errno == EINTR;
}

bool descriptor_write(int descriptor, const void *bytes, size_t length) {
    const char *next = bytes;
    while (length > 0) {
        ssize_t written = write(descriptor, next, length);
        if (written >= 0) {
            next += written;
            length -= (size_t)written;
        } else if (!descriptor_should_retry(descriptor, POLLOUT)) {
            return false;
        }
    }
    return true;
}
