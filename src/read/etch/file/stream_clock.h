/* Turns a stream's ticks into the trace's times. */
#ifndef ETCH_READ_ETCH_STREAM_CLOCK_H
#define ETCH_READ_ETCH_STREAM_CLOCK_H

#include "format/layout.h"
#include "model/types/event.h"

/* Far enough inside TIME_LIMIT_NS that a shift cannot pass it. */
#define STREAM_LIMIT_NS (TIME_LIMIT_NS / 4)

struct stream_clock {
    struct calibration calibration;
    int64_t offset_ns; /* lines it up with the first stream, if that is of another boot */
};

__extension__ typedef __int128 wide_ns;

static inline int64_t stream_limit_ns(wide_ns ns) {
    if (ns > STREAM_LIMIT_NS || ns < -STREAM_LIMIT_NS) {
        return ns < 0 ? -STREAM_LIMIT_NS : STREAM_LIMIT_NS;
    }
    return (int64_t)ns;
}

static inline int64_t stream_clock_ns(const struct stream_clock *clock, uint64_t ticks) {
    const struct calibration *calibration = &clock->calibration;
    wide_ns ns = (int64_t)(ticks - calibration->anchor_ticks);
    ns = ns * (int64_t)calibration->rate >> 32;
    return stream_limit_ns(ns + calibration->anchor_ns + clock->offset_ns);
}

/* A time base, from which later times need only 64 bits. */
struct time_base {
    uint64_t ticks;
    int64_t ns;
    uint32_t fraction; /* what was rounded off, in 2^32ths */
};

static inline struct time_base stream_clock_base(const struct stream_clock *clock, uint64_t ticks) {
    const struct calibration *calibration = &clock->calibration;
    return (struct time_base){ticks, stream_clock_ns(clock, ticks),
                              (uint32_t)((ticks - calibration->anchor_ticks) * calibration->rate)};
}

/* The same as stream_clock_ns() of the whole ticks. */
static inline int64_t time_base_ns(const struct time_base *base, uint64_t rate, uint64_t ticks) {
    return base->ns +
           (int64_t)(ticks * (rate >> 32) + ((ticks * (uint32_t)rate + base->fraction) >> 32));
}

#endif
