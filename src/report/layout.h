/* Lays the spans out for the timeline: tracks in groups, and a group's spans in lanes.
 * The spans of a lane never overlap, and a child's lane is below its parent's. */
#ifndef ETCH_REPORT_LAYOUT_H
#define ETCH_REPORT_LAYOUT_H

#include "report/page.h"

/* The lane of a span that is nested too deep, or has too many beside it, to be drawn. */
#define LANE_HIDDEN UINT16_MAX

struct layout_group {
    enum track_kind kind;
    process_id process;
    string_id title;       /* of the page */
    track_id track;        /* NONE if it has several */
    VECTOR(uint32_t) rows; /* in order of start, parents first */
    size_t lane_count;
};

struct layout {
    VECTOR(struct layout_group) groups;
    uint16_t *lanes; /* for each row of the trace */
    size_t hidden_count;
};

/* `details` has an enum detail for each row: those that matter more may go deeper. */
struct layout layout_create(struct page *page, const uint8_t *details);
void layout_free(struct layout *layout);

/* Where a span is drawn to. One that was open when the trace ended reaches its process's end; of
 * any other incomplete span, only the start is known. */
int64_t layout_end_ns(const struct trace *trace, uint32_t row);

#endif
