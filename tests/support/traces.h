/* Makes traces for tests. */
#ifndef ETCH_TESTS_TRACES_H
#define ETCH_TESTS_TRACES_H

#include "base/warnings.h"
#include "model/table/trace.h"

/* Reads bytes of any format, and fails the test if they are refused. `warnings` may be NULL. */
struct trace *trace_from_bytes(const void *bytes, size_t length, struct warnings *warnings);
struct trace *trace_from_text(const char *text, struct warnings *warnings);

/* The first span with this name. Fails the test if there is none. */
uint32_t span_named(const struct trace *trace, const char *name);
/* How often a kind of warning occurred. */
uint64_t warnings_of_kind(const struct warnings *warnings, const char *kind);

#endif
