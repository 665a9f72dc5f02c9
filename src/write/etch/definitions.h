/* A stream that holds only what an extension defines, such as the symbols of sampled stacks. Added
 * to the end of a trace, it holds for all of that trace's streams. */
#ifndef ETCH_WRITE_ETCH_DEFINITIONS_H
#define ETCH_WRITE_ETCH_DEFINITIONS_H

#include "base/output.h"

struct extension_definition {
    unsigned kind;
    const void *bytes;
    size_t length; /* at most ETCH_EXTENSION_DEFINITION_BYTES */
};

void definitions_write(struct output *output, const struct extension_definition *items,
                       size_t count);

#endif
