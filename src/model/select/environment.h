/* What every stage of the builder works with. The stages keep their own state apart from it. */
#ifndef ETCH_MODEL_SELECT_ENVIRONMENT_H
#define ETCH_MODEL_SELECT_ENVIRONMENT_H

#include "base/warnings.h"
#include "model/select/selector.h"
#include "model/types/sink.h"

struct environment {
    struct catalog *catalog;
    struct sink *sink;
    struct warnings *warnings;
    struct selector selector;
};

/* The input that was begun last. */
static inline const char *environment_source_name(const struct environment *environment) {
    const struct catalog *catalog = environment->catalog;
    return catalog->sources.count > 0 ? catalog_text(catalog, VECTOR_LAST(&catalog->sources)->name)
                                      : "";
}

#endif
