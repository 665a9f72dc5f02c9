/* libc's own versions of the functions that interposers.c replaces. */
#ifndef ETCH_STACKS_OS_LIBC_H
#define ETCH_STACKS_OS_LIBC_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>
#include <threads.h>

struct libc {
    int (*pthread_create)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
    int (*thrd_create)(thrd_t *, thrd_start_t, void *);
    int (*pthread_sigmask)(int, const sigset_t *, sigset_t *);
    int (*sigprocmask)(int, const sigset_t *, sigset_t *);
    int (*sigaction)(int, const struct sigaction *, struct sigaction *);
    sighandler_t (*signal)(int, sighandler_t);
    sighandler_t (*sysv_signal)(int, sighandler_t);
    pid_t (*fork)(void);
    int (*daemon)(int, int);
    int (*dlclose)(void *);
    int (*unshare)(int);
    int (*setns)(int, int);
};

/* It works before this library's constructor has run, as other constructors need. */
const struct libc *libc(void);
/* Do the host's calls come here? Not if this library was loaded after libc. */
bool libc_is_interposed(void);

#endif
