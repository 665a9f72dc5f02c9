/* Lays the spans out for the timeline: tracks in groups, and a group's spans in lanes.
 * The spans of a lane never overlap, and a child's lane is below its parent's. */
#ifndef ETCH_REPORT_TIMELINE_LAYOUT_H
#define ETCH_REPORT_TIMELINE_LAYOUT_H

#include "report/page.h"

/* The lane of a span that is nested too deep, or has too many beside it, to be drawn. */
#define LANE_HIDDEN UINT16_MAX

struct layout_group {
    enum track_kind kind;
    process_id process;
    string_id title;              /* of the page */
    track_id track;               /* NONE if it has several */
    struct span_rows rows;        /* in order of start, parents first */
    VECTOR(uint32_t) joined_rows; /* holds them, if it has several tracks */
    VECTOR(uint32_t) blocks;      /* of the thinning, in order of start */
    size_t lane_count;
};

struct layout {
    VECTOR(struct layout_group) groups;
    uint16_t *lanes;       /* for each row of the trace */
    uint16_t *block_lanes; /* for each block */
    size_t hidden_count;
};

/* `details` has an enum detail for each row: those that matter more may go deeper. */
struct layout layout_create(struct page *page, const uint8_t *details);
void layout_free(struct layout *layout);

/* A place in a group's rows and blocks. A zeroed one is before the first. */
struct layout_cursor {
    size_t row_count;
    size_t block_count;
    uint32_t row;   /* the one that was reached, or NONE if that is a block */
    uint32_t block; /* likewise */
};

/* Goes through both in order of time. Returns false after the last. */
bool layout_next(const struct page *page, const struct layout_group *group,
                 struct layout_cursor *cursor);

#endif
