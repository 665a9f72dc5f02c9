/* The views of Perfetto's standard library that etch has. They need no INCLUDE. */
#ifndef ETCH_ANALYZE_SQL_TABLES_VIEWS_H
#define ETCH_ANALYZE_SQL_TABLES_VIEWS_H

struct sql_view {
    const char *name; /* NULL ends the list */
    const char *select;
};

const struct sql_view *sql_views(void);

#endif
