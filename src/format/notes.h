/* Notes: what is recorded about a thread, perhaps by another, and is no event of the program's.
 *
 * They lie in chunks of their own, in no order. Each is a RECORD_NOTE whose field is its kind, and
 * whose payload is a struct note and then what the kind says. */
#ifndef ETCH_FORMAT_NOTES_H
#define ETCH_FORMAT_NOTES_H

#include "format/records.h"

enum note_kind {
    NOTE_WAIT = 1,      /* struct wait_note: the thread was seen blocked at this time */
    NOTE_THROTTLED = 2, /* a word: the cgroup was throttled between this time and that */
    NOTE_FIRING = 3,    /* struct firing_note: a span that began at this time set off a trigger */
    NOTE_EXTENSION = 4, /* a word, its length * 256 + its kind; then its bytes */

    /* These are what a reader worked out, and only a converted trace has them. */
    NOTE_STATE = 5,  /* struct wait_note: a thread's state from this time */
    NOTE_LOSS = 6,   /* two words, a fiber and a time: events were lost from this time to that */
    NOTE_SAMPLE = 7, /* struct sample_note */
};

struct note {
    uint64_t ticks;
    uint64_t tid;
};

enum wait_reason {
    WAIT_NONE = 0, /* running */
    WAIT_CPU = 1,
    WAIT_LOCK = 2,
    WAIT_IO = 3,
    WAIT_SLEEP = 4,
    WAIT_BLOCKED = 5,
    WAIT_OFF_CPU = 6,
};

/* Three texts follow, each with its NUL: the call, its file or socket, and the thread's name. */
struct wait_note {
    uint64_t end_ticks_or_cpu_ns;    /* NOTE_STATE: the end; NOTE_WAIT: the thread's CPU clock */
    uint32_t holder_tid;             /* or 0 */
    uint32_t page_faults_or_stay_ms; /* NOTE_WAIT: since this very call was first seen */
    uint16_t reason;
    uint16_t flags;      /* NOTE_STATE: 1 for throttled, 2 for ongoing */
    int32_t call_number; /* for a call that has no text here; or -1 */
};

/* Two texts follow, each with its NUL: the category and the name. A tid of 0 is an async span. */
struct firing_note {
    uint64_t fiber;
    uint64_t end_ticks; /* 0 if it was still open */
    uint64_t limit_ns;
};

struct sample_note {
    uint64_t weight_ns;
    uint32_t frame;
    uint32_t is_off_cpu;
};

enum {
    NOTE_MOST_BYTES = 2304 /* after the struct note */
};

#endif
