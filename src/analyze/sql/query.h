/* Runs SQL over a trace. A query is any number of statements; its result is the last one's. */
#ifndef ETCH_ANALYZE_SQL_QUERY_H
#define ETCH_ANALYZE_SQL_QUERY_H

#include "analyze/sql/demand.h"
#include "base/error.h"

struct sql_failure {
    struct error error;
    size_t offset;  /* in the query */
    bool is_placed; /* the offset is that of the fault, not only of its statement */
};

struct sql_result_column {
    const char *name;
    enum sql_type type; /* as in the first row, or else as declared; SQL_NULL if neither tells */
};

/* The first member of a receiver's own struct. What it is given lasts only during the call. */
struct sql_receiver {
    void (*begin)(struct sql_receiver *receiver, const struct sql_result_column *columns,
                  size_t count);
    void (*row)(struct sql_receiver *receiver, const struct sql_value *cells, size_t count);
};

/* Finds what can be known before a trace is read: mistakes in the first statement, and what the
 * query needs of the trace. */
bool sql_check(const char *query, struct sql_demand *demand, struct sql_failure *failure);

/* `selection` is what the trace was read under. A failure may come after some rows. */
bool sql_run(const char *query, const struct trace *trace, const struct selection *selection,
             struct sql_receiver *receiver, struct warnings *warnings, struct sql_failure *failure);

#endif
