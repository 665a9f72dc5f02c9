/* An explanation as JSON: the same for `etch explain --json` and for the report. Both functions
 * write members of the object that is open. */
#ifndef ETCH_ANALYZE_EXPLAIN_RESULT_EXPLANATION_JSON_H
#define ETCH_ANALYZE_EXPLAIN_RESULT_EXPLANATION_JSON_H

#include "analyze/explain/result/explanation.h"
#include "base/json_writer.h"

/* Lists of causes and waits stop at `max_rows`. */
void explanation_write_json(const struct explanation *explanation, const struct trace *trace,
                            size_t max_rows, struct json_writer *json);
/* All but the cause's example, which needs its trace. */
void cause_write_json(const struct cause *cause, struct json_writer *json);

#endif
