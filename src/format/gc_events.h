/* The gc.* vocabulary: how collections are told in ordinary events, so that they survive every
 * conversion. The collector API and the log readers write it; docs/gc-metrics.md describes it.
 *
 * Every event names its collector and cycle and repeats its flags, so each one makes sense when
 * those before it have been overwritten or left out. */
#ifndef ETCH_FORMAT_GC_EVENTS_H
#define ETCH_FORMAT_GC_EVENTS_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define GC_CATEGORY "gc"

#define GC_EVENT_PREFIX "gc."
#define GC_EVENT_CYCLE "gc.cycle"     /* an async span; an instant if only its end is known */
#define GC_EVENT_PAUSE "gc.pause"     /* a thread span; an instant if only its length is known */
#define GC_EVENT_PHASE "gc.phase"     /* likewise; a dot and the phase's label follow */
#define GC_EVENT_AMOUNTS "gc.amounts" /* an instant that adds amounts, or gives the heap's size */

#define GC_KEY_COLLECTOR "collector"
#define GC_KEY_INSTANCE "instance" /* tells apart a process's collectors of one name */
#define GC_KEY_CYCLE "cycle"
#define GC_KEY_FLAGS "flags"
#define GC_KEY_KIND "kind"
#define GC_KEY_CAUSE "cause"
#define GC_KEY_WORK "work"
#define GC_KEY_LABEL "label"
#define GC_KEY_DURATION "duration_ns"
#define GC_KEY_CPU "cpu_ns"
/* Of a phase that is an instant: it ran in pieces, somewhere in this long a time before that. */
#define GC_KEY_WINDOW "window_ns"
/* Of such a phase, if several threads shared it: how much fell on one of them. */
#define GC_KEY_PER_THREAD "per_thread_ns"
/* Of a phase that is an instant: it is the sum of this many. */
#define GC_KEY_COUNT "count"
#define GC_KEY_HEAP_BEFORE "heap_before_bytes"
#define GC_KEY_HEAP_AFTER "heap_after_bytes"
/* Spans on a thread must nest, and pauses and phases need not. So one may be cut where an outer one
 * ends, and resumed at once. The two pieces hold the same number under these keys. */
#define GC_KEY_CUT "cut"
#define GC_KEY_RESUMES "resumes"

/* The first four have the values of their namesakes in <etch/gc.h>. */
enum gc_flags {
    GC_FORCED = 1 << 0,
    GC_CONSERVATIVE = 1 << 1,
    GC_CLEAR_SOFT_REFS = 1 << 2,
    GC_THREAD_LOCAL = 1 << 3,
    GC_CONCURRENT = 1 << 4, /* a phase on a thread that is no mutator */

    GC_SAMPLED = 1 << 5,   /* the source shows only some collections */
    GC_UNTIMED = 1 << 6,   /* the source has no clock: times give only the order */
    GC_PARTIAL = 1 << 7,   /* the source shows only some kinds of work, and no helper threads */
    GC_NO_PAUSES = 1 << 8, /* the source leaves out the pauses */
    GC_NO_PID = 1 << 9,    /* the source does not name the process */

    GC_INCREMENTAL = 1 << 10, /* a phase with no place in time that is known to be in no pause */
    GC_STOPS_WORLD = 1 << 11, /* a phase beside a pause, in which the mutators are stopped too */
};

enum {
    /* These describe the source, and so hold for the whole collector. */
    GC_SOURCE_FLAGS = GC_SAMPLED | GC_UNTIMED | GC_PARTIAL | GC_NO_PAUSES | GC_NO_PID,
    GC_FLAG_COUNT = 12,
    GC_FLAGS_TEXT_BYTES = 160,
};

/* In the order of their namesakes in <etch/gc.h>. */
enum gc_work {
    GC_WORK_MARK,
    GC_WORK_LAZY_SWEEP,
    GC_WORK_COMPLETE_SWEEP,
    GC_WORK_COMPACT,
    GC_WORK_COALESCE,
    GC_WORK_OTHER,
    GC_WORK_SAFEPOINT,
    GC_WORK_STALL,
    GC_WORK_COUNT,
    GC_WORK_REPORTED = GC_WORK_SAFEPOINT, /* those before it have totals of their own */
};

/* Likewise. */
enum gc_amount {
    GC_FREED_BYTES,
    GC_FREED_OBJECTS,
    GC_FREED_LARGE_BYTES,
    GC_FREED_LARGE_OBJECTS,
    GC_REVOKED_BYTES,
    GC_SCANNED_BYTES,
    GC_PROMOTED_BYTES,
    GC_AMOUNT_COUNT,
};

static inline const char *gc_flag_name(unsigned bit) {
    static const char *const names[GC_FLAG_COUNT] = {
        "forced",  "conservative", "clear_soft_refs", "thread_local", "concurrent",  "sampled",
        "untimed", "partial",      "no_pauses",       "no_pid",       "incremental", "stops_world",
    };
    return names[bit];
}

static inline const char *gc_work_name(enum gc_work work) {
    static const char *const names[GC_WORK_COUNT] = {
        "mark",     "lazy_sweep", "complete_sweep", "compact",
        "coalesce", "other",      "safepoint",      "stall",
    };
    return names[work];
}

/* Also the amount's key in events and results. */
static inline const char *gc_amount_name(enum gc_amount amount) {
    static const char *const names[GC_AMOUNT_COUNT] = {
        "freed_bytes",   "freed_objects", "freed_large_bytes", "freed_large_objects",
        "revoked_bytes", "scanned_bytes", "promoted_bytes",
    };
    return names[amount];
}

/* Writes flags as events hold them, "forced,conservative", and returns `text`. */
static inline const char *gc_flags_text(unsigned flags, char text[GC_FLAGS_TEXT_BYTES]) {
    size_t used = 0;
    for (unsigned bit = 0; bit < GC_FLAG_COUNT; bit++) {
        if (flags & 1U << bit) {
            if (used) {
                text[used++] = ',';
            }
            size_t length = strlen(gc_flag_name(bit));
            memcpy(text + used, gc_flag_name(bit), length);
            used += length;
        }
    }
    text[used] = '\0';
    return text;
}

/* Words that are not known are passed over, so that later writers may add some. */
static inline unsigned gc_flags_parse(const char *text) {
    unsigned flags = 0;
    while (*text) {
        size_t length = strcspn(text, ", ");
        for (unsigned bit = 0; bit < GC_FLAG_COUNT; bit++) {
            const char *name = gc_flag_name(bit);
            if (strlen(name) == length && memcmp(name, text, length) == 0) {
                flags |= 1U << bit;
            }
        }
        text += length + (text[length] != '\0');
    }
    return flags;
}

/* The id of a cycle's async span. It need only differ among cycles that overlap. */
static inline uint64_t gc_cycle_async_id(uint64_t instance, uint64_t cycle) {
    return (instance ^ instance >> 32) << 32 ^ cycle;
}

/* ART's figure. The extra millisecond keeps a very short cycle from dividing by zero. */
static inline int64_t gc_throughput_bytes_per_s(int64_t freed_bytes, int64_t duration_ns) {
    if (freed_bytes < 0) {
        return 0;
    }
    int64_t ms = duration_ns / 1000000 + 1;
    if (freed_bytes / ms >= INT64_MAX / 1000) {
        return INT64_MAX;
    }
    return freed_bytes / ms * 1000 + freed_bytes % ms * 1000 / ms;
}

#endif
