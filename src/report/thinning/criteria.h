/* Decides, as each span ends, whether the page may need it one by one. */
#ifndef ETCH_REPORT_THINNING_CRITERIA_H
#define ETCH_REPORT_THINNING_CRITERIA_H

#include "report/totals/duration_scale.h"
#include "report/totals/totals.h"

enum worth {
    WORTH_MERGING,
    WORTH_KEEPING,
    WORTH_KEEPING_WHOLE, /* with the spans inside it */
};

/* Admits each duration that is among the longest `count` so far. */
struct longest_filter {
    size_t count;
    struct duration_scale scale;
    size_t admitted_count;
    int64_t border_ns;
};

struct criteria {
    const struct totals *totals;
    struct time_ranges whole_ranges; /* whatever overlaps them is kept */
    struct time_cursor cursor;
    struct longest_filter longest;
    struct longest_filter slow;
    struct longest_filter slowest;
    VECTOR(uint8_t) name_owners;
};

struct criteria criteria_create(const struct totals *totals, struct time_ranges whole_ranges);
enum worth criteria_judge(struct criteria *criteria, const struct span *span);
void criteria_free(struct criteria *criteria);

#endif
