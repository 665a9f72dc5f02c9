/* The three questions that explain.c asks of the spans that it has sorted into slow and typical. */
#ifndef ETCH_ANALYZE_EXPLAIN_PARTS_H
#define ETCH_ANALYZE_EXPLAIN_PARTS_H

#include "analyze/explain.h"
#include "analyze/interruptions.h"

enum role {
    ROLE_NONE,
    ROLE_TYPICAL,
    ROLE_SLOW,
    ROLE_COUNT,
};

struct subjects {
    const struct trace *trace;
    string_id name;
    uint8_t *roles; /* an enum role for each row of the trace */
    VECTOR(uint32_t) rows[ROLE_COUNT];
};

void explain_causes(const struct subjects *subjects, struct interruptions *interruptions,
                    struct explanation *explanation);
void explain_waits(const struct subjects *subjects, struct explanation *explanation);
void explain_values(const struct subjects *subjects, struct explanation *explanation);

#endif
