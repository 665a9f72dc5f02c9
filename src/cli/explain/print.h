/* An explanation, for people. */
#ifndef ETCH_CLI_EXPLAIN_PRINT_H
#define ETCH_CLI_EXPLAIN_PRINT_H

#include "analyze/explain.h"

void print_explanation(const struct explanation *explanation, const struct slow_choice *choice,
                       const struct trace *trace, size_t max_rows);
void print_tails(const struct explanations *tails, const struct slow_choice *choice);

#endif
