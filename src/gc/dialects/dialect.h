/* One runtime's way of telling of its collections. The list of them is in build/build.c. */
#ifndef ETCH_GC_DIALECTS_DIALECT_H
#define ETCH_GC_DIALECTS_DIALECT_H

#include "gc/draft.h"

struct gc_dialect {
    bool (*uses_name)(const char *name);
    void (*recognise)(struct gc_draft *draft);
};

extern const struct gc_dialect gc_vocabulary_dialect;
extern const struct gc_dialect gc_v8_dialect;

#endif
