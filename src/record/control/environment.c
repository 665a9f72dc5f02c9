#include "record/control/environment.h"

#include "format/quantity.h"
#include "record/control/attach.h"
#include "record/control/sessions.h"
#include "record/event/usage.h"
#include "record/os/clock.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* NULL if it is unset or empty, or may not be trusted. */
static const char *variable(const char *name) {
#ifdef ETCH_NO_ENV
    (void)name;
    return NULL;
#else
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
#endif
}

static bool complain(const char *name, const char *problem) {
    const char *value = variable(name);
    value = value ? value : "";
    dprintf(STDERR_FILENO, "etch: %s=%.*s: %s\n", name, (int)strcspn(value, "\r\n"), value,
            problem);
    return false;
}

/* Sets `*is_second` if the variable is the second word. Unset counts as the first. */
static bool read_choice(const char *name, const char *first, const char *second, bool *is_second) {
    const char *value = variable(name);
    *is_second = value && strcmp(value, second) == 0;
    if (!value || *is_second || strcmp(value, first) == 0) {
        return true;
    }
    char problem[96];
    snprintf(problem, sizeof problem, "it must be %s or %s; not tracing", first, second);
    return complain(name, problem);
}

static bool read_filter(const char *name, const char **filter) {
    *filter = variable(name);
    return !*filter || filter_is_valid(*filter) ||
           complain(name, "a term has nothing after its - or tag:; not tracing");
}

static bool read_max_bytes(etch_options *options) {
    const char *name = "ETCH_MAX_BYTES";
    const char *value = variable(name);
    if (!value) {
        return true;
    }
    if (!quantity_parse_bytes(value, strlen(value), &options->max_bytes)) {
        return complain(name, "it must be a size such as 512K, 64M or 4G; not tracing");
    }
    if (options->mode == ETCH_RING) {
        return options->max_bytes >= LEAST_RING_BYTES ||
               complain(name, "a ring needs at least 256K; not tracing");
    }
    return options->max_bytes >= LEAST_STREAM_BYTES ||
           complain(name, "a stream needs at least 32K; not tracing");
}

static bool read_trigger(etch_options *options) {
    struct trigger list[MOST_TRIGGERS];
    size_t count;
    options->trigger = variable("ETCH_TRIGGER");
    return triggers_parse(options->trigger, list, &count) ||
           complain("ETCH_TRIGGER",
                    "it must be a span's name and a time, such as request:50ms; not tracing");
}

static bool read_min_duration(etch_options *options) {
    const char *value = variable("ETCH_MIN_DURATION");
    return !value || quantity_parse_duration(value, strlen(value), &options->min_duration_ns) ||
           complain("ETCH_MIN_DURATION", "it must be a time such as 50us or 1ms; not tracing");
}

static void start_from_environment(const char *path) {
    etch_options options = {.size = sizeof options, .path = path};
    bool is_ring;
    if (!read_choice("ETCH_MODE", "stream", "ring", &is_ring)) {
        return;
    }
    options.mode = is_ring ? ETCH_RING : ETCH_STREAM;
    if (!read_max_bytes(&options) || !read_filter("ETCH_CATEGORIES", &options.categories) ||
        !read_filter("ETCH_CPU_TIME", &options.cpu_time) || !read_trigger(&options) ||
        !read_min_duration(&options)) {
        return;
    }
    struct session_request request = {options, -1};
    uint64_t number;
    int result = session_start(&request, &number);
    if (result != 0) {
        char problem[128];
        snprintf(problem, sizeof problem, "%s; not tracing",
                 result == -EEXIST ? "something that is no trace is there, and it was left alone"
                                   : strerror(-result));
        complain("ETCH_OUTPUT", problem);
    }
}

RARE void environment_apply(void) {
    bool avoids_counter;
    bool allows_attach;
    bool avoids_context;
    if (!read_choice("ETCH_CLOCK", "auto", "monotonic", &avoids_counter) ||
        !read_choice("ETCH_CONTROL", "0", "1", &allows_attach) ||
        !read_choice("ETCH_CONTEXT", "1", "0", &avoids_context)) {
        return;
    }
    if (variable(FAMILY_VARIABLE)) {
        sessions_join_family(strtoull(variable(FAMILY_VARIABLE), NULL, 16));
    }
    if (avoids_context) {
        usage_switch_off();
    }
    if (avoids_counter) {
        clock_avoid_counter();
    }
    if (variable("ETCH_OUTPUT")) {
        start_from_environment(variable("ETCH_OUTPUT"));
    }
    int result = allows_attach ? attach_listen() : 0;
    if (result != 0) {
        complain("ETCH_CONTROL", strerror(-result));
    }
}
