#include "cli/prometheus/metrics.h"

#include <string.h>

bool prometheus_is_wanted(const struct invocation *invocation) {
    const char *format = invocation_value(invocation, "format");
    return format && strcmp(format, "prometheus") == 0;
}

bool prometheus_check_options(struct invocation *invocation) {
    static const char *const others[] = {"json",   "tree",   "histogram", "limit",
                                         "cycles", "oilpan", "functions"};
    const char *format = invocation_value(invocation, "format");
    if (!prometheus_is_wanted(invocation)) {
        return !format || strcmp(format, "text") == 0 ||
               error_set(&invocation->error,
                         "--format %s: choose text or prometheus, or give --json", format);
    }
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (invocation_has(invocation, others[i])) {
            return error_set(&invocation->error, "--format prometheus does not combine with --%s",
                             others[i]);
        }
    }
    return true;
}
