#include "cli/large_trace.h"

#include "cli/memory_limit.h"

enum {
    BYTES_OF_LIMIT_A_ROW =
        256 /* so the spans that are kept before any is deferred take a quarter */
};

bool large_trace_read(void *context, struct sink *sink) {
    const struct large_trace *large = context;
    struct catalog *catalog = &large->trace->catalog;
    if (!invocation_load(large->invocation, large->paths, large->path_count, catalog, sink)) {
        return false;
    }
    if (large->adjust) {
        large->adjust(catalog, &large->invocation->selection);
    }
    return true;
}

void large_trace_defer(struct large_trace *large) {
    for (size_t i = 0; i < large->path_count; i++) {
        if (input_file_is_pipe(&(struct input_file){.path = large->paths[i]})) {
            return;
        }
    }
    large->invocation->rereads = true;
    large->invocation->has_loaded = false;
    large->rules.least_rows = memory_limit_bytes() / BYTES_OF_LIMIT_A_ROW;
    deferral_create(large->trace, large->rules, large_trace_read, large);
}

bool large_trace_finish(struct large_trace *large, bool succeeded) {
    struct invocation *invocation = large->invocation;
    if (large->trace->deferral && !deferral_free(large->trace->deferral) && succeeded) {
        succeeded = error_set(&invocation->error, "%s: it changed while it was being read",
                              large->path_count == 1 ? large->paths[0] : "an input");
    }
    trace_free(large->trace);
    invocation->rereads = false;
    reader_cache_free(&invocation->reader_cache);
    return succeeded;
}
