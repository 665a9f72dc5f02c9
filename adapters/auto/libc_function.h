/* A function of libc's that this library replaces, and the span that a long call of it becomes. */
#ifndef ETCH_AUTO_LIBC_FUNCTION_H
#define ETCH_AUTO_LIBC_FUNCTION_H

#include <etch/etch.h>

#include <stdatomic.h>

#define INTERPOSER __attribute__((visibility("default")))

struct libc_function {
    const char *symbol;
    const char *span_name; /* or NULL */
    void *_Atomic address;
    const etch_name *_Atomic span; /* NULL until this library's constructor has run */
};

/* Defines `real_SYMBOL`, and has it looked up at the start, since a signal handler cannot. */
#define LIBC_FUNCTION(symbol, span_name)                                          \
    static struct libc_function real_##symbol = {#symbol, span_name, NULL, NULL}; \
    __attribute__((constructor)) static void prepare_##symbol(void) {             \
        libc_function_prepare(&real_##symbol);                                    \
    }

/* libc's own version, with its type. */
#define REAL(symbol) ((__typeof__(&(symbol)))libc_function_address(&real_##symbol))

void libc_function_prepare(struct libc_function *function);
/* It works before the constructors have run, as other libraries' constructors need. */
void *libc_function_address(struct libc_function *function);

/* Begins a span that is kept only if it lasts long. `arg` is left out if it has no key. Returns
 * whether libc_call_end() must follow. */
bool libc_call_begin(const struct libc_function *function, const void *call_site, etch_arg arg);
void libc_call_end(const struct libc_function *function);
/* How many of the thread's calls have begun and not ended. A longjmp() can leave some. */
int libc_calls_open_count(void);
/* For an event loop that has come round, so that none of them can still be running. */
void libc_calls_forget(void);

/* False for etch's own threads. */
bool thread_is_of_host(void);

#endif
