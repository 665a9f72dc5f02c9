#include "cli/profile/sampling.h"

#include "cli/session/adapters.h"
#include "cli/session/append.h"
#include "format/stacks.h"
#include "read/load.h"
#include "write/etch/definitions.h"

#include <stdlib.h>
#include <string.h>

/* Takes what the reader had to look up. */
struct symbol_sink {
    struct sink sink;
    struct arena bytes;
    VECTOR(struct extension_definition) definitions;
};

bool sampling_is_wanted(const struct invocation *invocation) {
    return invocation_has(invocation, "stacks") || invocation_has(invocation, "auto");
}

static bool preload(const char *option, const char *library, struct error *error) {
    return adapter_preload(library) ||
           error_set(error,
                     "--%s: %s is not installed; it is built on x86-64 and AArch64 with glibc, "
                     "where libunwind's headers are (Debian: libunwind-dev)",
                     option, library);
}

bool sampling_switch_on(struct invocation *invocation) {
    if (!sampling_is_wanted(invocation)) {
        return true;
    }
    bool is_auto = invocation_has(invocation, "auto");
    setenv("ETCH_STACKS", "1", 1);
    return (!is_auto || preload("auto", "libetch-auto.so", &invocation->error)) &&
           preload(is_auto ? "auto" : "stacks", "libetch-stacks.so", &invocation->error);
}

static void keep_symbol(struct sink *sink, const void *definition, size_t length) {
    struct symbol_sink *symbols = (struct symbol_sink *)sink;
    const char *copy = arena_copy_text(&symbols->bytes, definition, length);
    VECTOR_PUSH(&symbols->definitions, (struct extension_definition){STACKS_SYMBOL, copy, length});
}

static void write_symbols(struct output *output, void *context) {
    const struct symbol_sink *symbols = context;
    definitions_write(output, symbols->definitions.items, symbols->definitions.count);
}

/* Whoever reads the trace will get its other warnings. */
static bool look_up_symbols(const char *trace_path, struct symbol_sink *symbols,
                            struct warnings *warnings, struct error *error) {
    struct catalog catalog = {0};
    struct selection everything = {0};
    struct warnings all = {0};
    struct load load = {&trace_path, 1, &everything, &catalog, &symbols->sink, .warnings = &all};
    bool is_loaded = load_files(&load, error);
    for (size_t i = 0; i < all.list.count; i++) {
        if (strcmp(all.list.items[i].kind, "no_symbols") == 0) {
            warnings_note(warnings, "no_symbols", "%s", all.list.items[i].message);
        }
    }
    warnings_free(&all);
    catalog_free(&catalog);
    return is_loaded;
}

void sampling_add_symbols(struct invocation *invocation, const char *trace_path) {
    if (!sampling_is_wanted(invocation)) {
        return;
    }
    struct symbol_sink symbols = {.sink.symbol = keep_symbol};
    struct error error;
    if (!look_up_symbols(trace_path, &symbols, &invocation->warnings, &error) ||
        (symbols.definitions.count > 0 &&
         !trace_append(trace_path, write_symbols, &symbols, &error))) {
        warnings_note(
            &invocation->warnings, "symbols_not_stored",
            "%s; the trace's functions will have names only where the program's files are",
            error.message);
    }
    VECTOR_FREE(&symbols.definitions);
    arena_free(&symbols.bytes);
}
