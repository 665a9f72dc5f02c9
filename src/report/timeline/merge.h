/* What the timeline draws: lanes of items, few enough for a page. An item is one span, pause,
 * fiber run or thread state, or a block of neighbours that were merged. */
#ifndef ETCH_REPORT_TIMELINE_MERGE_H
#define ETCH_REPORT_TIMELINE_MERGE_H

#include "report/page.h"

struct timeline_item {
    int64_t start_ns;
    int64_t end_ns;
    int64_t busy_ns;    /* the sum of its members' durations */
    int64_t longest_ns; /* of its members; the name is that one's */
    /* The span's row, or the index of the pause, run or state; of its longest member. */
    uint32_t source;
    uint32_t count;
    bool is_thinned; /* the source is the index of one of the thinning's blocks */
    bool takes_more;
};

enum lane_content {
    LANE_SPANS,
    LANE_PAUSES,
    LANE_FIBER_RUNS,
    LANE_STATES,
};

struct timeline_lane {
    enum lane_content content;
    VECTOR(struct timeline_item) items; /* in order, and not overlapping */
};

struct timeline_group {
    const char *kind; /* "gc", "thread", "fiber" or "async" */
    process_id process;
    string_id title; /* of the page */
    track_id track;  /* the group's only track; the only one that its pauses stop; or NONE */
    size_t member_count;
    VECTOR(struct timeline_lane) lanes;
};

struct timeline {
    VECTOR(struct timeline_group) groups;
    uint8_t *details; /* an enum detail for each row of the trace */
    size_t hidden_count;
};

struct timeline timeline_create(struct page *page);
void timeline_free(struct timeline *timeline);

#endif
