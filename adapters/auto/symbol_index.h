/* The symbols of the loaded modules, read from their files, since dladdr() knows only those that
 * are exported. It takes no lock of its own: threads that race each make an index. */
#ifndef ETCH_AUTO_SYMBOL_INDEX_H
#define ETCH_AUTO_SYMBOL_INDEX_H

#include <stdint.h>

struct module_address {
    const char *path;  /* empty for the program itself */
    const void *start; /* an address in the module that is the same for all of it; or NULL */
    uintptr_t offset;  /* the address as the module's file has it */
    uintptr_t offset_in_segment;
    uintptr_t segment_bytes;
};

struct module_address module_address_of(const void *address);
/* The name of the function that starts exactly there, or NULL. */
const char *symbol_index_find(struct module_address address);
void symbol_index_forget_unloaded(void);

#endif
