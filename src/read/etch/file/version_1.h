/* The records of format version 1, as docs/file-format.md describes them. */
#ifndef ETCH_READ_ETCH_VERSION_1_H
#define ETCH_READ_ETCH_VERSION_1_H

#include <stdint.h>

/* Writes a chunk's records in the present layout, in up to three times their bytes, and returns the
 * end. One that makes no sense becomes one that makes none either, and is the last. */
uint8_t *version_1_rewrite(const uint8_t *next, const uint8_t *end, void *out,
                           uint64_t *first_ticks);

#endif
