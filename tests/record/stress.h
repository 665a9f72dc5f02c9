/* The stress test's writers, and the ledger by which its script knows what they did.
 *
 * The ledger is a shared file, so it outlives the kill. An event is counted as started before its
 * call and as finished after, so a trace must account for a number between the two. All counters
 * are relaxed: they must not give ThreadSanitizer an order that the library lacks. */
#ifndef ETCH_TESTS_STRESS_H
#define ETCH_TESTS_STRESS_H

#include "scenario.h"

#include <stdatomic.h>

/* The main session always listens to the first category. The second goes on and off. */
enum stress_category {
    STEADY,
    FLICKER
};

struct ledger {
    _Atomic uint64_t started[2];
    _Atomic uint64_t finished[2];
    _Atomic uint64_t main_session_hears_flicker;
};

/* Maps the new file "ledger.PID". */
void ledger_open(void);
extern struct ledger *ledger;

/* A number below `limit`. */
uint64_t random_below(uint64_t *state, uint64_t limit);

/* `most_depth` is how deep spans may nest on any track. */
void workers_prepare(unsigned most_depth);
/* Makes this many random moves as a traced thread. */
void worker_run(uint64_t seed, uint64_t moves, bool uses_fibers);
void worker_on_signal(int signal_number);

#endif
