/* An explanation as JSON: the same for `etch explain --json` and for the page. */
#ifndef ETCH_REPORT_EXPLANATION_JSON_H
#define ETCH_REPORT_EXPLANATION_JSON_H

#include "analyze/explain.h"
#include "base/json_writer.h"

/* Writes members of the object that is open. Lists of causes and waits stop at `max_rows`. */
void explanation_write_json(const struct explanation *explanation, const struct trace *trace,
                            size_t max_rows, struct json_writer *json);

#endif
