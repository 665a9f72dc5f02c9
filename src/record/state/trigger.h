/* A session's triggers: a span that lasts too long asks for a snapshot. Writers and the housekeeper
 * decide here which spans do, and control/trigger_snapshot.c writes it. */
#ifndef ETCH_RECORD_STATE_TRIGGER_H
#define ETCH_RECORD_STATE_TRIGGER_H

#include "format/settings.h"
#include "record/state/watch_table.h"

enum {
    HANG_NS = SECOND_NS
};

struct triggers {
    /* Set before the session is published. */
    struct trigger list[MOST_TRIGGERS];
    size_t count;
    uint64_t least_ticks; /* UINT64_MAX if there are none */
    uint64_t hang_ticks;  /* a span that is still open this long past its limit fires too */

    struct watch_table open_spans;
    /* Of the next snapshot. Anyone adds to these, and the housekeeper takes them. */
    uint64_t fired_count;
    uint64_t fired_ns; /* the longest */
    /* The housekeeper sets these: until then, only a span that is clearly worse fires. */
    int64_t quiet_until_ns;
    uint64_t worst_ns;

    /* Under the control lock. */
    int64_t due_ns;      /* when the snapshot that is pending will be written; or 0 */
    uint64_t due_serial; /* or when the writers get here, before the span is overwritten */
    int64_t pause_ns;
};

/* Once the clock is prepared, and again in a forked child. */
INTERNAL void triggers_arm(struct triggers *triggers);
/* The number, from 1, of the strictest trigger that watches this name; or 0. */
INTERNAL unsigned triggers_match(const struct triggers *triggers, const struct etch_name *name,
                                 const char *sub);
/* For a span that is past its limit. Returns how many have fired for the next snapshot, this one
 * included; or 0 if it comes too soon after the last. */
INTERNAL uint64_t triggers_fire(struct triggers *triggers, uint64_t duration_ns);

#endif
