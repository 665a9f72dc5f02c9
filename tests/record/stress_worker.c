/* Every event carries a number that is used once, and other values that follow from that number, so
 * a torn one shows. Every end carries its begin's number and name, so a wrong pairing shows. */
#include "stress.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MOST_DEPTH = 100,
    FIBER_COUNT = 6,
    LONGEST_TEXT = 3000
};

struct open_span {
    int64_t number;
    enum stress_category category;
    const char *name;
    int depth_before; /* from etch_depth(), or -1 */
};

/* What a track should have open. */
struct model {
    etch_fiber *fiber;
    atomic_bool is_taken;
    unsigned depth;
    struct open_span spans[MOST_DEPTH];
};

struct ledger *ledger;

static struct model fibers[FIBER_COUNT];
static const etch_name *interned[2];
static const etch_name *interned_whole[2];
static unsigned depth_limit;
static char letters[26 + LONGEST_TEXT];
static _Atomic int64_t last_number;

void ledger_open(void) {
    char path[32];
    snprintf(path, sizeof path, "ledger.%d", getpid());
    int descriptor = open(path, O_RDWR | O_CREAT | O_EXCL, 0600);
    CHECK(descriptor >= 0 && ftruncate(descriptor, sizeof *ledger) == 0);
    ledger = mmap(NULL, sizeof *ledger, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    CHECK(ledger != MAP_FAILED);
    close(descriptor);
}

/* SplitMix64. */
uint64_t random_below(uint64_t *state, uint64_t limit) {
    uint64_t mixed = *state += 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebU;
    return (mixed ^ mixed >> 31) % limit;
}

void workers_prepare(unsigned most_depth) {
    depth_limit = most_depth < MOST_DEPTH ? most_depth : MOST_DEPTH;
    for (size_t i = 0; i < sizeof letters; i++) {
        letters[i] = (char)('a' + i % 26);
    }
    for (size_t i = 0; i < FIBER_COUNT; i++) {
        fibers[i].fiber = etch_fiber_create("fiber");
    }
    interned[STEADY] = etch_intern("steady", "made");
    interned[FLICKER] = etch_intern("flicker", "made");
    interned_whole[STEADY] = etch_intern("steady", "made.x");
    interned_whole[FLICKER] = etch_intern("flicker", "made.x");
}

static int64_t start_event(enum stress_category category) {
    atomic_fetch_add_explicit(&ledger->started[category], 1, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    return atomic_fetch_add_explicit(&last_number, 1, memory_order_relaxed) + 1;
}

static void finish_event(enum stress_category category) {
    atomic_signal_fence(memory_order_seq_cst);
    atomic_fetch_add_explicit(&ledger->finished[category], 1, memory_order_relaxed);
}

/* stress_threads_test.py has the same two formulas. */
static int64_t check_of(int64_t number) {
    return number * 2654435761 % 1000000007;
}

static etch_str_value text_of(int64_t number) {
    return etch_str(letters + number % 26, (size_t)(number % (number % 199 ? 41 : LONGEST_TEXT)));
}

#define IN_CATEGORY(category, MACRO, ...)  \
    do {                                   \
        if ((category) == STEADY) {        \
            MACRO("steady", __VA_ARGS__);  \
        } else {                           \
            MACRO("flicker", __VA_ARGS__); \
        }                                  \
    } while (0)

static void begin_span(struct model *track, enum stress_category category, uint64_t *random) {
    static const char *const made_names[] = {"made.x", "made.y", "made.z"};
    int depth = random_below(random, 8) == 0 ? etch_depth() : -1;
    int64_t n = start_event(category);
    const char *name = made_names[n % 3];
    if (random_below(random, 4) == 0) {
        etch_arg args[] = {etch_arg_int("n", n), etch_arg_int("check", check_of(n))};
        if (n % 3 == 0) {
            etch_begin(interned_whole[category], NULL, args, 2);
        } else {
            etch_begin(interned[category], name + strlen("made."), args, 2);
        }
    } else if (n % 2) {
        name = "words";
        IN_CATEGORY(category, ETCH_BEGIN, "words", "n", n, "check", check_of(n));
    } else {
        name = "text";
        IN_CATEGORY(category, ETCH_BEGIN, "text", "n", n, "text", text_of(n), "check", check_of(n));
    }
    finish_event(category);
    track->spans[track->depth++] = (struct open_span){n, category, name, depth};
}

static void end_span(struct model *track) {
    const struct open_span *span = &track->spans[--track->depth];
    IN_CATEGORY(span->category, ETCH_END, "ends", span->number, "as", span->name);
}

/* Only for a steady span: the next of one that a session never saw is no event. */
static void begin_next_span(struct model *track) {
    struct open_span *span = &track->spans[track->depth - 1];
    ETCH_ARGS("steady", "ends", span->number, "as", span->name);
    span->number = start_event(STEADY);
    span->name = "next";
    ETCH_NEXT("steady", "next", "n", span->number, "check", check_of(span->number));
    finish_event(STEADY);
}

/* As after a longjmp out of one of the innermost spans. */
static void unwind(struct model *track, uint64_t *random) {
    unsigned depth = track->depth - 1 - (unsigned)random_below(random, track->depth) % 8;
    if (track->spans[depth].depth_before >= 0) {
        etch_unwind(track->spans[depth].depth_before);
        track->depth = depth;
    }
}

static void record_scope(void) {
    int64_t n = start_event(STEADY);
    ETCH_SCOPE("steady", "scope", "n", n, "check", check_of(n));
    finish_event(STEADY);
    ETCH_ARGS("steady", "ends", n, "as", "scope");
}

static void record_instant(enum stress_category category) {
    int64_t n = start_event(category);
    IN_CATEGORY(category, ETCH_INSTANT, "point", "text", text_of(n), "n", n, "check", check_of(n));
    finish_event(category);
}

static void record_async(enum stress_category category) {
    int64_t n = start_event(category);
    IN_CATEGORY(category, ETCH_ASYNC_BEGIN, "async", n, "n", n, "check", check_of(n));
    finish_event(category);
    IN_CATEGORY(category, ETCH_ASYNC_END, "async", n, "ends", n, "as", "async");
}

/* A name that no thread has used, so that the table of names grows while it is being copied. */
static void record_new_name(void) {
    char name[32];
    int64_t n = start_event(STEADY);
    snprintf(name, sizeof name, "new %lld", (long long)n);
    etch_instant(etch_intern("steady", name), NULL, NULL, 0);
    finish_event(STEADY);
}

void worker_on_signal(int signal_number) {
    (void)signal_number;
    record_scope();
    record_instant(STEADY);
}

/* Returns the track that runs now: a fiber, if the one it picks is free. */
static struct model *switch_track(struct model *running, struct model *own, uint64_t *random) {
    struct model *next = &fibers[random_below(random, FIBER_COUNT)];
    if (random_below(random, 3) == 0 || atomic_exchange(&next->is_taken, true)) {
        next = own;
    } else if (next->depth == 0) {
        etch_fiber_destroy(next->fiber);
        next->fiber = etch_fiber_create("fiber");
    }
    etch_fiber_switch(next->fiber);
    atomic_store(&running->is_taken, false);
    return next;
}

static void make_move(struct model *track, uint64_t *random) {
    enum stress_category category = random_below(random, 3) == 0 ? FLICKER : STEADY;
    uint64_t move = random_below(random, 1000);
    if (move < 340 && track->depth < depth_limit) {
        begin_span(track, category, random);
    } else if (move < 640 && track->depth > 0) {
        end_span(track);
    } else if (move < 690 && track->depth > 0) {
        unwind(track, random);
    } else if (move < 750 && track->depth > 0 &&
               track->spans[track->depth - 1].category == STEADY) {
        begin_next_span(track);
    } else if (move < 830) {
        record_scope();
    } else if (move < 900) {
        record_instant(category);
    } else if (move < 950) {
        record_async(category);
    } else if (move < 998) {
        int64_t n = start_event(category);
        IN_CATEGORY(category, ETCH_COUNTER, "counter", n * 7);
        finish_event(category);
    } else if (move < 999) {
        record_new_name();
    } else {
        sched_yield();
    }
}

void worker_run(uint64_t seed, uint64_t moves, bool uses_fibers) {
    struct model own = {0};
    struct model *track = &own;
    for (uint64_t move = 0; move < moves; move++) {
        if (uses_fibers && random_below(&seed, 40) == 0) {
            track = switch_track(track, &own, &seed);
        }
        make_move(track, &seed);
    }
    etch_fiber_switch(NULL);
    atomic_store(&track->is_taken, false);
}
