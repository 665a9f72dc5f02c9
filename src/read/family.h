/* The .etch files that belong together. Each process of a recording writes a file of its own, and
 * so does each trigger; all of them lie in one folder, and their headers have one family id. */
#ifndef ETCH_READ_FAMILY_H
#define ETCH_READ_FAMILY_H

#include "read/load.h"

/* While `etch record` runs, its output is empty or holds an earlier run, and if it is killed an
 * empty one stays so. If `path` is such a file, adds those of the program's processes, and returns
 * true. */
bool family_add_unjoined(struct path_list *list, const char *path);
/* Is `path` such a file, or one that waits for a program's first event? */
bool family_is_placeholder(const char *path);
/* If `path` is a live trace, adds those of its process's descendants. */
void family_add_descendants(struct path_list *list, const char *path);
/* Is `path` a STEM.SOMETHING.etch that belongs with the STEM.etch beside it, as a forked worker's
 * trace or a snapshot does? Then it appends the path of that one to `head`. */
bool family_find_head(const char *path, struct text *head);

#endif
