/* All that depends on the processor: reading its counter. */
#ifndef ETCH_RECORD_OS_CPU_H
#define ETCH_RECORD_OS_CPU_H

#include "format/layout.h"

#if defined(__x86_64__)

#define CPU_CLOCK FILE_CLOCK_TSC
#define CPU_CLOCK_SOURCE "tsc" /* as the kernel names it */

static inline uint64_t cpu_read_counter(void) {
    return __builtin_ia32_rdtsc();
}

#elif defined(__aarch64__)

#define CPU_CLOCK FILE_CLOCK_ARM_COUNTER
#define CPU_CLOCK_SOURCE "arch_sys_counter"

static inline uint64_t cpu_read_counter(void) {
    uint64_t value;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(value));
    return value;
}

#else

#define CPU_CLOCK FILE_CLOCK_MONOTONIC
#define CPU_CLOCK_SOURCE "none"

static inline uint64_t cpu_read_counter(void) {
    __builtin_trap(); /* the clock is never the counter here */
}

#endif

#endif
