/* Why something failed, in words for the user: the file, the place, the cause and the way out.
 * A function that can fail returns false or NULL and fills one of these. */
#ifndef ETCH_BASE_ERROR_H
#define ETCH_BASE_ERROR_H

#include <stdbool.h>

struct error {
    char message[1024];
};

/* Returns false, so that a caller can `return error_set(...)`. */
__attribute__((format(printf, 2, 3))) bool error_set(struct error *error, const char *format, ...);

#endif
