/* Gives each span of a trace its place in OpenTelemetry's model: an id, a trace and a parent. */
#ifndef ETCH_WRITE_OTLP_LINEAGE_H
#define ETCH_WRITE_OTLP_LINEAGE_H

#include "model/table/trace.h"

struct trace_id {
    uint64_t high;
    uint64_t low;
};

struct span_lineage {
    struct trace_id trace_id;
    uint64_t parent_id;  /* or 0 */
    uint32_t parent;     /* the row that parent_id stands for, or NONE if it is not in this trace */
    uint32_t first_link; /* to it, in trace.links; or NONE */
    /* An instant can be an event of the span around it. A span's events form a list. */
    bool is_event;
    uint32_t first_event;
    uint32_t next_event;
};

struct lineage {
    struct span_lineage *spans; /* by row */
    uint32_t *next_link;        /* by link: the next to the same span, or NONE */
    uint64_t seed;
};

struct lineage lineage_create(const struct trace *trace, int64_t unix_offset_ns);
uint64_t lineage_span_id(const struct lineage *lineage, uint32_t row);
void lineage_free(struct lineage *lineage);

#endif
