/* What the names of V8's and Oilpan's spans mean. */
#ifndef ETCH_GC_V8_NAMES_H
#define ETCH_GC_V8_NAMES_H

#include "format/gc_events.h"
#include "model/table/trace.h"

enum v8_role {
    V8_ROLE_NONE,
    V8_ROLE_PAUSE,        /* MinorGC or MajorGC */
    V8_ROLE_OILPAN_CYCLE, /* the whole pause of a stand-alone Oilpan cycle, until about 2018 */
    V8_ROLE_OILPAN_PAUSE, /* a piece of Oilpan's atomic pause, mostly inside a MajorGC */
    V8_ROLE_MUTATOR,      /* work that only the heap's own thread does */
    V8_ROLE_ANY_THREAD,   /* work on the heap's own thread or on a helper */
    V8_ROLE_JOB_START,    /* no work, but the start of flows to the helpers of a job */
};

enum v8_traits {
    V8_OILPAN = 1 << 0,      /* Oilpan's work, whose epochs are counted apart from V8's */
    V8_STANDALONE = 1 << 1,  /* of an Oilpan that collects apart from V8 */
    V8_DETAILED = 1 << 2,    /* of a category that also shows the helpers and the phases */
    V8_NAMES_EPOCH = 1 << 3, /* its epoch is that of the cycle whose pause it is in */
};

struct v8_name {
    const char *pattern; /* a glob */
    enum v8_role role;
    enum gc_work work;
    unsigned traits; /* enum v8_traits */
};

/* Never NULL: any other name has V8_ROLE_NONE. */
const struct v8_name *v8_name_find(const char *name);
/* GC_FORCED and GC_CONSERVATIVE, as far as the span that opens an Oilpan cycle tells them. */
unsigned oilpan_cycle_flags(const struct trace *trace, uint32_t span);

#endif
