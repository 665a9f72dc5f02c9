/* The stacks of a file's samples, as a tree. Symbols may come at the very end of the file, so a
 * node gets its frames in the catalog only then. Start with `catalog` set, and the rest zero. */
#ifndef ETCH_READ_PERFETTO_SYSTEM_CALLSTACKS_H
#define ETCH_READ_PERFETTO_SYSTEM_CALLSTACKS_H

#include "read/context/sample_set.h"
#include "read/perfetto/state/sequence.h"

struct call_node {
    struct stack_frame frame; /* its caller is an earlier node, or NONE */
    uint64_t address;         /* within the module */
};

/* The functions at one address, the innermost first: more than one where calls were inlined. */
struct symbol {
    uint32_t first_line;
    uint32_t line_count;
};

struct callstacks {
    struct catalog *catalog;
    VECTOR(struct call_node) nodes;
    struct map node_index;
    VECTOR(struct symbol) symbols;
    struct map symbol_index; /* by module and address */
    VECTOR(struct stack_frame) symbol_lines;
    struct numbers iids;
    struct numbers path_iids;
    struct text scratch;
};

/* These return the innermost node, or NONE for a stack that is empty or not defined. */
uint32_t callstacks_interned(struct callstacks *callstacks, struct sequence *sequence,
                             uint64_t iid);
uint32_t callstacks_inline(struct callstacks *callstacks, struct wire stack);

/* A ModuleSymbols message. Fails at damage. */
bool callstacks_read_symbols(struct callstacks *callstacks, struct wire symbols);
/* Returns each node's frame in the catalog, for the caller to free. */
uint32_t *callstacks_make_frames(struct callstacks *callstacks, struct sample_set *set);
void callstacks_free(struct callstacks *callstacks);

#endif
