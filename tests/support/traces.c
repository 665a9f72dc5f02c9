#include "support/traces.h"

#include "read/load.h"
#include "support/testing.h"

#include <string.h>

struct trace *trace_from_bytes(const void *bytes, size_t length, struct warnings *warnings) {
    struct warnings ignored = {0};
    struct trace *trace = trace_create();
    struct load load = {
        .selection = &(struct selection){.has_from = false},
        .catalog = &trace->catalog,
        .sink = &trace->sink,
        .warnings = warnings ? warnings : &ignored,
    };
    struct error error;
    if (!load_memory(&load, bytes, length, &error)) {
        fail_msg("%s", error.message);
    }
    warnings_free(&ignored);
    return trace;
}

struct trace *trace_from_text(const char *text, struct warnings *warnings) {
    return trace_from_bytes(text, strlen(text), warnings);
}

uint32_t span_named(const struct trace *trace, const char *name) {
    string_id id = string_find(&trace->catalog.strings, name);
    for (uint32_t span = 0; span < trace->spans.count; span++) {
        if (trace->spans.name[span] == id) {
            return span;
        }
    }
    fail_msg("no span is named %s", name);
    return 0;
}

uint64_t warnings_of_kind(const struct warnings *warnings, const char *kind) {
    uint64_t count = 0;
    for (size_t i = 0; i < warnings->list.count; i++) {
        if (strcmp(warnings->list.items[i].kind, kind) == 0) {
            count += warnings->list.items[i].count;
        }
    }
    return count;
}
