/* Which frame of a sampled stack is held to account for the sample. */
#ifndef ETCH_ANALYZE_PROFILE_FRAMES_H
#define ETCH_ANALYZE_PROFILE_FRAMES_H

#include "model/types/catalog.h"

/* Inlined code counts for the function that it is in, and a stub or the vDSO for its caller. */
uint32_t frame_that_ran(const struct catalog *catalog, uint32_t innermost);
/* Every wait ends in the standard library, so the function that matters is the one that called it.
 */
uint32_t frame_that_waited(const struct catalog *catalog, uint32_t innermost);

#endif
