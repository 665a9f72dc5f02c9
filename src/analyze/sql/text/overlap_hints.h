/* Lets a table see a condition on the end of its rows, such as `b.ts + b.dur > a.ts`.
 *
 * SQLite shows a virtual table only conditions on bare columns, so a join on overlap would be
 * quadratic. It does show calls of functions that the table overloads, even through views. So such
 * a condition gets two calls beside it, which are always true:
 *
 *     (b.ts + b.dur > a.ts AND etch_hint_0(b.ts, a.ts) AND etch_hint_1(b.dur, 0))
 *
 * A table that is shown both of a pair, on its own ts and dur, knows that only rows which last
 * until a.ts are wanted. Anywhere else the calls change nothing. */
#ifndef ETCH_ANALYZE_SQL_TEXT_OVERLAP_HINTS_H
#define ETCH_ANALYZE_SQL_TEXT_OVERLAP_HINTS_H

#include "base/text.h"

#include <stdbool.h>

#define SQL_HINT_PREFIX "etch_hint_"

enum {
    SQL_HINT_COUNT = 64 /* even numbers go with ts, and each next one with its dur */
};

/* Appends the statement from `start` to `end` with its hints. False if it needs none. */
bool sql_add_overlap_hints(const char *start, const char *end, struct text *hinted);

#endif
