/* The rate is measured over ever more time, from a baseline to the newest anchor. If the counter
 * jumps, as it may when a virtual machine is restored, the baseline starts again. */
#include "record/clock.h"

#include "record/system.h"

#include <time.h>

#define RATE_OF_NS ((uint64_t)1 << 32)

enum {
    /* An anchor is good to some 30 ns, so this gives the rate to 0.02% before the first event. */
    FIRST_MEASUREMENT_NS = 300000,
    REMEASUREMENT_NS = 100000000,
    ANCHOR_ATTEMPTS = 8,
    JUMP_SLACK_NS = 50000,
};

static struct {
    bool is_prepared;
    bool avoids_counter;
    enum file_clock kind;
    uint64_t rate;

    bool is_measuring; /* a try-lock over the fields below */
    struct calibration baseline;
    struct calibration latest;
    int64_t least_span_ns; /* a shorter measurement than this is no better than the rate we have */
} clock_state;

static int64_t read_clock_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

int64_t clock_monotonic_ns(void) {
    return read_clock_ns(CLOCK_MONOTONIC);
}

int64_t clock_wall_offset_ns(void) {
    return read_clock_ns(CLOCK_REALTIME) - clock_monotonic_ns();
}

int64_t clock_thread_cpu_ns(void) {
    return read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

enum file_clock clock_kind(void) {
    return clock_state.kind;
}

uint64_t clock_ticks(void) {
    return clock_state.kind == FILE_CLOCK_MONOTONIC ? (uint64_t)clock_monotonic_ns()
                                                    : ticks_whole(cpu_read_counter());
}

uint64_t clock_ticks_in(uint64_t ns) {
    double ticks = (double)ns * (double)RATE_OF_NS / (double)LOAD_RELAXED(&clock_state.rate);
    return ticks < (double)INT64_MAX ? (uint64_t)ticks : INT64_MAX;
}

/* Of several tries, the one whose two reads of the counter lie closest was not interrupted. */
static struct calibration take_anchor(void) {
    struct calibration best = {0};
    uint64_t narrowest = UINT64_MAX;
    for (int i = 0; i < ANCHOR_ATTEMPTS; i++) {
        uint64_t before = clock_ticks();
        int64_t ns = clock_monotonic_ns();
        uint64_t width = clock_ticks() - before;
        if (width <= narrowest) {
            narrowest = width;
            best = (struct calibration){.anchor_ticks = before + width / 2, .anchor_ns = ns};
        }
    }
    return best;
}

static void measure_rate(struct calibration anchor) {
    int64_t span_ns = anchor.anchor_ns - clock_state.baseline.anchor_ns;
    int64_t span_ticks = (int64_t)(anchor.anchor_ticks - clock_state.baseline.anchor_ticks);
    if (span_ns >= clock_state.least_span_ns && span_ticks > 0) {
        double rate = (double)span_ns / (double)span_ticks * (double)RATE_OF_NS;
        STORE_RELAXED(&clock_state.rate, (uint64_t)rate);
    }
    clock_state.latest = anchor;
}

static bool has_jumped(struct calibration anchor) {
    double ticks = (double)(int64_t)(anchor.anchor_ticks - clock_state.latest.anchor_ticks);
    double expected_ns = ticks * (double)LOAD_RELAXED(&clock_state.rate) / (double)RATE_OF_NS;
    double passed_ns = (double)(anchor.anchor_ns - clock_state.latest.anchor_ns);
    return __builtin_fabs(expected_ns - passed_ns) > passed_ns / 100 + JUMP_SLACK_NS;
}

struct calibration clock_calibrate(void) {
    if (clock_state.kind == FILE_CLOCK_MONOTONIC) {
        return (struct calibration){.rate = RATE_OF_NS};
    }
    bool measures = !EXCHANGE(&clock_state.is_measuring, true);
    struct calibration anchor = take_anchor();
    if (measures) {
        if (has_jumped(anchor)) {
            clock_state.baseline = anchor;
            clock_state.least_span_ns = REMEASUREMENT_NS;
        }
        measure_rate(anchor);
        STORE(&clock_state.is_measuring, false);
    }
    anchor.rate = LOAD_RELAXED(&clock_state.rate);
    return anchor;
}

void clock_prepare(void) {
    if (clock_state.is_prepared) {
        return;
    }
    clock_state.is_prepared = true;
    if (!clock_state.avoids_counter && system_trusts_clock_source(CPU_CLOCK_SOURCE)) {
        clock_state.kind = CPU_CLOCK;
        clock_state.baseline = take_anchor();
        while (clock_monotonic_ns() - clock_state.baseline.anchor_ns < FIRST_MEASUREMENT_NS) {
        }
        measure_rate(take_anchor());
    }
    if (clock_state.rate == 0) {
        clock_state.kind = FILE_CLOCK_MONOTONIC;
        clock_state.rate = RATE_OF_NS;
    }
}

void clock_avoid_counter(void) {
    clock_state.avoids_counter = true;
}

void clock_reset_after_fork(void) {
    clock_state.is_measuring = false;
}
