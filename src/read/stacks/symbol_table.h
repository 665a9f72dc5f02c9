/* The functions at each sampled address: as the trace defines them, or else as this machine's files
 * do. What had to be looked up is handed to the builder, so that `etch record` can store it. */
#ifndef ETCH_READ_STACKS_SYMBOL_TABLE_H
#define ETCH_READ_STACKS_SYMBOL_TABLE_H

#include "format/stacks.h"
#include "model/build/builder.h"

struct symbol_table;

struct symbol_table *symbol_table_create(struct builder *builder);
/* These take a definition, and fail if it is malformed. */
bool symbol_table_define_module(struct symbol_table *table, const void *bytes, size_t length);
bool symbol_table_define_symbol(struct symbol_table *table, const void *bytes, size_t length);

/* A small number for a module's id, whether or not the trace defines it. */
uint32_t symbol_table_module(struct symbol_table *table, uint64_t id);
/* Fills in one frame or more, outermost first and all but their callers. Returns how many. */
size_t symbol_table_find(struct symbol_table *table, uint32_t module, uint64_t offset,
                         struct stack_frame frames[STACKS_MOST_DEPTH]);
void symbol_table_free(struct symbol_table *table);

#endif
