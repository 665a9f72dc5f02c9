/* What follows from a catalog once its trace has been read. */
#ifndef ETCH_MODEL_TYPES_CATALOG_QUERIES_H
#define ETCH_MODEL_TYPES_CATALOG_QUERIES_H

#include "model/types/catalog.h"
#include "model/types/time_ranges.h"

/* All the sources as one: the worst state, and the sums of the losses. */
struct source catalog_combined_source(const struct catalog *catalog);

/* UNKNOWN if the trace does not tell. */
int64_t catalog_unix_start_ns(const struct catalog *catalog);

/* The present if a process is alive, and otherwise the last sign of life of any. */
int64_t catalog_last_alive_ns(const struct catalog *catalog);
/* The same for the track's own process. */
int64_t track_last_alive_ns(const struct catalog *catalog, track_id track);
/* Did recording of the track's process end before the process did? */
bool track_stopped_early(const struct catalog *catalog, track_id track);

/* The part of a window that the trace covers: from its first event, or from where a ring
 * has overwritten nothing, to catalog_last_alive_ns(). It may have no length. */
struct extent catalog_held_window(const struct catalog *catalog, struct time_range wanted);
/* The part of an extent that lies in the selected window, if there is one. */
struct extent catalog_within_window(const struct catalog *catalog, struct extent extent);

/* Maps (category, name) to its index in the catalog's locations. A span does not say which site
 * began it, so a name that is begun in several places is left out. */
struct map catalog_index_locations(const struct catalog *catalog);
/* NULL if that index has no place for the span. */
const struct span_location *catalog_find_location(const struct catalog *catalog,
                                                  const struct map *index, string_id category,
                                                  string_id name);

#endif
