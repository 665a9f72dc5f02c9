/* Records the collections of the Boehm-Demers-Weiser collector (libgc) through <etch/gc.h>.
 *
 * `etch record --gc` needs none of this. A program that starts its own sessions links with
 * `-letch-boehm -letch -lgc`, in that order, and makes the one call. */
#ifndef ETCH_BOEHM_H
#define ETCH_BOEHM_H

#include <etch/etch.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Call it before or after GC_INIT(), but not from one of the collector's callbacks. A second call
 * does nothing. Returns 0, -ENOENT if no shared libgc is loaded, or -ENOMEM. */
ETCH_API_ int etch_boehm_start(void) ETCH_STUB_(return 0;);

#ifdef __cplusplus
}
#endif

#endif
