/* libc's calls that lock, do I/O or sleep. Each becomes a span if it takes long. */
#include "libc_function.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The value that a span carries. No text is among them: only the kernel can safely read one. */
#define NOTHING ((etch_arg){0})
#define FD etch_arg_int("fd", fd)
#define LOCK etch_arg_pointer("lock", lock)

#define RETURN_TIMED(type, symbol, value, arguments)                                     \
    bool has_span = libc_call_begin(&real_##symbol, __builtin_return_address(0), value); \
    type result = REAL(symbol) arguments; /* NOLINT(bugprone-*) */                       \
    if (has_span) {                                                                      \
        libc_call_end(&real_##symbol);                                                   \
    }                                                                                    \
    return result

#define CALL_NAMED(span_name, type, symbol, value, parameters, arguments) \
    LIBC_FUNCTION(symbol, span_name)                                      \
    INTERPOSER type symbol parameters {                                   \
        RETURN_TIMED(type, symbol, value, arguments);                     \
    }

#define CALL(type, symbol, value, parameters, arguments) \
    CALL_NAMED(#symbol, type, symbol, value, parameters, arguments)

/* With its twin for large files. */
#define FILE_CALL(type, symbol, value, parameters, arguments) \
    CALL(type, symbol, value, parameters, arguments)          \
    CALL_NAMED(#symbol, type, symbol##64, value, parameters, arguments)

/* A lock that is free costs no look at the clock. */
#define LOCK_CALL(symbol, try_symbol, lock_type)                      \
    LIBC_FUNCTION(symbol, #symbol)                                    \
    INTERPOSER int symbol(lock_type *lock) { /* NOLINT(bugprone-*) */ \
        int attempt = try_symbol(lock);                               \
        if (attempt != EBUSY) {                                       \
            return attempt;                                           \
        }                                                             \
        RETURN_TIMED(int, symbol, LOCK, (lock));                      \
    }

/* The mode is there only if a file may be created. */
#define OPEN_CALL(span_name, symbol, parameters, arguments)                  \
    LIBC_FUNCTION(symbol, span_name)                                         \
    INTERPOSER int symbol parameters {                                       \
        va_list rest;                                                        \
        va_start(rest, flags);                                               \
        bool has_mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE; \
        mode_t mode = has_mode ? va_arg(rest, mode_t) : 0;                   \
        va_end(rest);                                                        \
        RETURN_TIMED(int, symbol, NOTHING, arguments);                       \
    }

/* clang-format off */
LOCK_CALL(pthread_mutex_lock, pthread_mutex_trylock, pthread_mutex_t)
LOCK_CALL(pthread_rwlock_rdlock, pthread_rwlock_tryrdlock, pthread_rwlock_t)
LOCK_CALL(pthread_rwlock_wrlock, pthread_rwlock_trywrlock, pthread_rwlock_t)
CALL(int, pthread_cond_wait, LOCK, (pthread_cond_t *condition, pthread_mutex_t *lock),
     (condition, lock))
CALL(int, pthread_cond_timedwait, LOCK,
     (pthread_cond_t *condition, pthread_mutex_t *lock, const struct timespec *deadline),
     (condition, lock, deadline))
CALL(int, pthread_cond_clockwait, LOCK,
     (pthread_cond_t *condition, pthread_mutex_t *lock, clockid_t clock,
      const struct timespec *deadline),
     (condition, lock, clock, deadline))
CALL(int, pthread_barrier_wait, LOCK, (pthread_barrier_t *lock), (lock))
CALL(int, pthread_join, NOTHING, (pthread_t thread, void **value), (thread, value))
CALL(int, sem_wait, LOCK, (sem_t *lock), (lock))
CALL(int, sem_timedwait, LOCK, (sem_t *lock, const struct timespec *deadline), (lock, deadline))
CALL(int, flock, FD, (int fd, int operation), (fd, operation))

CALL(unsigned, sleep, NOTHING, (unsigned seconds), (seconds))
CALL(int, usleep, NOTHING, (useconds_t microseconds), (microseconds))
CALL(int, nanosleep, NOTHING, (const struct timespec *time, struct timespec *left), (time, left))
CALL(int, clock_nanosleep, NOTHING,
     (clockid_t clock, int flags, const struct timespec *time, struct timespec *left),
     (clock, flags, time, left))
CALL(pid_t, waitpid, NOTHING, (pid_t pid, int *status, int options), (pid, status, options))

CALL(ssize_t, read, FD, (int fd, void *bytes, size_t count), (fd, bytes, count))
CALL(ssize_t, write, FD, (int fd, const void *bytes, size_t count), (fd, bytes, count))
CALL(ssize_t, readv, FD, (int fd, const struct iovec *parts, int count), (fd, parts, count))
CALL(ssize_t, writev, FD, (int fd, const struct iovec *parts, int count), (fd, parts, count))
FILE_CALL(ssize_t, pread, FD, (int fd, void *bytes, size_t count, off_t offset),
          (fd, bytes, count, offset))
FILE_CALL(ssize_t, pwrite, FD, (int fd, const void *bytes, size_t count, off_t offset),
          (fd, bytes, count, offset))
FILE_CALL(ssize_t, preadv, FD, (int fd, const struct iovec *parts, int count, off_t offset),
          (fd, parts, count, offset))
FILE_CALL(ssize_t, pwritev, FD, (int fd, const struct iovec *parts, int count, off_t offset),
          (fd, parts, count, offset))
FILE_CALL(ssize_t, sendfile, FD, (int fd, int source, off_t *offset, size_t count),
          (fd, source, offset, count))
FILE_CALL(int, ftruncate, FD, (int fd, off_t length), (fd, length))
FILE_CALL(int, fallocate, FD, (int fd, int mode, off_t offset, off_t length),
          (fd, mode, offset, length))
CALL(int, fsync, FD, (int fd), (fd))
CALL(int, fdatasync, FD, (int fd), (fd))
CALL(int, sync_file_range, FD, (int fd, off_t offset, off_t count, unsigned flags),
     (fd, offset, count, flags))
CALL(int, msync, NOTHING, (void *address, size_t length, int flags), (address, length, flags))
CALL(int, close, FD, (int fd), (fd))
CALL(int, rename, NOTHING, (const char *from, const char *to), (from, to))
CALL(int, unlink, NOTHING, (const char *path), (path))
OPEN_CALL("open", open, (const char *path, int flags, ...), (path, flags, mode))
OPEN_CALL("open", open64, (const char *path, int flags, ...), (path, flags, mode))
OPEN_CALL("openat", openat, (int at, const char *path, int flags, ...), (at, path, flags, mode))
OPEN_CALL("openat", openat64, (int at, const char *path, int flags, ...), (at, path, flags, mode))
FILE_CALL(FILE *, fopen, NOTHING, (const char *path, const char *mode), (path, mode))
CALL(int, fflush, NOTHING, (FILE *file), (file))
CALL(int, fclose, NOTHING, (FILE *file), (file))

CALL(int, connect, FD, (int fd, __CONST_SOCKADDR_ARG peer, socklen_t size), (fd, peer, size))
CALL(int, accept, FD, (int fd, __SOCKADDR_ARG peer, socklen_t *size), (fd, peer, size))
CALL(int, accept4, FD, (int fd, __SOCKADDR_ARG peer, socklen_t *size, int flags),
     (fd, peer, size, flags))
CALL(ssize_t, recv, FD, (int fd, void *bytes, size_t count, int flags), (fd, bytes, count, flags))
CALL(ssize_t, recvfrom, FD,
     (int fd, void *bytes, size_t count, int flags, __SOCKADDR_ARG peer, socklen_t *size),
     (fd, bytes, count, flags, peer, size))
CALL(ssize_t, recvmsg, FD, (int fd, struct msghdr *message, int flags), (fd, message, flags))
CALL(ssize_t, send, FD, (int fd, const void *bytes, size_t count, int flags),
     (fd, bytes, count, flags))
CALL(ssize_t, sendto, FD,
     (int fd, const void *bytes, size_t count, int flags, __CONST_SOCKADDR_ARG peer,
      socklen_t size),
     (fd, bytes, count, flags, peer, size))
CALL(ssize_t, sendmsg, FD, (int fd, const struct msghdr *message, int flags), (fd, message, flags))
CALL(int, getaddrinfo, NOTHING,
     (const char *host, const char *service, const struct addrinfo *hints, struct addrinfo **found),
     (host, service, hints, found))

/* What _FORTIFY_SOURCE turns calls into. */
CALL_NAMED("read", ssize_t, __read_chk, FD, (int fd, void *bytes, size_t count, size_t room),
           (fd, bytes, count, room))
CALL_NAMED("pread", ssize_t, __pread_chk, FD,
           (int fd, void *bytes, size_t count, off_t offset, size_t room),
           (fd, bytes, count, offset, room))
CALL_NAMED("pread", ssize_t, __pread64_chk, FD,
           (int fd, void *bytes, size_t count, off_t offset, size_t room),
           (fd, bytes, count, offset, room))
CALL_NAMED("recv", ssize_t, __recv_chk, FD,
           (int fd, void *bytes, size_t count, size_t room, int flags),
           (fd, bytes, count, room, flags))
CALL_NAMED("recvfrom", ssize_t, __recvfrom_chk, FD,
           (int fd, void *bytes, size_t count, size_t room, int flags, __SOCKADDR_ARG peer,
            socklen_t *size),
           (fd, bytes, count, room, flags, peer, size))
/* clang-format on */
