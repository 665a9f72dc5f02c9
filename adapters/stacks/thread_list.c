#include "thread_list.h"

#include "os/libc.h"

#include <pthread.h>
#include <sys/mman.h>

enum {
    GUARD_BYTES = 64 * 1024, /* a multiple of every page size */
    /* The sampling signal gets a stack of its own, since a coroutine's may have no room for it.
     * Handlers of the host's that ask for a signal stack without making one run here too. */
    SIGNAL_STACK_BYTES = 256 * 1024,
    /* A thread names itself, or is named, as it starts. After that, names seldom change. */
    NAMING_NS = 100000000,
    NAME_LIFE_NS = 1000000000,
};

/* An entry lies just above its thread's signal stack, in one mapping. */
static struct thread *_Atomic entries[MOST_THREADS];
static atomic_size_t entry_count;
static atomic_bool has_new_ending;
static _Thread_local struct thread *_Atomic current;

static pthread_once_t ending_key_once = PTHREAD_ONCE_INIT;
static pthread_key_t ending_key;
static bool has_ending_key;

size_t threads_count(void) {
    size_t count = atomic_load(&entry_count);
    return count < MOST_THREADS ? count : MOST_THREADS;
}

struct thread *threads_at(size_t index) {
    return atomic_load(&entries[index]);
}

struct thread *threads_current(void) {
    return atomic_load_explicit(&current, memory_order_relaxed);
}

static void *signal_stack_of(struct thread *thread) {
    return (char *)thread - SIGNAL_STACK_BYTES;
}

static struct thread *add_entry(void) {
    size_t index = atomic_fetch_add(&entry_count, 1);
    size_t bytes = GUARD_BYTES + SIGNAL_STACK_BYTES + sizeof(struct thread);
    char *pages = index < MOST_THREADS ? system_map(bytes) : NULL;
    if (!pages) {
        return NULL;
    }
    mprotect(pages, GUARD_BYTES, PROT_NONE);
    struct thread *thread = (struct thread *)(pages + GUARD_BYTES + SIGNAL_STACK_BYTES);
    atomic_store(&thread->status, THREAD_STARTING);
    atomic_store(&entries[index], thread);
    return thread;
}

static void thread_end(void *entry) {
    struct thread *thread = entry;
    atomic_store(&current, NULL);
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && stack.ss_sp == signal_stack_of(thread)) {
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    }
    atomic_store(&thread->status, THREAD_ENDED);
    atomic_store(&has_new_ending, true);
}

bool threads_take_ending(void) {
    return atomic_exchange(&has_new_ending, false);
}

static void create_ending_key(void) {
    has_ending_key = pthread_key_create(&ending_key, thread_end) == 0;
}

struct thread *threads_reserve(void) {
    pthread_once(&ending_key_once, create_ending_key);
    if (!has_ending_key) {
        return NULL;
    }
    for (size_t i = 0, count = threads_count(); i < count; i++) {
        struct thread *thread = threads_at(i);
        enum thread_status unused = THREAD_FREE;
        if (thread && atomic_load(&thread->status) == THREAD_FREE &&
            atomic_compare_exchange_strong(&thread->status, &unused, THREAD_STARTING)) {
            return thread;
        }
    }
    return add_entry();
}

static void thread_clear(struct thread *thread) {
    memset(&thread->interrupts, 0, sizeof thread->interrupts);
    memset(&thread->on_cpu, 0, sizeof thread->on_cpu);
    memset(&thread->off_cpu, 0, offsetof(struct thread_off_cpu, wait));
    thread->name[0] = '\0';
    thread->named_ns = 0;
}

void threads_release(struct thread *thread) {
    thread_clear(thread);
    atomic_store(&thread->status, THREAD_FREE);
}

static void thread_go_live(struct thread *thread) {
    thread->tid = system_tid();
    thread->start_ns = system_time_ns(CLOCK_MONOTONIC);
    atomic_store(&current, thread);
    atomic_store(&thread->status, THREAD_LIVE);
}

void threads_enter(struct thread *thread, uintptr_t stack_top) {
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_DISABLE) {
        stack = (stack_t){.ss_sp = signal_stack_of(thread), .ss_size = SIGNAL_STACK_BYTES};
        sigaltstack(&stack, NULL);
    }
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SAMPLE_SIGNAL);
    libc()->pthread_sigmask(SIG_UNBLOCK, &signals, NULL);

    pthread_setspecific(ending_key, thread);
    thread->stack_top = stack_top;
    thread_go_live(thread);
}

void thread_refresh_name(struct thread *thread, int64_t now_ns) {
    if (now_ns - thread->start_ns < NAMING_NS || now_ns - thread->named_ns > NAME_LIFE_NS) {
        system_read_thread_file(thread->tid, "comm", thread->name, sizeof thread->name);
        thread->named_ns = now_ns;
    }
}

/* A child inherits no timer, and no mapping of a perf event. */
void threads_reset_after_fork(void) {
    for (size_t i = 0, count = threads_count(); i < count; i++) {
        struct thread *thread = threads_at(i);
        if (thread && thread == threads_current()) {
            thread_clear(thread);
            thread_go_live(thread);
        } else if (thread && atomic_load(&thread->status) != THREAD_FREE) {
            threads_release(thread);
        }
    }
}
