/* The clock that records are stamped with, and how its ticks become CLOCK_MONOTONIC.
 *
 * The processor's counter may run on, or start again, while the machine is suspended. What goes in
 * a file is therefore the counter plus an offset, which takes up each such jump. */
#ifndef ETCH_RECORD_OS_CLOCK_H
#define ETCH_RECORD_OS_CLOCK_H

#include "record/os/cpu.h"
#include "record/os/internal.h"

/* Chooses the clock and measures its rate, the first time. Under the control lock. */
INTERNAL void clock_prepare(void);
/* Before clock_prepare(): do not use the processor's counter. */
INTERNAL void clock_avoid_counter(void);
INTERNAL void clock_reset_after_fork(void);

/* The rest is for any thread, once a session has started. */
INTERNAL enum file_clock clock_kind(void);
INTERNAL uint64_t clock_ticks(void);
INTERNAL uint64_t clock_offset_ticks(void);
/* Looks whether the counter has jumped, and if so changes the offset. */
INTERNAL void clock_notice_jump(void);
/* The present, as files have it. */
INTERNAL uint64_t clock_file_ticks(void);
INTERNAL uint64_t clock_ticks_in(uint64_t ns);
INTERNAL uint64_t clock_ns_in(uint64_t ticks);
/* A fresh anchor and the best rate so far, without its number and check. */
INTERNAL struct calibration clock_calibrate(void);

INTERNAL int64_t clock_monotonic_ns(void);
INTERNAL int64_t clock_wall_offset_ns(void);
INTERNAL int64_t clock_thread_cpu_ns(void);

#endif
