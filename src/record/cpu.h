/* All that depends on the processor: reading its counter. */
#ifndef ETCH_RECORD_CPU_H
#define ETCH_RECORD_CPU_H

#include "format/layout.h"

/* In halves, as records hold them and as x86 gives them. */
struct ticks {
    uint32_t low;
    uint32_t high;
};

#if defined(__x86_64__)

#define CPU_CLOCK FILE_CLOCK_TSC
#define CPU_CLOCK_SOURCE "tsc" /* as the kernel names it */

static inline struct ticks cpu_read_counter(void) {
    uint32_t low;
    uint64_t high;
    __asm__ volatile("rdtsc" : "=a"(low), "=d"(high));
    if (high > UINT32_MAX) {
        __builtin_unreachable(); /* so that widening it again takes no instruction */
    }
    return (struct ticks){low, (uint32_t)high};
}

#elif defined(__aarch64__)

#define CPU_CLOCK FILE_CLOCK_ARM_COUNTER
#define CPU_CLOCK_SOURCE "arch_sys_counter"

static inline struct ticks cpu_read_counter(void) {
    uint64_t value;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(value));
    return (struct ticks){(uint32_t)value, (uint32_t)(value >> 32)};
}

#else

#define CPU_CLOCK FILE_CLOCK_MONOTONIC
#define CPU_CLOCK_SOURCE "none"

static inline struct ticks cpu_read_counter(void) {
    __builtin_trap(); /* the clock is never the counter here */
}

#endif

static inline struct ticks ticks_in_halves(uint64_t ticks) {
    return (struct ticks){(uint32_t)ticks, (uint32_t)(ticks >> 32)};
}

static inline uint64_t ticks_whole(struct ticks ticks) {
    return (uint64_t)ticks.high << 32 | ticks.low;
}

#endif
