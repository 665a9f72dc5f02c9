#include "cli/session/settings.h"

#include "format/settings.h"

static bool read_filter(struct invocation *invocation, const char *option, const char **filter) {
    *filter = invocation_value(invocation, option);
    return !*filter || filter_is_valid(*filter) ||
           error_set(&invocation->error, "--%s %s: a term has nothing after its - or tag:", option,
                     *filter);
}

static bool read_ring(struct invocation *invocation, uint64_t *bytes) {
    if (!invocation_bytes(invocation, "ring", bytes)) {
        return false;
    }
    return !invocation_has(invocation, "ring") || *bytes >= LEAST_RING_BYTES ||
           error_set(&invocation->error, "--ring %s: a ring needs at least 256K",
                     invocation_value(invocation, "ring"));
}

static bool read_trigger(struct invocation *invocation, const char **trigger) {
    struct trigger list[MOST_TRIGGERS];
    size_t count;
    *trigger = invocation_value(invocation, "trigger");
    return triggers_parse(*trigger, list, &count) ||
           error_set(&invocation->error,
                     "--trigger %s: it must be a span's name and a time, such as request:50ms, or "
                     "up to %d of those with commas",
                     *trigger, MOST_TRIGGERS);
}

static bool read_min_duration(struct invocation *invocation, const char **text) {
    uint64_t ns;
    *text = invocation_value(invocation, "min-duration");
    return !*text || quantity_parse_duration(*text, strlen(*text), &ns) ||
           error_set(&invocation->error, "--min-duration %s: it must be a time such as 50us or 1ms",
                     *text);
}

bool session_settings_read(struct invocation *invocation, struct session_settings *settings) {
    const char *path = invocation_value(invocation, "output");
    *settings = (struct session_settings){.path = path ? path : "trace.etch"};
    if (!*settings->path || strcmp(settings->path, "-") == 0) {
        return error_set(&invocation->error, "-o needs a file, since a trace is recorded in place");
    }
    return read_filter(invocation, "categories", &settings->categories) &&
           read_filter(invocation, "cpu-time", &settings->cpu_time) &&
           read_ring(invocation, &settings->ring_bytes) &&
           read_trigger(invocation, &settings->trigger) &&
           read_min_duration(invocation, &settings->min_duration);
}
