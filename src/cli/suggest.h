/* Finds what someone meant by a mistyped word: offer every candidate, then look at `best`. */
#ifndef ETCH_CLI_SUGGEST_H
#define ETCH_CLI_SUGGEST_H

#include <stddef.h>

/* Start with `{.typed = word}`. */
struct suggestion {
    const char *typed;
    const char *best; /* NULL if nothing was close */
    size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *candidate);

#endif
