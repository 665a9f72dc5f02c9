/* Prints a query's result as a table, CSV or JSON. The last two are printed as the rows come. */
#ifndef ETCH_CLI_SQL_PRINTER_H
#define ETCH_CLI_SQL_PRINTER_H

#include "analyze/sql/query.h"
#include "cli/invocation.h"

enum sql_style {
    SQL_AS_TABLE,
    SQL_AS_CSV,
    SQL_AS_JSON,
};

struct sql_printer {
    struct sql_receiver receiver;
    struct invocation *invocation;
    struct table *table;
    struct json_writer *json;
    struct text line;
};

struct sql_printer sql_printer_start(struct invocation *invocation, enum sql_style style);
/* Prints what is left, and frees the printer's memory. */
void sql_printer_finish(struct sql_printer *printer);

#endif
