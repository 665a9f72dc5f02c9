/* What can be wrong in a Chrome JSON file without ending the read. Each is a kind of warning. */
#ifndef ETCH_READ_CHROME_JSON_PROBLEMS_H
#define ETCH_READ_CHROME_JSON_PROBLEMS_H

#include "base/json_scanner.h"
#include "base/warnings.h"

enum problem {
    /* Each enum json_flaw is a problem too. */
    PROBLEM_CUT = JSON_FLAW_COUNT,
    PROBLEM_DAMAGED,
    PROBLEM_TEXT_BEFORE,
    PROBLEM_DECIMAL_COMMA,
    PROBLEM_NO_PHASE,
    PROBLEM_UNKNOWN_PHASE,
    PROBLEM_NO_TIME,
    PROBLEM_BAD_DURATION,
    PROBLEM_BAD_COUNTER,
    PROBLEM_SKIPPED_SECTION,
    PROBLEM_COUNT
};

void problem_report(struct warnings *warnings, const char *file, enum problem problem,
                    uint64_t offset);

#endif
