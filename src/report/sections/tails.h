/* The names with the worst tails, explained for the page. */
#ifndef ETCH_REPORT_SECTIONS_TAILS_H
#define ETCH_REPORT_SECTIONS_TAILS_H

#include "analyze/explain.h"

enum {
    TAIL_MAX_COUNT = 8,
    TAIL_MAX_CAUSES = 7, /* that the page shows */
};

/* What the page's explainer is to be created with. */
extern const struct selection tail_subjects;

/* No folder of the author's is left in the result. */
struct explanations tails_explain(struct explainer *explainer);

#endif
