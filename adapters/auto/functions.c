/* Each thread keeps its own list of open functions, since a longjmp() or an exception can skip the
 * exit hook. The exit of an outer function then closes the skipped ones as incomplete. */
#include "functions.h"

#include "function_table.h"
#include "libc_function.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

enum {
    MOST_OPEN_FUNCTIONS = 4096
};

struct open_function {
    struct function *function;
    const void *call_site;
    uint64_t token;
};

struct open_functions {
    struct open_function *items; /* NULL until the thread's first function */
    int count;
    int too_deep_count;
    /* Set in a hook: a signal handler's functions, or an instrumented libc's, then get no spans. */
    volatile bool is_busy;
};

static _Thread_local struct open_functions open_functions;
static const size_t list_bytes = MOST_OPEN_FUNCTIONS * sizeof(struct open_function);
static pthread_key_t list_key;
static const etch_name *_Atomic category; /* release: set after the key */

/* The thread's later destructors get no spans, as nothing would free a new list. */
static void free_list(void *items) {
    open_functions = (struct open_functions){.is_busy = true};
    munmap(items, list_bytes);
}

__attribute__((constructor)) static void prepare(void) {
    if (pthread_key_create(&list_key, free_list) == 0) {
        atomic_store(&category, etch_intern(FUNCTION_CATEGORY, NULL));
    }
}

static bool make_list(void) {
    int saved_errno = errno;
    void *items =
        mmap(NULL, list_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (items != MAP_FAILED) {
        open_functions.items = items;
        pthread_setspecific(list_key, items);
    }
    errno = saved_errno;
    return items != MAP_FAILED;
}

static void enter(void *address, void *call_site) {
    if (open_functions.count == MOST_OPEN_FUNCTIONS) {
        open_functions.too_deep_count++;
        return;
    }
    struct function *function = function_table_find(address);
    if (!function || atomic_load_explicit(&function->is_left_out, memory_order_relaxed) ||
        (!open_functions.items && !make_list())) {
        return;
    }
    uint64_t token = etch_scope_begin(atomic_load(&function->name), NULL, NULL, 0);
    if (token) {
        open_functions.items[open_functions.count++] =
            (struct open_function){function, call_site, token};
    }
}

static void leave(void *address, void *call_site) {
    if (open_functions.too_deep_count > 0) {
        open_functions.too_deep_count--;
        return;
    }
    for (int i = open_functions.count; i-- > 0;) {
        const struct open_function *open = &open_functions.items[i];
        if (open->call_site == call_site && atomic_load(&open->function->address) == address) {
            etch_scope_end(open->token);
            open_functions.count = i;
            return;
        }
    }
}

INTERPOSER void __cyg_profile_func_enter(void *address, void *call_site) {
    if (!open_functions.is_busy && etch_enabled(atomic_load(&category))) {
        open_functions.is_busy = true;
        enter(address, call_site);
        open_functions.is_busy = false;
    }
}

INTERPOSER void __cyg_profile_func_exit(void *address, void *call_site) {
    if (!open_functions.is_busy) {
        open_functions.is_busy = true;
        leave(address, call_site);
        open_functions.is_busy = false;
    }
}

int functions_open_count(void) {
    return open_functions.count;
}

void functions_leave_out_open(void) {
    while (open_functions.count > 0) {
        atomic_store(&open_functions.items[--open_functions.count].function->is_left_out, true);
    }
    open_functions.too_deep_count = 0;
}
