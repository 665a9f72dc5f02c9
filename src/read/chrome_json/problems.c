/* The words for each problem: what was found, and what was done about it. */
#include "read/chrome_json/problems.h"

#include <inttypes.h>

static const struct {
    const char *kind;
    const char *message;
} problems[PROBLEM_COUNT] = {
    [JSON_FLAW_NOT_FINITE] = {"not_finite", "JSON has no NaN or infinity; read as null"},
    [JSON_FLAW_UNICODE] = {"bad_utf8", "text that is not valid Unicode; read as U+FFFD"},
    [JSON_FLAW_ESCAPE] =
        {"bad_escape",
         "a backslash or control character is not escaped; the string is read as written"},
    [JSON_FLAW_COMMA] = {"bad_comma", "a comma is missing or extra; passed over"},
    [PROBLEM_CUT] = {"cut",
                     "the file ends in the middle of an event or value; all before it was read"},
    [PROBLEM_DAMAGED] = {"damaged",
                         "not valid JSON (an unescaped quote?); skipped to the next whole event"},
    [PROBLEM_TEXT_BEFORE] = {"text_before",
                             "the trace starts here; the other output before it was passed over"},
    [PROBLEM_DECIMAL_COMMA] = {"decimal_comma", "a number has a decimal comma; read as a point"},
    [PROBLEM_NO_PHASE] = {"no_phase", "an event has no \"ph\"; skipped"},
    [PROBLEM_UNKNOWN_PHASE] = {"unknown_phase",
                               "an event has a phase that etch does not read; skipped"},
    [PROBLEM_NO_TIME] = {"no_time", "an event has no number for \"ts\"; skipped"},
    [PROBLEM_BAD_DURATION] = {"bad_duration",
                              "\"dur\" is negative or no number; the span counts as incomplete"},
    [PROBLEM_BAD_COUNTER] = {"bad_counter", "a counter's value is no number; skipped"},
    [PROBLEM_SKIPPED_SECTION] =
        {"skipped_section", "etch does not read \"samples\" or \"systemTraceEvents\"; skipped"},
};

void problem_report(struct warnings *warnings, const char *file, enum problem problem,
                    uint64_t offset) {
    warnings_note(warnings, problems[problem].kind, "%s: byte %" PRIu64 ": %s", file, offset,
                  problems[problem].message);
}
