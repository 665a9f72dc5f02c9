/* Blocks of memory that are mapped scratch files, so that the kernel can write them out and take
 * their pages back. Each has a file of its own, with no name. Safe to call from any thread. */
#ifndef ETCH_BASE_SCRATCH_H
#define ETCH_BASE_SCRATCH_H

#include "base/error.h"

#include <stddef.h>

/* A zeroed block, or NULL. */
void *scratch_allocate(size_t bytes, struct error *error);
/* Like realloc: NULL leaves the block as it was. */
void *scratch_resize(void *block, size_t bytes, struct error *error);
void scratch_free(void *block);
/* The size of a scratch block, and 0 for any other pointer. */
size_t scratch_bytes(const void *block);

#endif
