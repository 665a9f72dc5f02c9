/* Reads the three kinds of packet that hold stack samples. They wait until the end of the file,
 * when clocks, threads and symbols are all known. Start with `callstacks.catalog` set. */
#ifndef ETCH_READ_PERFETTO_SYSTEM_SAMPLES_H
#define ETCH_READ_PERFETTO_SYSTEM_SAMPLES_H

#include "read/perfetto/system/callstacks.h"
#include "read/perfetto/system/tasks.h"

struct waiting_sample {
    struct clock_time time;
    int64_t pid; /* or UNKNOWN */
    int64_t tid;
    int64_t weight_ns; /* as struct sample_set takes it */
    uint32_t node;
    bool is_off_cpu;
};

struct samples {
    struct callstacks callstacks;
    VECTOR(struct waiting_sample) waiting;
    struct numbers iids;
    struct numbers deltas_us;
};

enum sample_result {
    SAMPLE_READ,
    SAMPLE_DAMAGED,
    SAMPLE_INCOMPLETE,  /* it lacks its thread or its stack */
    SAMPLE_NOT_OF_TIME, /* it counts something else, such as page faults */
    SAMPLE_TELLS_OF_LOSS,
};

enum sample_result samples_read_perf(struct samples *samples, struct sequence *sequence,
                                     struct wire sample, struct clock_time time);
enum sample_result samples_read_generic(struct samples *samples, struct sequence *sequence,
                                        struct wire sample, struct clock_time time);
/* Chromium's: many samples of the sequence's own thread. */
enum sample_result samples_read_streaming(struct samples *samples, struct sequence *sequence,
                                          const struct tracks *tracks, struct wire packet);
void samples_hand_on(struct samples *samples, struct tasks *tasks, struct clocks *clocks,
                     struct builder *builder);
void samples_free(struct samples *samples);

#endif
