/* The rate is measured over ever more time, from a baseline to the newest anchor. */
#include "record/os/clock.h"

#include "format/files/process.h"

#include <time.h>

#define RATE_OF_NS ((uint64_t)1 << 32)

enum {
    /* An anchor is good to some 30 ns, so this gives the rate to 0.02% before the first event. */
    FIRST_MEASUREMENT_NS = 300000,
    ANCHOR_ATTEMPTS = 8,
    /* A time daemon may slew the system's clock by a twelfth, and that is no jump. */
    JUMP_SLACK_NS = MILLISECOND_NS,
    JUMP_SLACK_SHARE = 10,
};

/* A moment on both clocks. */
struct anchor {
    uint64_t ticks;
    int64_t ns;
};

static struct {
    bool is_prepared;
    bool avoids_counter;
    enum file_clock kind;
    uint64_t rate;
    uint64_t offset_ticks;

    bool is_measuring; /* a try-lock over writing the fields below, whose ticks have the offset */
    struct anchor baseline;
    struct anchor latest[2]; /* written in turn, so that a reader finds a whole one */
    unsigned latest_index;
} clock_state;

static int64_t read_clock_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * SECOND_NS + now.tv_nsec;
}

OUT_OF_LINE int64_t clock_monotonic_ns(void) {
    return read_clock_ns(CLOCK_MONOTONIC);
}

RARE int64_t clock_wall_offset_ns(void) {
    return read_clock_ns(CLOCK_REALTIME) - clock_monotonic_ns();
}

OUT_OF_LINE int64_t clock_thread_cpu_ns(void) {
    return read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

enum file_clock clock_kind(void) {
    return clock_state.kind;
}

inline uint64_t clock_ticks(void) {
    return LIKELY(LOAD_RELAXED(&clock_state.kind) != FILE_CLOCK_MONOTONIC)
               ? cpu_read_counter()
               : (uint64_t)clock_monotonic_ns();
}

uint64_t clock_offset_ticks(void) {
    return LOAD(&clock_state.offset_ticks);
}

RARE uint64_t clock_file_ticks(void) {
    clock_notice_jump();
    return clock_ticks() + clock_offset_ticks();
}

OUT_OF_LINE uint64_t clock_ticks_in(uint64_t ns) {
    double ticks = (double)ns * (double)RATE_OF_NS / (double)LOAD_RELAXED(&clock_state.rate);
    return ticks < (double)INT64_MAX ? (uint64_t)(int64_t)ticks : INT64_MAX;
}

uint64_t clock_ns_in(uint64_t ticks) {
    return (uint64_t)((__uint128_t)ticks * LOAD_RELAXED(&clock_state.rate) >> 32);
}

/* Of several tries, the one whose two reads of the counter lie closest was not interrupted. */
static RARE struct anchor take_anchor(uint64_t offset_ticks) {
    struct anchor best = {0};
    uint64_t narrowest = UINT64_MAX;
    for (int i = 0; i < ANCHOR_ATTEMPTS; i++) {
        uint64_t before = clock_ticks();
        int64_t ns = clock_monotonic_ns();
        uint64_t width = clock_ticks() - before;
        if (width <= narrowest) {
            narrowest = width;
            best = (struct anchor){before + width / 2 + offset_ticks, ns};
        }
    }
    return best;
}

/* How far the counter has run ahead of the system's clock since the latest anchor, if too far. */
static int64_t jump_ticks(struct anchor now) {
    const struct anchor *latest = &clock_state.latest[LOAD(&clock_state.latest_index)];
    int64_t passed_ns = now.ns - LOAD_RELAXED(&latest->ns);
    uint64_t expected = clock_ticks_in(passed_ns > 0 ? (uint64_t)passed_ns : 0);
    uint64_t ahead = now.ticks - LOAD_RELAXED(&latest->ticks) - expected;
    uint64_t slack = expected / JUMP_SLACK_SHARE + clock_ticks_in(JUMP_SLACK_NS);
    return ahead + slack > 2 * slack ? (int64_t)ahead : 0;
}

RARE void clock_notice_jump(void) {
    uint64_t offset = clock_offset_ticks();
    if (clock_state.kind != FILE_CLOCK_MONOTONIC &&
        jump_ticks((struct anchor){clock_ticks() + offset, clock_monotonic_ns()}) != 0) {
        /* It may only have been preempted between the two reads. If threads race, the first wins.
         */
        uint64_t jump = (uint64_t)jump_ticks(take_anchor(offset));
        COMPARE_SWAP(&clock_state.offset_ticks, &offset, offset - jump);
    }
}

static void measure_rate(struct anchor anchor) {
    int64_t span_ns = anchor.ns - clock_state.baseline.ns;
    int64_t span_ticks = (int64_t)(anchor.ticks - clock_state.baseline.ticks);
    if (span_ns > 0 && span_ticks > 0) {
        double rate = (double)span_ns / (double)span_ticks * (double)RATE_OF_NS;
        STORE_RELAXED(&clock_state.rate, (uint64_t)(int64_t)rate);
    }
    unsigned index = !clock_state.latest_index;
    STORE_RELAXED(&clock_state.latest[index].ticks, anchor.ticks);
    STORE_RELAXED(&clock_state.latest[index].ns, anchor.ns);
    STORE(&clock_state.latest_index, index);
}

RARE struct calibration clock_calibrate(void) {
    if (clock_state.kind == FILE_CLOCK_MONOTONIC) {
        return (struct calibration){.rate = RATE_OF_NS};
    }
    struct anchor anchor;
    do {
        clock_notice_jump();
        anchor = take_anchor(clock_offset_ticks());
    } while (jump_ticks(anchor) != 0);
    if (!EXCHANGE(&clock_state.is_measuring, true)) {
        measure_rate(anchor);
        STORE(&clock_state.is_measuring, false);
    }
    return (struct calibration){anchor.ticks, anchor.ns, .rate = LOAD_RELAXED(&clock_state.rate)};
}

/* The kernel leaves a source that it has found unstable. */
static bool kernel_uses_counter(void) {
    char source[32];
    read_small_file("/sys/devices/system/clocksource/clocksource0/current_clocksource", source,
                    sizeof source);
    return strcmp(source, CPU_CLOCK_SOURCE "\n") == 0;
}

RARE void clock_prepare(void) {
    if (clock_state.is_prepared) {
        return;
    }
    clock_state.is_prepared = true;
    if (!clock_state.avoids_counter && kernel_uses_counter()) {
        STORE(&clock_state.kind, CPU_CLOCK);
        clock_state.baseline = take_anchor(0);
        while (clock_monotonic_ns() - clock_state.baseline.ns < FIRST_MEASUREMENT_NS) {
        }
        measure_rate(take_anchor(0));
    }
    if (clock_state.rate == 0) {
        STORE(&clock_state.kind, FILE_CLOCK_MONOTONIC);
        clock_state.rate = RATE_OF_NS;
    }
}

void clock_avoid_counter(void) {
    clock_state.avoids_counter = true;
}

void clock_reset_after_fork(void) {
    clock_state.is_measuring = false;
}
