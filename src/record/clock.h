/* The clock that records are stamped with, and how its ticks become CLOCK_MONOTONIC. */
#ifndef ETCH_RECORD_CLOCK_H
#define ETCH_RECORD_CLOCK_H

#include "record/cpu.h"
#include "record/internal.h"

/* Chooses the clock and measures its rate, the first time. Under the control lock. */
INTERNAL void clock_prepare(void);
/* Before clock_prepare(): do not use the processor's counter. */
INTERNAL void clock_avoid_counter(void);
INTERNAL void clock_reset_after_fork(void);

/* The rest is for any thread, once a session has started. */
INTERNAL enum file_clock clock_kind(void);
INTERNAL uint64_t clock_ticks(void);
INTERNAL uint64_t clock_ticks_in(uint64_t ns);
/* A fresh anchor and the best rate so far, without its number and check. */
INTERNAL struct calibration clock_calibrate(void);

INTERNAL int64_t clock_monotonic_ns(void);
INTERNAL int64_t clock_wall_offset_ns(void);
INTERNAL int64_t clock_thread_cpu_ns(void);

#endif
