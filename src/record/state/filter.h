/* The category filter language, as docs/api.md gives it. Pure functions of their texts. */
#ifndef ETCH_RECORD_STATE_FILTER_H
#define ETCH_RECORD_STATE_FILTER_H

#include "format/glob.h"
#include "record/os/internal.h"

/* For one category, not a group. `tags` is a comma list. */
INTERNAL bool filter_allows(const char *filter, struct slice name, const char *tags);

#endif
