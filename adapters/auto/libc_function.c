#include "libc_function.h"

#include "stacks/os/helper_name.h"
#include "symbol_index.h"

#include <etch/extension.h>

#include <dlfcn.h>
#include <sys/prctl.h>

#define CATEGORY "auto.libc"

enum {
    LONG_CALL_NS = 100000
};

enum thread_owner {
    OWNER_UNKNOWN,
    OWNER_HOST,
    OWNER_ETCH,
};

static uintptr_t libetch_start; /* of its code */
static size_t libetch_bytes;
static _Thread_local enum thread_owner owner;
static _Thread_local int open_count;

/* Before glibc 2.36, dlsym() gave the oldest version of these, which has another layout. */
static void *look_up(const char *symbol) {
    bool has_versions = strncmp(symbol, "pthread_cond_", strlen("pthread_cond_")) == 0;
    void *address = has_versions ? dlvsym(RTLD_NEXT, symbol, "GLIBC_2.3.2") : NULL;
    return address ? address : dlsym(RTLD_NEXT, symbol);
}

void *libc_function_address(struct libc_function *function) {
    void *address = atomic_load_explicit(&function->address, memory_order_relaxed);
    if (!address) {
        int saved_errno = errno;
        address = look_up(function->symbol);
        dlerror(); /* or the host would find a failure of ours there */
        atomic_store_explicit(&function->address, address, memory_order_relaxed);
        errno = saved_errno;
    }
    return address;
}

void libc_function_prepare(struct libc_function *function) {
    libc_function_address(function);
    if (function->span_name) {
        atomic_store(&function->span, etch_intern(CATEGORY, function->span_name));
    }
}

bool thread_is_of_host(void) {
    if (owner == OWNER_UNKNOWN) {
        char name[16] = "";
        prctl(PR_GET_NAME, name);
        owner = is_helper_name(name) ? OWNER_ETCH : OWNER_HOST;
    }
    return owner == OWNER_HOST;
}

/* libetch calls libc on the host's threads too, to start and stop a session. */
__attribute__((constructor)) static void find_libetch(void) {
    struct module_address library = module_address_of((const void *)etch_is_recording);
    if (strstr(library.path, "libetch.so")) {
        libetch_start = (uintptr_t)etch_is_recording - library.offset_in_segment;
        libetch_bytes = library.segment_bytes;
    }
}

bool libc_call_begin(const struct libc_function *function, const void *call_site, etch_arg arg) {
    const etch_name *span = atomic_load(&function->span);
    if (!etch_enabled(span) || !thread_is_of_host() ||
        (uintptr_t)call_site - libetch_start < libetch_bytes) {
        return false;
    }
    etch_begin_unless_shorter(span, &arg, arg.key ? 1 : 0, LONG_CALL_NS);
    open_count++;
    return true;
}

void libc_call_end(const struct libc_function *function) {
    if (open_count > 0) {
        open_count--;
        etch_end(atomic_load(&function->span), NULL, 0);
    }
}

int libc_calls_open_count(void) {
    return open_count;
}

void libc_calls_forget(void) {
    open_count = 0;
}
