/* The program and the libraries that are loaded now. Each is defined in the trace when it is first
 * seen. The caller holds the sampler's lock. */
#ifndef ETCH_STACKS_UNWIND_MODULES_H
#define ETCH_STACKS_UNWIND_MODULES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct module {
    uint64_t id;
    uintptr_t start;
    uintptr_t end;
    uintptr_t bias;         /* an address in memory, less the same address in the file */
    uintptr_t eh_frame_hdr; /* or 0 */
    bool is_interposer;     /* one of etch's preloaded libraries, which stand before libc */
};

/* Catches up with dlopen() and dlclose(). True if anything changed. */
bool modules_refresh(void);
/* NULL if no module holds the address. */
const struct module *modules_find(uintptr_t address);
/* Reads a module's code or tables through a cache. It fails, and does not fault, if the module has
 * been unloaded. */
bool modules_read(uintptr_t address, void *copy, size_t bytes);

/* The id of the module that stands for all code outside the others. */
uint64_t modules_generated_code_id(void);
/* For a new process, forked or not. */
void modules_start_process(void);

#endif
