/* Samples the stacks of a program's threads, on and off the CPU, into every session.
 *
 * `etch record --stacks` needs none of this. A program that starts its own sessions links with
 * `-letch-stacks -letch`, and either makes the one call or is run with ETCH_STACKS=1. */
#ifndef ETCH_STACKS_H
#define ETCH_STACKS_H

#include <etch/etch.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Call it before or after etch_start(). A second call does nothing. Returns 0, -ENOENT if libunwind
 * is not installed, -ENOTSUP if the library was loaded by dlopen() or after libc, or -ENOMEM. */
ETCH_API_ int etch_stacks_start(void) ETCH_STUB_(return 0;);

#ifdef __cplusplus
}
#endif

#endif
