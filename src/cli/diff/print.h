/* Shows a decided diff: for a terminal, for a pull request, or as JSON. */
#ifndef ETCH_CLI_DIFF_PRINT_H
#define ETCH_CLI_DIFF_PRINT_H

#include "analyze/diff/regressions.h"
#include "base/json_writer.h"

struct diff_view {
    const struct diff *diff;
    const struct rules *rules;
    const struct regressions *regressions;
    const char *outcome; /* the gate's, as a sentence; NULL with no gate */
    bool shows_all;
};

void diff_print_text(const struct diff_view *view);
void diff_print_markdown(const struct diff_view *view);
/* Writes members of the object that is open. */
void diff_write_json(const struct diff_view *view, struct json_writer *json);

#endif
