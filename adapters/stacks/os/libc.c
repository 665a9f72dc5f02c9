#include "os/libc.h"

#include <dlfcn.h>

#define FIND(name) (*(void **)&functions.name = dlsym(RTLD_NEXT, #name))

static struct libc functions;
static pthread_once_t functions_once = PTHREAD_ONCE_INIT;

static void find_functions(void) {
    FIND(pthread_create);
    FIND(thrd_create);
    FIND(pthread_sigmask);
    FIND(sigprocmask);
    FIND(sigaction);
    FIND(signal);
    FIND(sysv_signal);
    FIND(fork);
    FIND(daemon);
    FIND(dlclose);
    FIND(unshare);
    FIND(setns);
}

const struct libc *libc(void) {
    pthread_once(&functions_once, find_functions);
    return &functions;
}

bool libc_is_interposed(void) {
    void *next = dlsym(RTLD_NEXT, "sigaction");
    return next && next != dlsym(RTLD_DEFAULT, "sigaction");
}
