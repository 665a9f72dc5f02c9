/* The tables of an explanation. Each prints an empty line and then itself, if it has any rows. */
#ifndef ETCH_CLI_EXPLAIN_TABLES_H
#define ETCH_CLI_EXPLAIN_TABLES_H

#include "analyze/explain/result/explanation.h"

void print_cause_table(const struct explanation *explanation, size_t max_rows);
void print_wait_table(const struct explanation *explanation, size_t max_rows);
void print_value_table(const struct explanation *explanation, const struct trace *trace);
void print_meanwhile_table(const struct explanation *explanation);
void print_worst_table(const struct explanation *explanation, const struct trace *trace);

#endif
