/* Says what the trace cannot tell, if that bears on much of the extra time. */
#ifndef ETCH_CLI_EXPLAIN_UNKNOWNS_H
#define ETCH_CLI_EXPLAIN_UNKNOWNS_H

#include "analyze/explain/result/explanation.h"

void print_what_is_unknown(const struct explanation *explanation, const struct trace *trace);

#endif
