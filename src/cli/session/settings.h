/* The options that record and attach share, checked before anything is started. */
#ifndef ETCH_CLI_SESSION_SETTINGS_H
#define ETCH_CLI_SESSION_SETTINGS_H

#include "cli/invocation.h"

#define SESSION_OPTIONS                                                                          \
    {"output", 'o', "FILE", "the trace to write (default: trace.etch)"},                         \
        {"categories", 0, "FILTER", "what to record, such as 'gc,io*,-io.poll' (default: all)"}, \
        {"ring", 0, "SIZE", "keep only the newest SIZE of events, such as 64M"}, {               \
        "cpu-time", 0, "FILTER", "categories whose spans also get thread CPU time"               \
    }

/* NULL or 0 for what was not given. */
struct session_settings {
    const char *path;
    const char *categories;
    const char *cpu_time;
    const char *trigger;
    const char *min_duration;
    uint64_t ring_bytes;
};

bool session_settings_read(struct invocation *invocation, struct session_settings *settings);

#endif
