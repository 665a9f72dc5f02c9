/* Whole writes to a file descriptor. */
#ifndef ETCH_BASE_DESCRIPTOR_H
#define ETCH_BASE_DESCRIPTOR_H

#include <stdbool.h>
#include <stddef.h>

/* After a read or write failed: waits if it would have blocked, and says whether to try again.
 * `events` is POLLIN or POLLOUT. A standard stream can be non-blocking through no wish of ours. */
bool descriptor_should_retry(int descriptor, short events);
/* On failure, errno tells why. */
bool descriptor_write(int descriptor, const void *bytes, size_t length);

#endif
