/* Reads the spans and counters that programs print into ftrace's buffer, as Android's do: lines
 * such as "B|4107|draw". A thread's lines are spread over the CPUs' bundles, so they wait until the
 * end of the file. Start with `strings` set, and the rest zero. */
#ifndef ETCH_READ_PERFETTO_SYSTEM_ATRACE_H
#define ETCH_READ_PERFETTO_SYSTEM_ATRACE_H

#include "model/build/builder.h"
#include "read/perfetto/system/gaps.h"
#include "read/perfetto/system/tasks.h"

struct atrace_event {
    struct clock_time time;
    int64_t number; /* a counter's value, or an async span's cookie */
    int32_t pid;
    int32_t tid;
    string_id name;
    string_id scope; /* of the cookie */
    char letter;
};

struct atrace {
    struct string_pool *strings;
    VECTOR(struct atrace_event) events;
};

/* Fails if the text is no line of atrace's. */
bool atrace_read_line(struct atrace *atrace, struct tasks *tasks, int32_t tid,
                      struct clock_time time, struct wire text);
void atrace_hand_on(struct atrace *atrace, struct tasks *tasks, struct clocks *clocks,
                    const struct gaps *gaps, struct builder *builder);
void atrace_free(struct atrace *atrace);

#endif
