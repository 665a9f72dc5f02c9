/* What every file of the library starts from.
 *
 * The library is built as one translation unit, in which INTERNAL functions are static. So a host
 * that links it statically sees no names but etch_*, and static names must differ across files.
 *
 * Words that threads share are plain integers, read and written only through these macros: many of
 * them lie in the file, whose layout is also used without atomics. */
#ifndef ETCH_RECORD_INTERNAL_H
#define ETCH_RECORD_INTERNAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef ETCH_ONE_UNIT
#define INTERNAL static
#else
#define INTERNAL __attribute__((visibility("hidden")))
#endif
#define SHARED_VARIABLE extern __attribute__((visibility("hidden")))

#define FAST static inline __attribute__((always_inline))
/* For the commonest entries: each then takes the fewest lines of the instruction cache. */
#define HOT __attribute__((aligned(64)))
#define OUT_OF_LINE __attribute__((noinline))
/* For what runs once in a while: it is compiled for size, and so is what only it calls. */
#define RARE __attribute__((cold))

/* Makes the compiler forget how it got a value, so that it keeps no older one alive. */
#define SETTLE(variable) __asm__("" : "+r"(variable))

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define LOAD_RELAXED(place) __atomic_load_n(place, __ATOMIC_RELAXED)
#define LOAD_ACQUIRE(place) __atomic_load_n(place, __ATOMIC_ACQUIRE)
#define STORE_RELAXED(place, value) __atomic_store_n(place, value, __ATOMIC_RELAXED)
#define STORE_RELEASE(place, value) __atomic_store_n(place, value, __ATOMIC_RELEASE)

/* These are sequentially consistent. A failed swap puts what it found in `*expected`. */
#define LOAD(place) __atomic_load_n(place, __ATOMIC_SEQ_CST)
#define STORE(place, value) __atomic_store_n(place, value, __ATOMIC_SEQ_CST)
#define EXCHANGE(place, value) __atomic_exchange_n(place, value, __ATOMIC_SEQ_CST)
#define FETCH_ADD(place, value) __atomic_fetch_add(place, value, __ATOMIC_SEQ_CST)
#define FETCH_OR(place, value) __atomic_fetch_or(place, value, __ATOMIC_SEQ_CST)
#define COMPARE_SWAP(place, expected, value) \
    __atomic_compare_exchange_n(place, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)

/* Keeps the compiler from moving memory accesses across it, which is all that a signal needs. */
#define COMPILER_BARRIER() __atomic_signal_fence(__ATOMIC_SEQ_CST)

/* A relaxed load that follows a COMPILER_BARRIER(), where an old value and a new one both do.
 * Compilers fold a plain load into its use, and reuse its result, but never an atomic one's. */
#ifdef ETCH_SANITIZED
#define LOAD_AFTER_BARRIER(place) LOAD_RELAXED(place)
#else
#define LOAD_AFTER_BARRIER(place) (*(place))
#endif

/* ThreadSanitizer has no fences, and the accesses that these order are hidden from it. */
#ifdef ETCH_SANITIZED
#define FENCE_ACQUIRE() COMPILER_BARRIER()
#define FENCE_RELEASE() COMPILER_BARRIER()
#else
#define FENCE_ACQUIRE() __atomic_thread_fence(__ATOMIC_ACQUIRE)
#define FENCE_RELEASE() __atomic_thread_fence(__ATOMIC_RELEASE)
#endif

/* For a function that reads what other threads are writing, and checks or bounds the result. */
#define RACES_BY_DESIGN __attribute__((no_sanitize("thread"), noinline))

enum {
    SESSION_SLOTS = 8,
    MILLISECOND_NS = 1000000,
    SECOND_NS = 1000000000,
};

/* Loops over the slots whose bits are set in `mask`. */
#define FOR_EACH_SLOT(slot, mask)                                                \
    for (unsigned slot##s_left = (mask), slot;                                   \
         slot##s_left && ((slot) = (unsigned)__builtin_ctz(slot##s_left), true); \
         slot##s_left &= slot##s_left - 1)

static inline uint64_t lesser(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t greater(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static inline void raise_to(uint64_t *place, uint64_t value) {
    uint64_t seen = LOAD(place);
    while (seen < value && !COMPARE_SWAP(place, &seen, value)) {
    }
}

#endif
