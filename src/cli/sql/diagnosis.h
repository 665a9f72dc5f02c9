/* Words a query's failure for a person: where it is, the line itself, and what may have been meant.
 */
#ifndef ETCH_CLI_SQL_DIAGNOSIS_H
#define ETCH_CLI_SQL_DIAGNOSIS_H

#include "analyze/sql/query.h"

/* `origin` is the query's file, or another word for it. */
void sql_describe_failure(const struct sql_failure *failure, const char *query, const char *origin,
                          struct error *error);

#endif
