/* cmocka, with the headers that must come before it, and seeded random numbers. */
#ifndef ETCH_TESTS_TESTING_H
#define ETCH_TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(void **unused_state __attribute__((unused)))

/* A number below `bound`, from a state that starts as any seed. */
static inline uint64_t random_below(uint64_t *state, uint64_t bound) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    uint64_t mixed = (*state ^ *state >> 32) * 0x9e3779b97f4a7c15U;
    return (mixed ^ mixed >> 29) % bound;
}

#endif
