/* What is known of one address in a program's code. */
#ifndef ETCH_READ_STACKS_SOURCE_PLACE_H
#define ETCH_READ_STACKS_SOURCE_PLACE_H

#include "format/stacks.h"

/* The texts belong to whatever was searched, and any may be NULL. */
struct source_function {
    const char *name; /* as the compiler left it: perhaps mangled */
    const char *file;
    uint32_t line;
};

struct source_place {
    /* The function that holds the address, and then each one that was inlined in the one before. */
    struct source_function functions[STACKS_MOST_DEPTH];
    size_t count;
    uint64_t function_start; /* where the first has no name; 0 if that is unknown too */
};

#endif
