/* All that a trace holds besides its spans, filed under the thread or fiber that will record it. */
#ifndef ETCH_WRITE_ETCH_AGENDA_H
#define ETCH_WRITE_ETCH_AGENDA_H

#include "format/records.h"
#include "model/table/trace.h"

/* `index` is in the trace's async spans, samples, objects or snapshots, as the kind says. */
struct point {
    int64_t time_ns;
    track_id track;
    uint32_t index;
    enum record_kind kind;
};

struct link_mark {
    int64_t time_ns;
    uint64_t id;
    uint32_t row;
    enum record_kind kind;
};

struct agenda {
    VECTOR(struct point) points;    /* by track, then time */
    size_t *first_point;            /* by track, and one more */
    size_t *first_run;              /* likewise, in the trace's fiber runs */
    VECTOR(struct link_mark) links; /* by row, then time */
};

/* Links are numbered from `first_link_id`, which should be random, as they may cross files. */
void agenda_build(struct agenda *agenda, const struct trace *trace, uint64_t first_link_id);
void agenda_free(struct agenda *agenda);
/* The place of the first mark of this row, or of a later row. */
size_t agenda_first_link(const struct agenda *agenda, uint32_t row);

#endif
